"""``milviz lessons``: the lessons as a static site."""

import argparse
from pathlib import Path

from milviz.commands.computing import terminal_progress
from milviz.lessons.export import write_site


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        default=Path("lessons"),
        metavar="FOLDER",
        help="default: lessons. Only an earlier export's unedited files are replaced",
    )


def run(arguments: argparse.Namespace) -> None:
    print(f"Wrote {write_site(arguments.output, terminal_progress('lessons'))}")
