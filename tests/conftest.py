import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from benchmarks.serving import find_chromium

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=25)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def samples():
    """The folder of real files in the field's formats, which the project may not redistribute."""
    folder = os.environ.get("MILVIZ_SAMPLES")
    if not folder or not Path(folder).is_dir():
        reason = "set MILVIZ_SAMPLES to the folder of real sample files"
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)
    return Path(folder)


@pytest.fixture(scope="session")
def needs_chromium():
    if find_chromium() is None:
        reason = "this needs Chromium on PATH"
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


@pytest.fixture(autouse=True)
def own_main_module(monkeypatch):
    """Streamlit's AppTest leaves its script as __main__, which new processes would then run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
