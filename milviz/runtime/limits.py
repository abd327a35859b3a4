"""How much milviz will read. Both limits are set, in megabytes, by environment variables."""

import math
import os

from milviz.errors import DataError
from milviz.runtime.wording import MEGABYTE, size_in_words

DECODED_VARIABLE = "MILVIZ_MAX_DECODED_MB"
DEFAULT_DECODED_MB = 4096
UPLOAD_VARIABLE = "MILVIZ_MAX_UPLOAD_MB"
DEFAULT_UPLOAD_MB = 500
MOST_COLUMNS = 200_000
MOST_PIXELS = 110_000_000
# Each column has a name and other bookkeeping, which is what counts in a very wide, short table.
_BYTES_A_COLUMN = 1024
_BYTES_A_LETTER = 16


class TooLarge(DataError):
    """Data that would be over the limit once decoded."""


def limit_in_bytes(variable: str, default_mb: int) -> int:
    """The limit that an environment variable sets in megabytes."""
    text = os.environ.get(variable) or str(default_mb)
    try:
        megabytes = float(text)
    except ValueError:
        megabytes = math.nan
    if not 0 < megabytes < math.inf:
        raise DataError(f"{variable} is {text}, but must be a positive number of megabytes.")
    return int(megabytes * MEGABYTE)


def check_decoded(size: int, name: str) -> None:
    """Refuse to go on if ``name`` needs ``size`` bytes and that is over the limit."""
    limit = decoded_limit()
    if size > limit:
        raise TooLarge(
            f"{name} would take at least {size_in_words(size)} once decoded, and the limit is "
            f"{size_in_words(limit)}. If that size is right, raise {DECODED_VARIABLE}."
        )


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


def check_cells(rows: int, columns: int, name: str, value_bytes: int = 8) -> None:
    """Refuse a table that would be over the limit, by default as float64."""
    check_decoded((value_bytes * int(rows) + _BYTES_A_COLUMN) * int(columns), name)


def check_columns(columns: int, name: str) -> None:
    if columns > MOST_COLUMNS:
        raise DataError(
            f"{name} has {columns:,} columns, and the limit is {MOST_COLUMNS:,}. Keep the "
            "features that matter, or save them as an array in an .npz or .h5ad file."
        )


def check_lines(text: bytes, name: str) -> None:
    """Refuse text with a line whose cells, as Python strings, could be over the limit."""
    longest, start = decoded_limit() // _BYTES_A_LETTER, 0
    while len(text) - start > longest:
        start = 1 + max(text.rfind(end, start, start + longest) for end in (b"\n", b"\r"))
        if not start:
            raise DataError(
                f"{name} has a line of more than {size_in_words(longest)}, which is the limit. "
                f"If that length is right, raise {DECODED_VARIABLE}."
            )


class Budget:
    """A running total, for a file or folder that is decoded in pieces.

    A number will take at least ``value_bytes``, however narrow the type that it is stored in.
    """

    def __init__(self, name: str, value_bytes: int = 8) -> None:
        self._name = name
        self.spent = 0
        self.value_bytes = value_bytes

    def spend_values(self, count: int, stored_bytes: int) -> None:
        self.spend(int(count) * max(self.value_bytes, stored_bytes))

    def spend(self, size: int) -> None:
        self.spent += int(size)
        check_decoded(self.spent, self._name)
