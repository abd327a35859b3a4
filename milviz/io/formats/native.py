"""The readers whose libraries can crash on a damaged file. Each runs in a worker process."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from milviz.errors import DataError
from milviz.io.files import File
from milviz.io.formats import hdf5, matlab
from milviz.io.options import Options
from milviz.io.tables.table import Table
from milviz.runtime.isolation import Crash, isolated
from milviz.runtime.limits import Budget

Value = TypeVar("Value")


def _table(
    reader: Callable[[bytes, str, Options], Table], content: bytes, name: str, options: Options
) -> Table:
    # A user's function may not travel, and none of these readers calls it.
    plain = replace(options, features=None)
    return _read(lambda: reader(content, name, plain), name)


read_hdf5 = partial(_table, hdf5.read_hdf5)
read_matlab = partial(_table, matlab.read_matlab)


def read_variables(
    file: File,
    budget: Budget,
    wanted: Callable[[str], bool],
    postponed: Callable[[str, tuple[int, ...]], bool],
) -> dict[str, Any]:
    """As ``hdf5.read_variables``. The worker reads a file on disk itself, which saves a copy."""
    sent = file if file.location else File.of_bytes(file.name, file.raw())

    def work() -> tuple[dict[str, Any], int]:
        return hdf5.read_variables(sent.read(), sent.name, budget, wanted, postponed), budget.spent

    variables, budget.spent = _read(work, file.name)
    return variables


def _read(work: Callable[[], Value], name: str) -> Value:
    try:
        return isolated(work)
    except Crash:
        raise DataError(
            f"{name} is damaged: the library that reads it crashed. Copy or export the file again. "
            "If other programs open it, there may be too little memory to read it."
        ) from None
