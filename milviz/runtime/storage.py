"""milviz's own files: a versioned .npz of plain arrays, written atomically, with no pickle."""

import errno
import math
import os
import stat
import sys
import uuid
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import IO, Any

import numpy as np

from milviz.arrays import AnyArray
from milviz.errors import DataError, decoding
from milviz.runtime.limits import check_decoded

KIND_KEY = "milviz_kind"
VERSION_KEY = "format_version"
ANALYSIS_KIND, ANALYSIS_VERSION, ANALYSIS_SUFFIX = "analysis", 1, ".milviz"


@contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    """Write beside ``path``, then rename: a failure leaves an earlier file as it was.

    As with a plain ``open``, a link is followed, and an earlier file's permissions hold.
    """
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        earlier = Path(path).stat() if Path(path).exists() else None
        if earlier and not stat.S_ISREG(earlier.st_mode):
            # A pipe or a device, such as /dev/null, must not be replaced.
            with Path(path).open("wb") as file:
                yield file
            return
        if earlier and not os.access(target, os.W_OK):
            raise OSError(errno.EACCES, os.strerror(errno.EACCES))
        draft.touch(0o600 if earlier else 0o666, exist_ok=False)
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if earlier:
            _give_access(draft, earlier)
        draft.replace(target)
    except OSError as error:
        # The user knows nothing of the draft.
        raise OSError(error.errno, error.strerror or str(error), str(path)) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def _give_access(path: Path, earlier: os.stat_result) -> None:
    mode = stat.S_IMODE(earlier.st_mode)
    if sys.platform != "win32":
        try:
            os.chown(path, earlier.st_uid if os.geteuid() == 0 else -1, earlier.st_gid)
        except OSError:
            # What the earlier group was allowed is not meant for another one.
            mode &= ~stat.S_IRWXG
    path.chmod(mode)


def write_arrays(
    where: str | os.PathLike[str] | IO[bytes],
    kind: str,
    version: int,
    arrays: Mapping[str, Any],
    suffix: str = ".npz",
) -> None:
    """Save the ``arrays`` that are not None, marked with what they are, to a path or a stream."""
    present = {key: value for key, value in arrays.items() if value is not None}
    marked: dict[str, Any] = {KIND_KEY: kind, VERSION_KEY: version, **present}
    opened = (
        _npz_file(where, suffix) if isinstance(where, str | os.PathLike) else nullcontext(where)
    )
    with opened as file:
        np.savez_compressed(file, allow_pickle=False, **marked)


def _npz_file(path: str | os.PathLike[str], suffix: str) -> AbstractContextManager[IO[bytes]]:
    name = Path(path)
    if name.suffix.lower() not in ("", ".npz", suffix):
        raise DataError(
            f"This is saved as {suffix}, and {name.name} names another format. "
            f"Call it {name.stem}{suffix}."
        )
    return atomic_write(path)


def read_arrays(path: str | os.PathLike[str], kind: str, version: int) -> dict[str, AnyArray]:
    """Read what ``write_arrays`` saved, in any format version up to ``version``."""
    name = Path(path).name
    with Path(path).open("rb") as file:
        return without_marks(read_npz(file, name), name, kind, version)


def without_marks(
    arrays: Mapping[str, AnyArray], name: str, kind: str, version: int
) -> dict[str, AnyArray]:
    """The arrays of the file called ``name``, once its kind and version have been checked."""
    if str(arrays.get(KIND_KEY, "")) != kind:
        raise DataError(f"{name} does not hold milviz {kind}.")
    saved = arrays.get(VERSION_KEY)
    if saved is None or saved.shape != () or saved.dtype.kind not in "iu" or saved < 1:
        raise DataError(f"{name} is damaged: it has no valid format version.")
    if saved > version:
        raise DataError(
            f"{name} has format version {saved}, and this milviz reads up to {version}. "
            "Upgrade milviz to open it."
        )
    # NumPy 2.0 and 2.1 saved the argument allow_pickle as one more array.
    marks = (KIND_KEY, VERSION_KEY, "allow_pickle")
    return {key: value for key, value in arrays.items() if key not in marks}


def read_npz(file: IO[bytes], name: str, value_bytes: int = 8) -> dict[str, AnyArray]:
    """Every array of any .npz file. All the headers are checked before anything is allocated.

    A feature will take ``value_bytes`` at least, unless the file is milviz's own.
    """
    with decoding(name, "an .npz file"), zipfile.ZipFile(file) as archive:
        members = [member for member in archive.infolist() if member.filename.endswith(".npy")]
        total, least = 0, 1 if f"{KIND_KEY}.npy" in archive.namelist() else value_bytes
        for member in members:
            with archive.open(member) as stream:
                place = f"{member.filename} in {name}"
                total += _decoded_size(stream, member.file_size, place, least)
        check_decoded(total, name)
        arrays = {}
        for member in members:
            with archive.open(member) as stream:
                key = member.filename.removesuffix(".npy")
                arrays[key] = np.lib.format.read_array(stream, allow_pickle=False)
        return arrays


def read_npy(file: IO[bytes], size: int, name: str, value_bytes: int = 8) -> AnyArray:
    """The array in a .npy file of ``size`` bytes."""
    with decoding(name, "a .npy file"):
        _decoded_size(file, size, name, value_bytes)
        file.seek(0)
        return np.lib.format.read_array(file, allow_pickle=False)


def _decoded_size(stream: IO[bytes], size: int, name: str, value_bytes: int) -> int:
    """The bytes that an array will take, by its header, which the file's size must bear out."""
    if np.lib.format.read_magic(stream) == (1, 0):
        shape, _, dtype = np.lib.format.read_array_header_1_0(stream)
    else:
        shape, _, dtype = np.lib.format.read_array_header_2_0(stream)
    if dtype.hasobject:
        raise DataError(
            f"{name} is an object array, which only pickle can read, and pickle can run any code. "
            "If you trust the file, load it yourself and convert it with "
            "milviz.Bags(list(arrays), labels).save('bags.npz')."
        )
    count = math.prod(shape)
    # Two-dimensional numbers are features, and are widened if they were stored narrow.
    decoded = count * max(dtype.itemsize, value_bytes if len(shape) < 3 else 1)
    check_decoded(decoded, name)
    if not 0 <= count * dtype.itemsize <= size:
        raise DataError(f"{name} is cut short: it declares shape {shape} but has {size} bytes.")
    return decoded
