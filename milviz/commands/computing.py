"""The flags that say where work runs, and progress in the terminal."""

from __future__ import annotations

import argparse
import sys
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING

from milviz.runtime.cluster import connect
from milviz.runtime.parallel import Progress

if TYPE_CHECKING:
    from distributed import Client


def add_computing_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--jobs", type=int, metavar="N", help="threads (default: one a core)")
    add_scheduler_argument(parser)


def add_scheduler_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--scheduler", metavar="ADDRESS", help="run on this Dask cluster; needs milviz[dask]"
    )


def cluster_client(arguments: argparse.Namespace) -> AbstractContextManager[Client | None]:
    """The client for ``--scheduler``, or None without it."""
    return nullcontext() if arguments.scheduler is None else connect(arguments.scheduler)


def terminal_progress(label: str) -> Progress | None:
    """A percentage that rewrites itself, when a person is watching."""

    def show(share: float) -> None:
        line = f"{label}: {share:.0%}" if share < 1 else " " * (len(label) + 6)
        print(line, end="\r", file=sys.stderr, flush=True)

    return show if sys.stderr.isatty() else None
