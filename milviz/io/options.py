"""What a user can say about how to read a file."""

import os
import re
import string
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from milviz.bags.checks import checked_dtype
from milviz.bags.types import ColumnType, level_text
from milviz.errors import DataError
from milviz.io.schema import Schema
from milviz.runtime.checks import check_count

# A column's name, or its position from 0. For a role, None means "guess" and "" "there is none".
ColumnKey = str | int

ROLES = {
    "bag": "bag",
    "label": "label",
    "event": "event",
    "group": "group",
    "instance_name": "instance name",
    "instance_label": "instance label",
    "x": "x coordinate",
    "y": "y coordinate",
}
MISSING = ("error", "drop_rows", "drop_columns", "impute")
_SEPARATORS = frozenset(string.punctuation + " \t") - {'"'}
LABEL_ORDERS = ("name", "alphabet", "file")
# About how many patches a picture is cut into, and the pixels along a side of each.
PATCHES, PATCH_SIZE = 48, 32
NETWORK_PATCHES = 256
# What is offered for data that is too large.
COMPONENTS = 64


class Store(Protocol):
    """Where a pretrained network's features are kept, by a digest of what they describe."""

    def read(self, keys: Sequence[bytes]) -> dict[bytes, bytes]: ...

    def write(self, values: Mapping[bytes, bytes]) -> None: ...


class Question(DataError):
    """A choice that only the user can make: one of ``choices``, as the value of ``option``.

    ``question`` asks for it in words that suit the app. The message adds the keyword and the flag.
    ``answers`` has the options that each likely answer sets, and ``schema`` what is settled so far.
    """

    option: str
    question: str
    choices: Sequence[str]
    answers: dict[str, dict[str, Any]]
    schema: Schema | None = None


def ask(name: str, option: str, question: str, choices: Sequence[str], hint: str = "") -> Question:
    error = Question(f"{name}: {question} Name it with {option}= (--{option}){hint}.")
    error.option, error.question, error.choices = option, question, choices
    error.answers = {choice: {option: choice} for choice in choices}
    return error


@dataclass(frozen=True)
class Options:
    """The keywords of ``milviz.load``, which describes them.

    ``usual`` is the dialect of an earlier file, which settles what this one leaves in doubt.
    ``download`` is False where a file or a link named the ``pretrained`` model, and not the user.
    A ``store`` takes the place of the disk for that model's features.
    """

    bag: ColumnKey | Sequence[ColumnKey] | None = None
    label: ColumnKey | None = None
    event: ColumnKey | None = None
    event_value: str | None = None
    group: ColumnKey | None = None
    instance_name: ColumnKey | None = None
    instance_label: ColumnKey | None = None
    x: ColumnKey | None = None
    y: ColumnKey | None = None
    ignore: Sequence[ColumnKey] = ()
    keep: Sequence[ColumnKey] = ()
    metadata: Sequence[ColumnKey] = ()
    types: Mapping[str, Any] = field(default_factory=dict, hash=False)
    match: Mapping[str, str] = field(default_factory=dict, hash=False)
    missing: str = "error"
    header: bool | None = None
    separator: str | None = None
    decimal: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    embedding: str | None = None
    labelled: bool | None = None
    dtype: str | None = None
    components: int | None = None
    text: ColumnKey | None = None
    patches: int | None = None
    patch_size: int | None = None
    black: float | None = None
    white: float | None = None
    skip: Sequence[str] = ()
    label_order: str | None = None
    features: Callable[[Any], Any] | None = None
    pretrained: str | None = None
    revision: str | None = None
    download: bool = field(default=True, compare=False)
    store: Store | None = field(default=None, compare=False, repr=False)
    usual: Mapping[str, Any] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        if self.missing not in MISSING:
            raise DataError(f"missing is {self.missing!r}. Choose from: {', '.join(MISSING)}.")
        if self.label_order not in (None, *LABEL_ORDERS):
            raise DataError(
                f"label_order is {self.label_order!r}. Choose from: {', '.join(LABEL_ORDERS)}."
            )
        if self.event_value is not None:
            object.__setattr__(self, "event_value", level_text(self.event_value))
        if self.decimal not in (None, ".", ","):
            raise DataError(f"decimal is {self.decimal!r}, but must be '.' or ','.")
        if self.separator in ("tab", "\\t"):
            object.__setattr__(self, "separator", "\t")
        if self.separator is not None and self.separator not in _SEPARATORS:
            raise DataError(
                f"separator is {self.separator!r}, but must be one punctuation mark, such as ';', "
                "a space, or 'tab'."
            )
        if self.dtype is not None and self.dtype != "auto":
            object.__setattr__(self, "dtype", checked_dtype(self.dtype).name)
        for key, least in (("components", 1), ("patches", 1), ("patch_size", 8)):
            if (count := getattr(self, key)) is not None:
                check_count(key, count, least)
        if self.features is not None and not callable(self.features):
            raise DataError(
                "features must be a function of patches or sentences. To choose among columns, "
                "use ignore or keep."
            )
        self._check_network()
        if self.encoding is not None:
            try:
                "a".encode(self.encoding)
            except (LookupError, ValueError):
                raise DataError(
                    f"There is no text encoding called {self.encoding}. Common ones are utf-8, "
                    "utf-16, cp1250, cp1251, cp1252, shift_jis and gbk."
                ) from None
        for key in ("types", "match"):
            if not isinstance(given := getattr(self, key) or {}, Mapping):
                raise DataError(
                    f"{key} must have the names of columns as its keys, as a dict does."
                )
            object.__setattr__(self, key, {str(name): each for name, each in given.items()})
        types = {name: ColumnType.of(each, name).plain for name, each in self.types.items()}
        object.__setattr__(self, "types", types)
        if isinstance(self.bag, Iterable) and not isinstance(self.bag, str):
            keys = tuple(self.bag)
            object.__setattr__(self, "bag", keys if len(keys) > 1 else next(iter(keys), None))
        for key in ("ignore", "keep", "metadata", "skip"):
            columns = getattr(self, key)
            columns = (columns,) if isinstance(columns, str | int) else tuple(columns)
            object.__setattr__(self, key, columns)

    def _check_network(self) -> None:
        if not isinstance(name := self.pretrained or "", str | os.PathLike):
            raise DataError(
                "pretrained must be a model's name or folder. For a function, see features."
            )
        object.__setattr__(self, "pretrained", os.fspath(name) or None)
        if name and (self.features or self.patch_size):
            raise DataError(f"{name} decides the features, so leave out features and patch_size.")
        is_hash = re.fullmatch("[0-9a-f]{40}|[0-9a-f]{64}", str(self.revision))
        if self.revision is not None and not (name and is_hash):
            raise DataError("revision must be the whole hash of a version of the pretrained model.")

    @property
    def patch_count(self) -> int:
        return self.patches or (NETWORK_PATCHES if self.pretrained else PATCHES)

    @property
    def value_bytes(self) -> int:
        """The least that a feature's value will take."""
        return 4 if self.dtype in ("float32", "auto") else 8

    @property
    def bag_keys(self) -> tuple[ColumnKey, ...]:
        """The columns that were chosen to name the bags: none, one or several."""
        if self.bag is None or self.bag == "":
            return ()
        return tuple(self.bag) if isinstance(self.bag, tuple | list) else (self.bag,)  # type: ignore[return-value]
