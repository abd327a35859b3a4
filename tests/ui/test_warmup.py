import os
import subprocess
import sys

from milviz.runtime.paths import ROOT


def test_the_app_loads_pot_without_a_deep_learning_library(tmp_path):
    (tmp_path / "torch.py").write_text("raise SystemExit('torch was imported')")
    code = "from milviz.ui import warmup; warmup._load_all(); import sys; sys.modules['ot']"
    clean = {name: value for name, value in os.environ.items() if not name.startswith("POT_")}
    path = os.pathsep.join([str(tmp_path), str(ROOT)])
    subprocess.run([sys.executable, "-c", code], env=clean | {"PYTHONPATH": path}, check=True)
