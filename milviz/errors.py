"""The error that users are meant to read."""

from collections.abc import Iterator
from contextlib import contextmanager


class DataError(ValueError):
    """Input that milviz cannot work with. The message names the cause and the place."""


@contextmanager
def decoding(name: str, kind: str) -> Iterator[None]:
    """Turn a parser's failure into a ``DataError``: on damaged files they raise nearly anything."""
    try:
        yield
    except DataError:
        raise
    except Exception as error:
        detail = " ".join(str(error).split())[:200].rstrip(".") or type(error).__name__
        raise DataError(f"{name} is damaged, or is not {kind}: {detail}.") from error
