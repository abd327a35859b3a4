"""The readers whose libraries can crash on a damaged file. Each runs in a worker process."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from milviz.io.files import File
from milviz.io.formats import hdf5, matlab
from milviz.io.options import Options
from milviz.io.sliced import Stored
from milviz.io.tables.table import Table
from milviz.runtime.isolation import read_isolated
from milviz.runtime.limits import Budget


def _table(
    reader: Callable[[Any, str, Options], Table],
    content: bytes | Stored,
    name: str,
    options: Options,
) -> Table:
    # A user's function may not travel, and none of these readers calls it.
    plain = replace(options, features=None)
    return read_isolated(lambda: reader(content, name, plain), name)


read_hdf5 = partial(_table, hdf5.read_hdf5)
read_matlab = partial(_table, matlab.read_matlab)


def read_variables(
    file: File,
    budget: Budget,
    wanted: Callable[[str], bool],
    postponed: Callable[[str, tuple[int, ...]], bool],
    stored: Stored | None,
) -> dict[str, Any]:
    """As ``hdf5.read_variables``. The worker reads a file on disk itself, which saves a copy."""
    sent = file if file.location else File.of_bytes(file.name, file.raw())
    # To send a function that names a module, cloudpickle looks through every loaded module.
    read = hdf5.read_variables

    def work() -> tuple[dict[str, Any], int]:
        return read(stored or sent.read(), sent.name, budget, wanted, postponed), budget.spent

    variables, budget.spent = read_isolated(work, file.name)
    return variables
