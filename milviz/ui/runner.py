"""Background jobs: one for each piece of work, alive for as long as someone waits for it."""

import threading
import time
from collections.abc import Callable, Hashable
from typing import Any

from milviz.ui.cache import ByteLimitedCache

_JOBS_A_VISITOR = 3
_POLL_SECONDS = 0.1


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
        self.is_abandoned = False
        """Whether it ended early, with neither a result nor an error."""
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
    """Starts jobs, shares them between visitors, and keeps their results in ``cache``.

    A visitor whose connection drops is waited for, for ``grace`` seconds.
    """

    def __init__(
        self,
        cache: ByteLimitedCache,
        is_connected: Callable[[str], bool],
        at_once: int,
        grace: float = 15,
    ) -> None:
        self._cache = cache
        self._is_connected = is_connected
        self._at_once = at_once
        self._grace = grace
        self._lock = threading.RLock()
        self._jobs: dict[Hashable, Job] = {}
        self._watching: dict[tuple[str, Hashable], Job] = {}
        """By the visitor who waits for it, and its key."""
        self._running: dict[Job, str] = {}
        """Each job that is computing, with the visitor whose turn it took."""
        self._missed_since: dict[Job, float] = {}

    def has(self, key: Hashable) -> bool:
        """Whether that work is running or waiting to."""
        return key in self._jobs

    def watch(self, visitor: str, key: Hashable, work: Callable[[Job], Any]) -> Job:
        """The job for ``key``, started if need be."""
        with self._lock:
            self.release(visitor, key)
            own = [each for each in self._watching if each[0] == visitor]
            for oldest in own[: max(0, len(own) + 1 - _JOBS_A_VISITOR)]:
                self.release(*oldest)
            if key not in self._jobs:
                job = self._jobs[key] = Job(self._is_wanted)
                threading.Thread(target=self._run, args=(key, job, work), daemon=True).start()
            # A reloaded tab is a new visitor, whose Stop the old one must not outvote.
            for other, job in list(self._watching.items()):
                if job is self._jobs[key] and not self._is_connected(other[0]):
                    self.release(*other)
            self._watching[visitor, key] = self._jobs[key]
            return self._jobs[key]

    def release(self, visitor: str, key: Hashable) -> None:
        with self._lock:
            self._watching.pop((visitor, key), None)

    def _visitors(self, job: Job) -> list[str]:
        return [visitor for (visitor, _), each in self._watching.items() if each is job]

    def _present(self, job: Job) -> list[str]:
        return list(filter(self._is_connected, self._visitors(job)))

    def _is_wanted(self, job: Job) -> bool:
        with self._lock:
            if self._present(job):
                self._missed_since.pop(job, None)
                return True
            now = time.monotonic()
            if self._visitors(job) and now - self._missed_since.setdefault(job, now) < self._grace:
                return True
            # Forgotten under the same lock, so that nobody can join a job that is about to stop.
            self._forget(job)
            return False

    def _take_turn(self, job: Job) -> bool:
        """Start ``job`` if there is room for it.

        Work can only be ended when it reports progress. Until then, a job that nobody waits for
        counts against the visitor who started it, and holds up no one else.
        """
        with self._lock:
            free = self._at_once - sum(bool(self._present(each)) for each in self._running)
            for visitor in self._present(job):
                own = [each for each, owner in self._running.items() if owner == visitor]
                # The last place is for someone who has none.
                needed = 2 if any(map(self._present, own)) else 1
                if free >= needed and len(own) < _JOBS_A_VISITOR:
                    self._running[job] = visitor
                    return True
            return False

    def _forget(self, job: Job) -> None:
        with self._lock:
            self._jobs = {key: each for key, each in self._jobs.items() if each is not job}
            self._watching = {who: each for who, each in self._watching.items() if each is not job}
            self._missed_since.pop(job, None)

    def _run(self, key: Hashable, job: Job, work: Callable[[Job], Any]) -> None:
        try:
            while not self._take_turn(job):
                job(0)
                time.sleep(_POLL_SECONDS)
            job.started = time.monotonic()
            job.result = work(job)
            self._cache.put(key, job.result)
        except _Abandoned:
            job.is_abandoned = True
        except Exception as error:
            job.error = error
        finally:
            with self._lock:
                self._running.pop(job, None)
                self._forget(job)
            job.finished.set()
