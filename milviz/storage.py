"""milviz's own files: a versioned .npz of plain arrays, written atomically, with no pickle."""

import os
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np

from milviz.arrays import AnyArray
from milviz.errors import DataError

KIND_KEY = "milviz_kind"
VERSION_KEY = "format_version"


@contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    """Write beside ``path``, then rename: a failure leaves an earlier file as it was."""
    target = Path(path)
    draft = target.with_name(f".{target.name}.{uuid.uuid4().hex}.part")
    try:
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def write_arrays(
    path: str | os.PathLike[str], kind: str, version: int, arrays: Mapping[str, Any]
) -> None:
    """Save the ``arrays`` that are not None, marked with what they are."""
    present = {key: value for key, value in arrays.items() if value is not None}
    marked: dict[str, Any] = {KIND_KEY: kind, VERSION_KEY: version, **present}
    with atomic_write(path) as file:
        np.savez_compressed(file, allow_pickle=False, **marked)


def read_arrays(path: str | os.PathLike[str], kind: str, version: int) -> dict[str, AnyArray]:
    """Read what ``write_arrays`` saved, in any format version up to ``version``."""
    name = Path(path).name
    with np.load(path, allow_pickle=False) as file:
        arrays = dict(file)
    if str(arrays.pop(KIND_KEY, "")) != kind:
        raise DataError(f"{name} does not hold milviz {kind}.")
    saved = int(arrays.pop(VERSION_KEY))
    if saved > version:
        raise DataError(
            f"{name} has format version {saved}, and this milviz reads up to {version}. "
            "Upgrade milviz to open it."
        )
    return arrays
