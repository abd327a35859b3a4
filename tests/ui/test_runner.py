import threading
import time

import numpy as np
import pytest

from milviz.ui.cache import MISSING, ByteLimitedCache, size_of
from milviz.ui.runner import Runner

PATIENCE = 30


@pytest.fixture
def connected():
    return {"ann", "bob"}


@pytest.fixture
def cache():
    return ByteLimitedCache(lambda: 10**6)


@pytest.fixture
def runner(cache, connected):
    return Runner(cache, connected.__contains__, at_once=2, grace=0)


def until(event):
    """Work that reports progress until ``event`` is set."""

    def work(progress):
        while not event.wait(0.005):
            progress(0.5)
        return "done"

    return work


def test_visitors_share_a_job_and_it_outlives_one_of_them(runner, cache):
    go = threading.Event()
    job = runner.watch("ann", "key", until(go))
    assert runner.watch("bob", "key", lambda _: "again") is job
    runner.release("ann", "key")
    assert not job.finished.wait(0.1)
    go.set()
    assert job.finished.wait(PATIENCE)
    assert cache.get("key") == "done"


@pytest.mark.parametrize("reason", ["stopped", "tab closed", "too many"])
def test_work_that_nobody_waits_for_stops(runner, cache, connected, reason):
    job = runner.watch("ann", "old", until(threading.Event()))
    go = threading.Event()
    if reason == "stopped":
        runner.release("ann", "old")
    elif reason == "tab closed":
        connected.remove("ann")
    else:
        for place in "abc":
            runner.watch("ann", place, until(go))
    assert job.finished.wait(PATIENCE)
    assert cache.get("old") is MISSING
    go.set()


def is_started(job):
    deadline = time.monotonic() + PATIENCE
    while job.started is None and time.monotonic() < deadline:
        time.sleep(0.005)
    return job.started is not None


def test_a_job_outlasts_a_dropped_connection(cache, connected):
    runner, go = Runner(cache, connected.__contains__, at_once=2), threading.Event()
    job = runner.watch("ann", "key", until(go))
    assert is_started(job)
    connected.remove("ann")
    assert not job.finished.wait(0.2)
    connected.add("ann")
    go.set()
    assert job.finished.wait(PATIENCE)
    assert job.result == "done"


def test_the_last_place_is_for_a_visitor_who_has_none(runner, connected):
    connected.add("cat")
    go, jobs = threading.Event(), {}
    for watcher in [("ann", "a"), ("ann", "b"), ("bob", "a"), ("cat", "a")]:
        job = jobs[watcher] = runner.watch(watcher[0], watcher, until(go))
        if watcher in [("ann", "a"), ("bob", "a")]:
            assert is_started(job)
        else:
            assert not job.finished.wait(0.25)
            assert job.started is None
    go.set()
    assert all(job.finished.wait(PATIENCE) and job.result == "done" for job in jobs.values())


def test_replaced_work_that_never_reports_holds_up_only_its_own_visitor(runner):
    go, jobs = threading.Event(), []
    for k in range(8):
        runner.release("ann", k - 1)
        jobs.append(runner.watch("ann", k, lambda _: go.wait(PATIENCE)))
        assert k >= 3 or is_started(jobs[-1])
    assert runner.watch("bob", "quick", lambda _: 1).finished.wait(PATIENCE / 2)
    assert all(job.finished.wait(PATIENCE) and job.is_abandoned for job in jobs[3:7])
    go.set()
    assert jobs[7].finished.wait(PATIENCE)
    assert [job.started is not None for job in jobs] == [True] * 3 + [False] * 4 + [True]


def test_an_error_reaches_the_watcher_and_is_not_cached(runner, cache):
    job = runner.watch("ann", "key", lambda _: 1 / 0)
    assert job.finished.wait(PATIENCE)
    assert isinstance(job.error, ZeroDivisionError)
    assert cache.get("key") is MISSING


def test_the_cache_drops_the_least_recently_used_to_stay_in_its_limit(cache):
    for key in "ab":
        cache.put(key, np.zeros(50_000))
    cache.get("a")
    cache.put("c", np.zeros(50_000))
    assert [cache.get(key) is not MISSING for key in "abc"] == [True, False, True]
    assert 800_000 < cache.size <= 10**6


def test_sizes_follow_views_and_count_shared_arrays_once():
    array = np.zeros(100_000)
    assert 800_000 < size_of({"view": array[:1], "again": [array]}) < 810_000
