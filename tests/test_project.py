"""Promises about the project as a whole."""

import subprocess
import sys
import tomllib
from graphlib import TopologicalSorter

import grimp

from milviz.runtime.paths import ROOT


def test_requirements_are_pyprojects_dependencies():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert (ROOT / "requirements.txt").read_text().splitlines() == project["dependencies"]


def test_no_modules_import_each_other_in_a_circle():
    graph = grimp.build_graph("milviz", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    # This raises a CycleError that names the circle.
    assert len(list(TopologicalSorter(imports).static_order())) == len(graph.modules)


def loaded_by(code):
    script = f"{code}\nimport sys; print(*sys.modules)"
    run = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    return set(run.stdout.split())


def test_the_library_loads_neither_streamlit_nor_plotly():
    code = "import milviz; [getattr(milviz, name) for name in milviz.__all__]"
    assert not loaded_by(code) & {"streamlit", "plotly"}


def test_reading_the_papers_tables_needs_neither_numba_nor_scikit_learn():
    assert not loaded_by("import milviz.commands.reproduce") & {"numba", "sklearn"}


def test_the_first_pages_need_no_heavy_library():
    panels = [f"milviz.ui.data.{name}" for name in ("overview", "health", "features", "instances")]
    code = f"import milviz.ui.shell, milviz.ui.riddle, {', '.join(panels)}"
    assert not loaded_by(code) & {"numba", "sklearn", "scipy", "pandas", "ot"}


def test_neither_the_launcher_nor_the_readers_load_the_runtime_of_networks():
    code = "import milviz.commands.launch, milviz.io.reading, milviz.io.formats.detection"
    assert not loaded_by(code) & {"torch", "transformers", "huggingface_hub"}


def test_the_light_pages_open_without_the_libraries_that_the_warm_up_brings():
    code = (
        "from milviz.ui import warmup; from tests.ui.app import assert_healthy, open_page\n"
        "warmup.load_the_rest = lambda: None\n"
        "for page in warmup._LIGHT: assert_healthy(open_page(page))"
    )
    loaded = loaded_by(code)
    assert "milviz.ui.dissimilarity.cells" in loaded
    assert not loaded & {"sklearn", "pandas", "ot"}


def test_streamlit_is_set_to_stay_on_this_machine():
    config = tomllib.loads((ROOT / ".streamlit" / "config.toml").read_text())
    assert config["server"]["address"] == "127.0.0.1"
    assert config["browser"]["gatherUsageStats"] is False
