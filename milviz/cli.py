"""The ``milviz`` command: the app by default, and subcommands for work without a browser."""

import argparse
import io
import sys
from collections.abc import Sequence
from importlib import import_module

from milviz.errors import DataError
from milviz.version import __version__

# Each is a module of milviz.commands, imported only when it is asked for.
COMMANDS = {
    "inspect": "describe a data set and check its health",
    "kinds": "test which types of instance, and which measurements, go with the label",
    "pairwise": "compute the matrix of bag dissimilarities",
    "evaluate": "cross-validate classifiers",
    "predict": "train on known bags, and score new ones",
    "reproduce": "run the two papers' tables",
    "report": "write one HTML page that opens offline",
    "lessons": "write the lessons as a site that needs no server",
}


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A console in cp1252 has no τ, and a bag's name can hold anything.
        sys.stdout.reconfigure(errors="backslashreplace")
    words = list(sys.argv[1:] if argv is None else argv)
    if words and words[0] in COMMANDS:
        name = words.pop(0)
        parser = argparse.ArgumentParser(prog=f"milviz {name}", description=COMMANDS[name])
    else:
        name, parser = "launch", _app_parser()
    command = import_module(f"milviz.commands.{name}")
    command.add_arguments(parser)
    arguments = parser.parse_args(words)
    try:
        command.run(arguments)
    except (DataError, OSError) as error:
        print(f"milviz: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def _app_parser() -> argparse.ArgumentParser:
    listing = "\n".join(f"  milviz {name:<10} {purpose}" for name, purpose in COMMANDS.items())
    parser = argparse.ArgumentParser(
        prog="milviz",
        description="Open the app, on 127.0.0.1.",
        epilog=f"without a browser (each has its own --help):\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"milviz {__version__}")
    return parser
