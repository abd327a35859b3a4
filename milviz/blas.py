"""One BLAS thread under each of ours."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from threadpoolctl import ThreadpoolController

_blas_lock = threading.Lock()
_blas_users = 0
_blas_limit: Any = None


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Keep BLAS from starting threads of its own under ours.

    The limit is process-wide, so it is counted: the last user to leave lifts it.
    """
    global _blas_users, _blas_limit
    with _blas_lock:
        # Set on every entry: scikit-learn, in another thread, may have put back an older value.
        limit = _blas_libraries(len(sys.modules)).limit(limits=1)
        if _blas_users == 0:
            _blas_limit = limit
        _blas_users += 1
    try:
        yield
    finally:
        with _blas_lock:
            _blas_users -= 1
            if _blas_users == 0:
                _blas_limit.restore_original_limits()


@lru_cache(maxsize=1)
def _blas_libraries(modules_loaded: int) -> Any:
    """Finding them takes milliseconds, and only an import can add one."""
    return ThreadpoolController().select(user_api="blas")
