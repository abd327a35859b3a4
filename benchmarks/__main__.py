"""Prints the tables of docs/performance.md. Keep the machine quiet while it runs."""

import argparse
import platform
from importlib import import_module

from threadpoolctl import threadpool_info

import milviz
from milviz.runtime.parallel import thread_count

PARTS = (
    "speed",
    "solvers",
    "threads",
    "compiling",
    "app",
    "size",
    "large",
    "rare",
    "approximation",
    "components",
    "marks",
    "neighbourhoods",
    "estimates",
    "classroom",
    "load_csv",
    "load_folder",
    "pretrained",
    "simulation",
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"default: {', '.join(PARTS)}")
    parts = parser.parse_args().parts or PARTS
    if unknown := set(parts) - set(PARTS):
        parser.error(f"there is no part {', '.join(unknown)}")
    blas = ", ".join(
        f"{each['internal_api']} {each.get('architecture', '')}" for each in threadpool_info()
    )
    print(f"milviz {milviz.__version__}, Python {platform.python_version()}, ", end="")
    print(f"{thread_count(None)} cores, {blas}\n")
    for part in parts:
        print(f"## {part}\n", flush=True)
        import_module(f"benchmarks.{part}").main()


if __name__ == "__main__":
    main()
