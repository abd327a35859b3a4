"""Files on disk, in archives and in uploads, behind one interface. Nothing is ever extracted."""

import bz2
import gzip
import io
import lzma
import os
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import Any

from milviz.errors import DataError, decoding
from milviz.runtime.limits import Budget, check_decoded

_MOST_FILES = 200_000
_BLOCK = 2**22
_COMPRESSIONS: dict[bytes, Callable[[io.BytesIO], Any]] = {
    b"\x1f\x8b": gzip.open,
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 10)},
    b"\xfd7zXZ\x00": lzma.open,
}
_COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz")


@dataclass(frozen=True)
class File:
    """``name`` is relative to the folder or archive, and is only ever shown or compared.

    ``location`` is where it is on disk, unless it is part of an archive or an upload.
    """

    name: str
    raw: Callable[[], bytes]
    location: Path | None = None

    @classmethod
    def of_bytes(cls, name: str, content: bytes) -> "File":
        return cls(name, lambda: content)

    @classmethod
    def at(cls, path: Path, name: str | None = None) -> "File":
        return cls(name or path.name, partial(_read_path, path.absolute()), path)

    @cached_property
    def path(self) -> PurePosixPath:
        """The name without the suffix of a compression."""
        path = PurePosixPath(self.name.replace("\\", "/"))
        return path.with_name(path.stem) if path.suffix.lower() in _COMPRESSED_SUFFIXES else path

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    def read(self) -> bytes:
        """The content, decompressed."""
        content = self.raw()
        for signature, opener in _COMPRESSIONS.items():
            if content.startswith(signature):
                with decoding(self.name, "a compressed file"), opener(io.BytesIO(content)) as file:
                    return _read_within_limit(file, self.name)
        return content


def files_at(path: Path) -> list[File]:
    """A folder's files, or one file with the .names file that describes it."""
    if not path.is_dir():
        names = path.with_name(f"{File.at(path).path.stem}.names")
        described = File.at(path).suffix == ".data" and names.is_file()
        return [File.at(path), *([File.at(names)] if described else [])]
    files: list[File] = []
    for folder, subfolders, members in os.walk(path):
        subfolders[:] = [name for name in subfolders if not _is_clutter(name)]
        paths = (Path(folder, name) for name in members if not _is_clutter(name))
        files += (File.at(each, each.relative_to(path).as_posix()) for each in paths)
        _check_count(len(files), path.name)
    return files


def open_zip(content: bytes, name: str) -> zipfile.ZipFile:
    """The archive, if the sizes that it declares are within the limit."""
    with decoding(name, "a zip archive"):
        archive = zipfile.ZipFile(io.BytesIO(content))
    _check_count(len(archive.infolist()), name)
    check_decoded(sum(member.file_size for member in archive.infolist()), name)
    return archive


def files_in(archive: zipfile.ZipFile) -> list[File]:
    return [
        File(member.filename, partial(_read_member, archive, member))
        for member in archive.infolist()
        if member.filename[-1:] not in ("", "/")
        and not any(map(_is_clutter, PurePosixPath(member.filename).parts))
    ]


def matching(files: Sequence[File], patterns: Sequence[str]) -> set[File]:
    """For each pattern, the file that has that path; or else those whose paths end like it."""
    exact = {file.name for file in files}.intersection(patterns)
    loose = [f"*/{pattern}" for pattern in patterns if pattern not in exact]
    return {
        file
        for file in files
        if file.name in exact
        or any(fnmatchcase(f"/{n}", each) for each in loose for n in (file.name, file.path.stem))
    }


def out_of_zip(file: File) -> File:
    """The file that is alone in a zip, as if it lay beside the zip. Any other file stays."""
    if file.suffix != ".zip":
        return file

    def inside() -> list[File]:
        return files_in(open_zip(file.read(), file.name))

    try:
        [only] = inside()
    except ValueError:  # several files, or a DataError
        return file
    return File(str(file.path.with_name(only.path.name)), lambda: inside()[0].read())


def _is_clutter(name: str) -> bool:
    hidden = name.startswith((".", "~$")) and name not in ("..", ".zgroup", ".zarray")
    return hidden or name in ("__MACOSX", "Thumbs.db", "desktop.ini")


def _check_count(count: int, name: str) -> None:
    if count > _MOST_FILES:
        raise DataError(f"{name} has more than {_MOST_FILES:,} files, which is the limit.")


def _read_path(path: Path) -> bytes:
    try:
        check_decoded(path.stat().st_size, path.name)
        if not path.is_file():
            raise DataError(f"{path.name} is not an ordinary file.")
        return path.read_bytes()
    except OSError as error:
        raise DataError(f"{path.name} cannot be read: {error.strerror}.") from None


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.flag_bits & 1:
        raise DataError(f"{member.filename} has a password. Unpack the archive first.")
    with decoding(member.filename, "part of a zip archive"), archive.open(member) as file:
        return _read_within_limit(file, member.filename)


def _read_within_limit(file: Any, name: str) -> bytes:
    # A stream need not declare its size truly, so measure it before keeping any of it.
    budget, size = Budget(name), 0
    while block := file.read(_BLOCK):
        budget.spend(len(block))
        size += len(block)
        if size == len(block) < _BLOCK:
            return bytes(block)
    file.seek(0)
    return bytes(file.read(size))
