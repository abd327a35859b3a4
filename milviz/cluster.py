"""Running tasks on a Dask cluster. Dask is optional, and is imported only here."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeVar

from milviz.errors import DataError

if TYPE_CHECKING:
    from distributed import Client

Shared = TypeVar("Shared")
Task = TypeVar("Task")
Result = TypeVar("Result")

SCHEDULER_VARIABLE = "MILVIZ_SCHEDULER"


def connect(address: str, timeout: float = 5) -> Client:
    """A client of the scheduler at ``address``, or an error that says what to check."""
    try:
        from distributed import Client
    except ImportError:
        raise DataError(
            'A scheduler needs Dask. In the milviz folder, run: pip install ".[dask]"'
        ) from None
    try:
        return Client(address, timeout=timeout, set_as_default=False)
    except (OSError, ValueError) as error:
        raise DataError(
            f"No Dask scheduler answers at {address} ({error}). Check the address and that "
            "`dask scheduler` is running, or leave the scheduler out to work on this machine."
        ) from None
