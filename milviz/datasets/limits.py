"""How much milviz will read. Both limits are set, in megabytes, by environment variables."""

from milviz.errors import DataError
from milviz.storage import (
    DECODED_VARIABLE,
    DEFAULT_DECODED_MB,
    check_decoded,
    limit_in_bytes,
)
from milviz.units import size_in_words

__all__ = [
    "DECODED_VARIABLE",
    "DEFAULT_UPLOAD_MB",
    "UPLOAD_VARIABLE",
    "Budget",
    "check_cells",
    "check_decoded",
    "check_upload",
    "decoded_limit",
    "upload_limit",
]

UPLOAD_VARIABLE = "MILVIZ_MAX_UPLOAD_MB"
DEFAULT_UPLOAD_MB = 500
# Each column has a name and other bookkeeping, which is what counts in a very wide, short table.
_BYTES_A_COLUMN = 1024


def upload_limit() -> int:
    return limit_in_bytes(UPLOAD_VARIABLE, DEFAULT_UPLOAD_MB)


def decoded_limit() -> int:
    return limit_in_bytes(DECODED_VARIABLE, DEFAULT_DECODED_MB)


def check_upload(size: int) -> None:
    if size > upload_limit():
        raise DataError(
            f"The upload is {size_in_words(size)}, and the limit is "
            f"{size_in_words(upload_limit())}. Start milviz with the file's name instead, or "
            f"raise the limit with --max-upload-mb or {UPLOAD_VARIABLE}."
        )


def check_cells(rows: int, columns: int, name: str) -> None:
    """Refuse a table that would be over the limit as float64."""
    check_decoded((8 * int(rows) + _BYTES_A_COLUMN) * int(columns), name)


class Budget:
    """A running total, for a file or folder that is decoded in pieces."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._spent = 0

    def spend(self, size: int) -> None:
        self._spent += int(size)
        check_decoded(self._spent, self._name)
