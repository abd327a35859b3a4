"""A real cluster of separate processes on 127.0.0.1."""

import os
import socket

import numpy as np
import psutil
import pytest
from distributed import Client, LocalCluster

import milviz
from milviz.cli import main
from milviz.runtime.cluster import connect
from milviz.runtime.parallel import run_tasks

pytestmark = pytest.mark.xdist_group("cluster")


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    # Without a dashboard, the scheduler and workers still serve status pages somewhere.
    options |= {"scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with (
        LocalCluster(n_workers=2, processes=True, **options) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def bags():
    return milviz.standardize(milviz.load("corel10"))


@pytest.mark.parametrize("measure", ["mean_min", "emd"])
def test_a_matrix_equals_the_local_one(client, bags, measure):
    remote = milviz.pairwise(bags, measure=measure, client=client)
    np.testing.assert_array_equal(remote, milviz.pairwise(bags, measure=measure))


@pytest.mark.parametrize("measure", ["approximate_emd", "mmd"])
def test_a_fitted_measure_travels_with_its_tiles(client, bags, measure):
    remote = milviz.pairwise(bags[::10], measure=measure, client=client)
    np.testing.assert_array_equal(remote, milviz.pairwise(bags[::10], measure=measure))


def test_folds_equal_the_local_ones(client):
    musk1 = milviz.load("musk1")
    local, remote = (milviz.evaluate(musk1, repeats=1, client=each) for each in (None, client))
    np.testing.assert_array_equal(remote.scores, local.scores)
    local, remote = (
        milviz.evaluate_retrieval(musk1, "min_dist", repeats=1, client=each)
        for each in (None, client)
    )
    assert remote.mean_average_precision == local.mean_average_precision


def test_the_data_is_sent_once_to_each_worker_and_the_work_is_done_elsewhere(client):
    sendings = []

    class Data:
        def __reduce__(self):
            sendings.append(1)
            return int, (7,)

    client.wait_for_workers(2)
    done = dict(run_tasks(lambda data, task: (data, os.getpid()), Data(), range(40), client=client))
    assert len(sendings) == 2
    assert {process for _, process in done.values()} == set(client.run(os.getpid).values())
    assert sorted(done) == list(range(40))
    assert all(data == 7 and process != os.getpid() for data, process in done.values())


def test_the_memory_manager_leaves_each_worker_its_copy(client):
    client.wait_for_workers(2)
    holders = []

    def count_holders(share):
        client.amm.run_once()
        held = client.has_what().values()
        holders.append(sum(any("Parcel" in str(key) for key in keys) for keys in held))

    list(run_tasks(lambda data, task: task, 7, range(12), client=client, progress=count_holders))
    assert holders == [2] * 12


def test_the_command_line_takes_a_scheduler(client, tmp_path):
    output = tmp_path / "matrix.npz"
    words = ["pairwise", "musk1", "-o", str(output), "--scheduler", client.scheduler.address]
    assert main(words) == 0
    local = milviz.pairwise(milviz.standardize(milviz.load("musk1")))
    np.testing.assert_array_equal(np.load(output)["matrix"], local)


@pytest.mark.parametrize("how_many", [1, 2])
def test_workers_killed_midway_change_nothing(client, bags, how_many):
    client.wait_for_workers(2)
    victims = list(client.run(os.getpid).values())[:how_many]

    def kill(share):
        while share > 0.3 and victims:
            psutil.Process(victims.pop()).kill()

    remote = milviz.pairwise(bags, client=client, progress=kill)
    assert not victims
    np.testing.assert_array_equal(remote, milviz.pairwise(bags))


def test_an_unreachable_scheduler_is_named():
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(milviz.DataError, match=f"No Dask scheduler answers at {address}"):
            connect(address, timeout=0.3)
