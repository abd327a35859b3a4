"""Background jobs: one for each piece of work, alive for as long as someone waits for it."""

import threading
import time
from collections.abc import Callable, Hashable
from typing import Any

from milviz.ui.cache import ByteLimitedCache

Watcher = tuple[str, str]
"""A visitor, and the place on a page where they wait."""

_JOBS_A_VISITOR = 3


class _Abandoned(BaseException):
    """Unwinds work that nobody waits for. No ``except Exception`` in a library can swallow it."""


class Job:
    """Running work. The work calls it with the finished share, as its ``progress``."""

    def __init__(self, is_wanted: Callable[["Job"], bool]) -> None:
        self.share = 0.0
        self.partial: Any = None
        """What the work has so far, if it cares to say. Replace it; do not change it in place."""
        self.result: Any = None
        self.error: Exception | None = None
        self.started: float | None = None
        self.finished = threading.Event()
        self._first_report: tuple[float, float] | None = None
        self._is_wanted = is_wanted

    def __call__(self, share: float) -> None:
        if not self._is_wanted(self):
            raise _Abandoned
        self.share = min(max(share, 0.0), 1.0)
        if self._first_report is None and share > 0:
            self._first_report = time.monotonic(), share

    def seconds_left(self) -> float | None:
        """From the pace since the first report, since the time before it may be compilation."""
        if self._first_report is None or self.share <= self._first_report[1]:
            return None
        since, share = self._first_report
        return (time.monotonic() - since) * (1 - self.share) / (self.share - share)


class Runner:
    """Starts jobs, shares them between visitors, and keeps their results in ``cache``."""

    def __init__(
        self, cache: ByteLimitedCache, is_connected: Callable[[str], bool], at_once: int
    ) -> None:
        self._cache = cache
        self._is_connected = is_connected
        self._places = threading.Semaphore(at_once)
        self._lock = threading.RLock()
        self._jobs: dict[Hashable, Job] = {}
        self._watching: dict[Watcher, Job] = {}

    def watch(self, watcher: Watcher, key: Hashable, work: Callable[[Job], Any]) -> Job:
        """The job for ``key``, started if need be. It replaces the watcher's earlier one."""
        with self._lock:
            self.release(watcher)
            own = [each for each in self._watching if each[0] == watcher[0]]
            for oldest in own[: max(0, len(own) + 1 - _JOBS_A_VISITOR)]:
                self.release(oldest)
            if key not in self._jobs:
                job = self._jobs[key] = Job(self._is_wanted)
                threading.Thread(target=self._run, args=(key, job, work), daemon=True).start()
            self._watching[watcher] = self._jobs[key]
            return self._jobs[key]

    def release(self, watcher: Watcher) -> None:
        with self._lock:
            self._watching.pop(watcher, None)

    def _is_wanted(self, job: Job) -> bool:
        with self._lock:
            visitors = [visitor for (visitor, _), each in self._watching.items() if each is job]
            if any(map(self._is_connected, visitors)):
                return True
            # Forgotten under the same lock, so that nobody can join a job that is about to stop.
            self._forget(job)
            return False

    def _forget(self, job: Job) -> None:
        with self._lock:
            self._jobs = {key: each for key, each in self._jobs.items() if each is not job}
            self._watching = {who: each for who, each in self._watching.items() if each is not job}

    def _run(self, key: Hashable, job: Job, work: Callable[[Job], Any]) -> None:
        try:
            while not self._places.acquire(timeout=0.1):
                job(0)
            try:
                job.started = time.monotonic()
                job(0)
                job.result = work(job)
            finally:
                self._places.release()
            self._cache.put(key, job.result)
        except _Abandoned:
            job.error = InterruptedError("Nobody was waiting for this work any more.")
        except Exception as error:
            job.error = error
        finally:
            self._forget(job)
            job.finished.set()
