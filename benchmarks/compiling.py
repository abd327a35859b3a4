"""What the first call costs: in a new installation, and in a later process."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator

from benchmarks.measuring import print_table, seconds

_FIRST_CALL = """
import sys, time, milviz.dissimilarity
start = time.perf_counter()
milviz.pairwise([[[0.0], [1.0]], [[2.0], [1.0]]], measure=sys.argv[1])
print(time.perf_counter() - start)
"""


def main() -> None:
    print_table(("first call of", "compiling", "from the compiled cache"), _rows())


def _rows() -> Iterator[tuple[str, ...]]:
    for measure in ("mean_min", "emd", "mahalanobis"):
        with tempfile.TemporaryDirectory() as cache:
            command = [sys.executable, "-c", _FIRST_CALL, measure]
            environment = {**os.environ, "NUMBA_CACHE_DIR": cache}
            times = [float(subprocess.check_output(command, env=environment)) for _ in range(2)]
        yield measure, *map(seconds, times)
