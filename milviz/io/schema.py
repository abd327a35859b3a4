"""How a table is read: one step infers this, and another reads by it and guesses nothing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Literal, Self

from milviz.errors import DataError

# Why a column without a role is no feature. The first kind stays with the bags as metadata.
# A phenotype also gives features, in a table that has no others.
Kept = Literal[
    "describes",
    "text",
    "id",
    "split",
    "label",
    "some labels",
    "per bag",
    "position",
    "clock",
    "model",
    "phenotype",
]
Dropped = Literal["ignored", "empty", "counter", "label copy", "extra"]
# Who gave a column its role.
Origin = Literal["user", "format", "name", "values"]


@dataclass(frozen=True)
class Schema:
    """Each column's role and type, and the options that opened the file. Columns go by name."""

    columns: Sequence[str] = ()
    """All of the table's columns, in its order."""
    has_header: bool = True
    bag: Sequence[str] = ()
    """The columns that together name a bag."""
    roles: Mapping[str, str] = field(default_factory=dict)
    """The column for each other key of ``ROLES`` that has one."""
    origins: Mapping[str, Origin] = field(default_factory=dict)
    features: Sequence[str] = ()
    matrix: Sequence[str] = ()
    """The features that the format holds as a matrix. They come after the others."""
    metadata: Mapping[str, Kept] = field(default_factory=dict)
    per_bag: Sequence[str] = ()
    """The metadata that describes bags, and not instances."""
    dropped: Mapping[str, Dropped] = field(default_factory=dict)
    types: Mapping[str, str | Sequence[str]] = field(default_factory=dict)
    """As ``types=`` takes them."""
    words: Sequence[str] = ()
    """The metadata whose values are text, even where they look like numbers."""
    levels: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The values of each category that is a feature, and of a label in words."""
    event_coding: Mapping[str, bool] = field(default_factory=dict)
    """Whether each value of the event column stands for an event."""
    projection: Mapping[str, Any] = field(default_factory=dict)
    """The principal components that replace the features, as ``Basis.plain`` gives them."""
    dialect: Mapping[str, Any] = field(default_factory=dict)
    """How the file was saved. Another file may differ, so this settles only what is in doubt."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """The options that decide the features, which hold for another file as they are."""

    def plain(self) -> dict[str, Any]:
        """Dicts, lists and text, as ``Bags.schema`` keeps them and JSON holds them."""
        return {each.name: _plain(getattr(self, each.name)) for each in fields(self)}

    @classmethod
    def of(cls, plain: Mapping[str, Any]) -> Self:
        try:
            return cls(**plain)
        except TypeError:
            raise DataError("These bags have a schema that this milviz cannot read.") from None


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _plain(each) for key, each in value.items()}
    return list(value) if isinstance(value, tuple | list) else value
