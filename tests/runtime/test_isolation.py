import os
import signal
import subprocess
import sys

import numpy as np
import pytest

from milviz import DataError
from milviz.io.options import Question, ask
from milviz.runtime.isolation import Crash, isolated
from milviz.runtime.paths import ROOT
from tests.io.writers import WRITERS, bag_files, example, hdf5, load_text, zipped

BAGS = example()


def with_a_fatal_byte(content):
    """One wrong byte in the type of a list of strings, on which HDF5 reads out of bounds."""
    strings = bytes.fromhex("1901010010000000")
    assert strings in content
    return content.replace(strings, bytes.fromhex("197f010010000000"))


def test_a_crash_is_an_error_and_the_next_call_works():
    with pytest.raises(Crash):
        isolated(os.abort)
    assert isolated(os.getpid) == isolated(os.getpid) != os.getpid()


def test_a_worker_that_has_left_is_not_blamed_on_the_next_call():
    os.kill(isolated(os.getpid), signal.SIGTERM)
    assert isolated(lambda: 1 + 1) == 2


def test_errors_and_limits_cross_over_and_what_a_library_prints_does_not(monkeypatch):
    def work():
        os.write(1, b"noise")
        raise ask("a", "sheet", os.environ.get("MILVIZ_MAX_DECODED_MB", "none"), ["x"])

    for limit in ("7", "none"):
        with monkeypatch.context() as changed, pytest.raises(Question) as raised:
            if limit != "none":
                changed.setenv("MILVIZ_MAX_DECODED_MB", limit)
            isolated(work)
        assert (raised.value.question, raised.value.choices) == (limit, ["x"])


def test_an_array_without_values_stays_without():
    array = isolated(lambda: np.broadcast_to(np.float32(2), (10**6, 10**6)))
    assert (array.shape, array.dtype, array[5, 5]) == ((10**6, 10**6), np.float32, 2)


def test_a_slide_that_crashes_the_library_is_named_in_a_zip(tmp_path):
    slide = hdf5(features=BAGS[1], label=np.array(["ill"], dtype=object))
    files = bag_files(BAGS, "h5") | {"bags/m1.h5": with_a_fatal_byte(slide)}
    with pytest.raises(DataError, match=r"m1\.h5 is damaged"):
        load_text(tmp_path, zipped(files), "slides.zip")


def test_a_script_without_a_main_guard_runs_once_and_outlives_a_damaged_file(tmp_path):
    (tmp_path / "a.h5").write_bytes(with_a_fatal_byte(WRITERS["stacked.h5"](BAGS)))
    (tmp_path / "script.py").write_text(
        "import milviz\nprint('start')\ntry:\n    milviz.load('a.h5')\n"
        "except milviz.DataError as error:\n    print(error)\n"
    )
    run = subprocess.run(
        [sys.executable, "script.py"],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
    )
    assert (run.returncode, run.stderr) == (0, "")
    assert [line[:15] for line in run.stdout.splitlines()] == ["start", "a.h5 is damaged"]
