"""Each file starts with a checksum of the rest, so that a later export knows it for its own."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from milviz.errors import DataError
from milviz.runtime.storage import atomic_write
from milviz.runtime.wording import listed


def write_stamped(path: Path, text: str) -> None:
    with atomic_write(path) as file:
        file.write(f"{_stamp(path, text)}\n{text}".encode())


def check_replaceable(paths: Iterable[Path]) -> None:
    if taken := [path for path in paths if path.exists() and not _is_untouched(path)]:
        raise DataError(
            f"The lessons would replace {listed(path.name for path in taken)}, which milviz did "
            f"not write, or which was edited since. Move {taken[0]} away, or choose another folder."
        )


def _is_untouched(path: Path) -> bool:
    if not path.is_file():
        return False
    first, _, rest = path.read_text("utf-8", errors="replace").partition("\n")
    return first == _stamp(path, rest)


def _stamp(path: Path, text: str) -> str:
    words = f"Written by milviz lessons: {hashlib.sha256(text.encode()).hexdigest()[:16]}"
    return f"<!-- {words} -->" if path.suffix == ".html" else f"/* {words} */"
