import threading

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
    return Runner(cache, connected.__contains__, at_once=2)


def until(event):
    """Work that reports progress until ``event`` is set."""

    def work(progress):
        while not event.wait(0.005):
            progress(0.5)
        return "done"

    return work


def test_visitors_share_a_job_and_it_outlives_one_of_them(runner, cache):
    go = threading.Event()
    job = runner.watch(("ann", "matrix"), "key", until(go))
    assert runner.watch(("bob", "matrix"), "key", lambda _: "again") is job
    runner.release(("ann", "matrix"))
    assert not job.finished.wait(0.1)
    go.set()
    assert job.finished.wait(PATIENCE)
    assert cache.get("key") == "done"


@pytest.mark.parametrize("reason", ["stopped", "replaced", "tab closed", "too many"])
def test_work_that_nobody_waits_for_stops(runner, cache, connected, reason):
    job = runner.watch(("ann", "matrix"), "old", until(threading.Event()))
    go = threading.Event()
    if reason == "stopped":
        runner.release(("ann", "matrix"))
    elif reason == "replaced":
        runner.watch(("ann", "matrix"), "new", until(go))
    elif reason == "tab closed":
        connected.remove("ann")
    else:
        for place in "abc":
            runner.watch(("ann", place), place, until(go))
    assert job.finished.wait(PATIENCE)
    assert cache.get("old") is MISSING
    go.set()


def test_jobs_beyond_the_limit_wait_their_turn(runner):
    go = threading.Event()
    jobs = [runner.watch(("ann", place), place, until(go)) for place in "abc"]
    jobs[0].finished.wait(0.3)
    assert sum(job.started is not None for job in jobs) <= 2
    go.set()
    assert all(job.finished.wait(PATIENCE) and job.result == "done" for job in jobs)


def test_an_error_reaches_the_watcher_and_is_not_cached(runner, cache):
    job = runner.watch(("ann", "matrix"), "key", lambda _: 1 / 0)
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
