"""Calls in a worker process, so that a library that crashes takes no server or notebook with it.

``multiprocessing`` would run the user's script again in the worker, and copy each array once more.
This guards against accidents, and is no sandbox: a worker has the caller's rights.
"""

import atexit
import faulthandler
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, TypeVar

import cloudpickle
import numpy as np

from milviz.errors import DataError

Value = TypeVar("Value")

# On some damaged files a library loops for ever.
_BUSY_SECONDS = 600
_IDLE_SECONDS = 20
_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


class Crash(Exception):
    """The worker ended before it had answered."""


def isolated(work: Callable[[], Value]) -> Value:
    """What ``work()`` returns or raises in a worker. Workers are reused, since a start is slow."""
    try:
        worker = _idle.pop()
    except IndexError:
        return _Worker().call(work)
    # This one may have left for lack of work, or have been harmed by an earlier call.
    with suppress(Crash):
        return worker.call(work)
    return _Worker().call(work)


def read_isolated(work: Callable[[], Value], name: str) -> Value:
    """``isolated``, for work that reads the file called ``name``."""
    try:
        return isolated(work)
    except Crash:
        raise DataError(
            f"{name} is damaged: the library that reads it crashed. Copy or export the file again. "
            "If other programs open it, there may be too little memory to read it."
        ) from None


class _Worker:
    def __init__(self) -> None:
        # milviz's own variables, such as its limits, go with each call.
        others = {key: text for key, text in os.environ.items() if not key.startswith("MILVIZ_")}
        self._process: Any = subprocess.Popen(
            [sys.executable, "-c", _START, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**others, "OPENBLAS_NUM_THREADS": "1"},
        )
        if not (self._process.stdout and self._process.stdout.read(1)):
            self.end()
            raise OSError(f"{sys.executable} cannot be started with milviz, to read the file.")

    def call(self, work: Callable[[], Value]) -> Value:
        settings = {key: text for key, text in os.environ.items() if key.startswith("MILVIZ_")}
        value: Value
        try:
            _send((work, settings), self._process.stdin)
            value, error = pickle.load(self._process.stdout)
        except BaseException as failure:
            self.end()
            if isinstance(failure, OSError | EOFError | pickle.UnpicklingError):
                raise Crash from None
            raise
        _idle.append(self)
        if error is not None:
            raise error
        return value

    def end(self) -> None:
        self._process.kill()
        self._process.wait()
        for pipe in (self._process.stdin, self._process.stdout):
            with suppress(OSError):
                pipe.close()


_idle: list[_Worker] = []
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_idle.clear)


@atexit.register
def _end_workers() -> None:
    while _idle:
        _idle.pop().end()


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        # An array that only repeats one value would be sent at its full size.
        if isinstance(value, np.ndarray) and value.size > 1 and not any(value.strides):
            return np.broadcast_to, (np.array(value.flat[0], value.dtype), value.shape)
        return super().reducer_override(value)


def _send(value: object, pipe: IO[bytes]) -> None:
    # Protocol 5 writes an array from where it is, and reads it into its final place.
    _Pickler(pipe, protocol=5).dump(value)
    pipe.flush()


def serve() -> None:
    """The worker's own side: answer calls until none comes."""
    if sys.platform != "win32":
        import resource

        # A core dump would put a visitor's data on the disk.
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    if sys.platform == "linux":
        import fcntl

        # The usual 64 kB would make the two processes take turns all the time.
        for pipe in (sys.stdin, answers):
            with suppress(OSError):
                fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 2**20)
    answers.write(b".")
    answers.flush()
    # This timer needs no GIL, so it also ends a loop inside a library.
    faulthandler.dump_traceback_later(_IDLE_SECONDS, exit=True)
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        faulthandler.dump_traceback_later(_BUSY_SECONDS, exit=True)
        _send(_answer(), answers)
        faulthandler.dump_traceback_later(_IDLE_SECONDS, exit=True)


def _answer() -> tuple[Any, Exception | None]:
    work, settings = pickle.load(sys.stdin.buffer)
    os.environ.update(settings)
    try:
        return work(), None
    except Exception as error:
        return None, error
    finally:
        for key in settings:
            del os.environ[key]
