"""Where a result goes. That is checked before the work, so that a slip does not cost the result."""

import argparse
import os
import sys
import tempfile
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from milviz.datasets import BUNDLED, DOWNLOADS
from milviz.datasets.downloads import paths_of
from milviz.errors import DataError
from milviz.io.files import files_at
from milviz.runtime.paths import DATA
from milviz.runtime.spreadsheet import write_csv
from milviz.runtime.storage import atomic_write

PAGES = (".html", ".htm")
"""No reader opens these in a folder, so a report beside the data can be written again."""


def check_output(arguments: argparse.Namespace, *suffixes: str, flag: str = "output") -> None:
    """Refuse an ``--output`` that cannot be written, or that would replace some of the data."""
    if (path := getattr(arguments, flag)) is None:
        return
    if path.suffix.lower() not in suffixes:
        raise DataError(f"{path} must end in {' or '.join(suffixes)}.")
    folder = Path(os.path.realpath(path)).parent
    if not folder.is_dir():
        raise DataError(f"Cannot write {path}. Name a file in a folder that exists.")
    if path.is_dir():
        raise DataError(f"{path} is a folder.")
    if path.exists():
        for source in filter(None, (arguments.data, getattr(arguments, "new", None))):
            _check_not_read(path, source, arguments.data_dir)
        if not os.access(path, os.W_OK):
            raise DataError(f"Cannot write {path}: it is read-only.")
    try:
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise DataError(f"Cannot write {path}: {error.strerror}.") from None


def _check_not_read(path: Path, source: str, data_dir: str | None) -> None:
    for read in _files_of(source, data_dir):
        if read.exists() and path.samefile(read):
            what = "the data itself" if read == Path(source) else f"among the data of {source}"
            raise DataError(f"{path} is {what}. Choose another name or folder for the result.")


def _files_of(source: str, data_dir: str | None) -> list[Path]:
    if source in DOWNLOADS:
        return paths_of(source, data_dir)
    place = DATA if source in BUNDLED else Path(os.path.expanduser(source))  # noqa: PTH111
    files = files_at(place)
    return [
        file.location
        for file in files
        if file.location and (len(files) == 1 or file.suffix not in PAGES)
    ]


def write_table(columns: Iterable[tuple[str, Any]], path: Path | None) -> None:
    """CSV into the file, or else onto standard output."""
    with nullcontext(sys.stdout.buffer) if path is None else atomic_write(path) as file:
        write_csv(file, columns)
