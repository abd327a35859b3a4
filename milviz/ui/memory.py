"""A page's settings as one frozen value, its address, and what a tab remembers of all pages."""

import re
from collections.abc import Mapping
from dataclasses import Field, dataclass, field, fields, replace
from typing import Any, Self, TypeVar, get_args

Texts = tuple[tuple[str, str], ...]
"""Several parameters of an address, whose names only the data or the lesson knows."""


def setting(default: Any = None, *, per: str = "", names: str = "", looks: bool = False) -> Any:
    """A field that is remembered anew for each value of the earlier fields named in ``per``.

    With ``names``, it holds the ``Texts`` of all parameters that match that pattern. One that only
    ``looks`` at results is no part of a comparison, so a change of it ends no other view's job.
    """
    return field(default=default, compare=not looks, metadata={"per": per.split(), "names": names})


@dataclass(frozen=True)
class Settings:
    """A field is a parameter of the address. None leaves its default to the data."""

    @property
    def address(self) -> dict[str, str]:
        """The text of each setting that is not at its default."""
        texts: dict[str, str] = {}
        for name, default in vars(type(self)()).items():
            if (value := getattr(self, name)) != default:
                texts.update(value if isinstance(value, tuple) else [(name, _written(value))])
        return texts

    def text(self, name: str) -> str | None:
        value = getattr(self, self.field_of(name).name)
        if isinstance(value, tuple):
            return dict(value).get(name)
        return None if value is None else _written(value)

    def with_text(self, name: str, text: str | None) -> Self:
        """None restores the default. Raises ValueError for text of the wrong type."""
        held = self.field_of(name)
        value = getattr(type(self)(), held.name)
        if isinstance(value, tuple):
            texts = {**dict(getattr(self, held.name)), name: text}
            value = tuple(sorted(each for each in texts.items() if each[1] is not None))
        elif text is not None:
            kind: Any = next(iter(get_args(held.type)), held.type)
            value = bool(["0", "1"].index(text)) if kind is bool else kind(text)
        return replace(self, **{held.name: value})

    @classmethod
    def field_of(cls, name: str) -> Field[Any]:
        """Raises KeyError if the page has no such setting."""
        patterns = {each: each.metadata.get("names") for each in fields(cls)}
        found = [each for each, names in patterns.items() if each.name == name and not names]
        found += [each for each, names in patterns.items() if names and re.fullmatch(names, name)]
        if not found:
            raise KeyError(f"{cls.__name__} in milviz/ui/settings.py has no setting {name!r}.")
        return found[0]


Page = TypeVar("Page", bound=Settings)


class Memory(dict[tuple[Any, ...], Any]):
    """A tab's choices. Pages that inherit a field from the same class share its value."""

    def recall(self, page: type[Page], **given: Any) -> Page:
        """The page's settings, as they are or as they would be with the ``given`` ones."""
        values = vars(page()).copy()
        for each in fields(page):
            remembered = self.get(_slot(each, values), values[each.name])
            values[each.name] = given.get(each.name, remembered)
        return page(**values)

    def keep(self, settings: Settings, *names: str) -> None:
        """Remember these fields, or else all."""
        for each in fields(settings):
            if each.name in names or not names:
                self[_slot(each, vars(settings))] = getattr(settings, each.name)

    def change(self, page: type[Settings], texts: Mapping[str, object]) -> None:
        """Set some settings. Those that are remembered for each value of these ones follow."""
        for name in sorted(texts, key=lambda name: fields(page).index(page.field_of(name))):
            text = None if texts[name] is None else as_text(texts[name])
            self.keep(self.recall(page).with_text(name, text), page.field_of(name).name)

    def forget(self, name: str, value: str) -> None:
        """Drop all that was chosen for this value of a setting, such as for one data set."""
        for slot in [slot for slot in self if (name, value) in slot]:
            del self[slot]


def as_text(value: object) -> str:
    return ";".join(map(str, value)) if isinstance(value, list) else str(value)


def _written(value: object) -> str:
    return str(int(value) if isinstance(value, bool) else value)


def _slot(held: Field[Any], values: Mapping[str, Any]) -> tuple[Any, ...]:
    return held, *((name, values[name]) for name in held.metadata.get("per", ()))
