"""Slow work on a page: cached, in the background, with progress, time left and a Stop button."""

import inspect
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any, TypeVar, cast

import streamlit as st

from milviz.runtime.estimate import Estimate
from milviz.runtime.parallel import thread_count
from milviz.runtime.wording import duration
from milviz.ui import address
from milviz.ui.browser import is_connected, session_id
from milviz.ui.cache import MISSING, RESULTS, key_of
from milviz.ui.cluster import app_client
from milviz.ui.memory import Settings
from milviz.ui.runner import Job, Runner
from milviz.ui.workload import may_start

Value = TypeVar("Value")

# Work that ends sooner shows no progress bar, which would only flicker.
_QUIET_SECONDS = 0.7
_POLL_SECONDS = 0.2
# Streamlit leaves the last run's results on screen. This hides them.
_HIDE_STALE = Path(__file__).parent / "static" / "waited.html"


class Halt(Exception):
    """Ends a page early, after it has said why. Unlike ``st.stop``, it lets the shell finish."""


class Stopped(Halt):
    """The user has stopped the job that the page waits for."""


_RUNNER = Runner(RESULTS, is_connected, at_once=max(6, thread_count(None)))


def compute(
    work: Callable[..., Value],
    *,
    label: str,
    estimate: Callable[[], Estimate] | None = None,
    show_partial: Callable[[Any], None] | None = None,
    key: Hashable = None,
) -> Value:
    """The result of ``work``, a ``partial`` or a frozen value's method, from the cache or a job.

    ``work`` is given ``progress`` and ``client`` if it takes them, and must not call Streamlit. It
    can be stopped only when it calls ``progress``, and may set ``progress.partial``, which
    ``show_partial`` draws. Its errors are raised here. The result is shared: leave it as it is.

    With an ``estimate``, long work waits for the user's consent, and offers to shrink the data.
    A ``key`` stands in for work that is no plain call, or whose arguments no cache may hold.
    """
    key, visitor, area = key or key_of(work), session_id(), st.empty()
    stopped: set[Hashable] = st.session_state.setdefault("_stopped", set())
    result: Value = RESULTS.get(key)
    if result is not MISSING:
        return result
    if key in stopped:
        with area.container(horizontal=True, vertical_alignment="center"):
            st.info(f"{label}: stopped.")
            st.button("Start again", on_click=stopped.clear)
        raise Stopped
    if not (estimate is None or _RUNNER.has(key) or may_start(key, estimate(), label, area)):
        raise Halt

    def stop() -> None:
        stopped.add(key)
        _RUNNER.release(visitor, key)

    job = _RUNNER.watch(visitor, key, _as_job(work))
    end_outdated(but=key)
    if not job.finished.wait(_QUIET_SECONDS):
        with area.container():
            st.html(_HIDE_STALE)
            with st.container(horizontal=True, vertical_alignment="bottom"):
                bar = st.progress(0.0, label)
                st.button("Stop", key=f"stop_{hash(key)}", on_click=stop)
            _follow(job, bar, label, show_partial)
        area.html(_HIDE_STALE)
    if job.is_abandoned:
        # The connection was away for too long. If it is back, this starts the work again.
        st.rerun()
    if job.error is not None:
        raise job.error
    return cast(Value, job.result)


def end_outdated(*, but: Hashable = None) -> None:
    """End the jobs whose settings have changed, and the open view's earlier ones.

    A job of another view or page goes on for as long as its settings hold.
    """
    started: dict[Hashable, Settings] = st.session_state.setdefault("_jobs", {})
    shown = address.settings()
    for key, then in list(started.items()):
        is_open = type(then) is type(shown) and _view(then) == _view(shown)
        if key != but and (is_open or address.recall(type(then)) != then):
            _RUNNER.release(session_id(), key)
            del started[key]
    if but is not None:
        started[but] = shown


def _view(settings: Settings) -> str:
    return getattr(settings, "view", "")


def _as_job(work: Callable[..., Value]) -> Callable[[Job], Value]:
    taken = inspect.signature(work).parameters
    client = {"client": app_client()} if "client" in taken else {}
    return lambda job: work(**client, **{"progress": job} if "progress" in taken else {})


def _follow(job: Job, bar: Any, label: str, show_partial: Callable[[Any], None] | None) -> None:
    so_far, shown = st.empty(), None
    while True:
        # Each update is also where Streamlit interrupts this run when the user does something.
        bar.progress(job.share, f"{label}: {_status(job)}")
        if show_partial is not None and job.partial is not shown:
            shown = job.partial
            with so_far.container():
                show_partial(shown)
        if job.finished.wait(_POLL_SECONDS):
            return


def _status(job: Job) -> str:
    if job.started is None:
        return "waiting for other work to end"
    if job.share == 0:
        return "starting (the very first run also compiles, for some seconds)"
    left = job.seconds_left()
    return f"{job.share:.0%}" + ("" if left is None else f", about {duration(left)} left")
