"""Counts, lists and names, as users read them."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

_LONGEST_ITEM = 60
_HUMP, _WORD = re.compile("(?<=[a-z])(?=[A-Z])"), re.compile(r"[^\W_]+")


def counted(count: int, noun: str) -> str:
    """``"1 bag"``, ``"1,200 bags"``."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def short(value: float, digits: int = 3) -> str:
    """A number in few characters. Up to a million it has no exponent."""
    return f"{value:.0f}" if 10**digits <= round(value) < 1e6 else f"{value:.{digits}g}"


def printable(text: str) -> str:
    """Text with no control characters, which a terminal would obey."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)


def shortened(item: object) -> str:
    text = printable(str(item)[: _LONGEST_ITEM + 1])
    return text if len(text) <= _LONGEST_ITEM else f"{text[: _LONGEST_ITEM - 1]}…"


def without_middle(text: str, most: int) -> str:
    """At most so many characters. Long names tend to differ at one end."""
    tail = (most - 1) // 2
    return text if len(text) <= most else f"{text[: most - 1 - tail]}…{text[len(text) - tail :]}"


def listed(items: Iterable[object], most: int = 6) -> str:
    """``"a, b and c"``, or ``"a, b and 7 more"``."""
    everything = list(items)
    words = [shortened(item) for item in everything[:most]]
    if len(everything) > most:
        words.append(f"{len(everything) - most:,} more")
    return " and ".join([", ".join(words[:-1]), words[-1]]) if len(words) > 1 else "".join(words)


@lru_cache(maxsize=4096)
def words_of(name: str) -> tuple[str, ...]:
    """``"Bag ID"``, ``"bag_id"`` and ``"bagId"`` are all ``("bag", "id")``."""
    letters = unicodedata.normalize("NFKD", _HUMP.sub(" ", name)).casefold()
    if not letters.isascii():
        letters = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return tuple(_WORD.findall(letters))


def natural_order(name: str) -> list[tuple[int, str]]:
    """A sort key that puts bag2 before bag10."""
    parts = re.split("([0-9]+)", name)
    return [(len(part.lstrip("0")) if at % 2 else 0, part) for at, part in enumerate(parts)]


# As Streamlit counts its upload limit.
MEGABYTE = 2**20


def duration(seconds: float) -> str:
    for unit, length in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 1.5 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{seconds:.0f} seconds" if seconds >= 1.5 else "a second"


def size_in_words(size: float) -> str:
    megabytes = min(size, 10**30) / MEGABYTE
    return f"{megabytes:.4g} MB" if megabytes < 1024 else f"{megabytes / 1024:.4g} GB"
