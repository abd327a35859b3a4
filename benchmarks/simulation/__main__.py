"""Runs the simulation suite, or a part of it."""

import argparse
from pathlib import Path

from benchmarks.simulation import main

parser = argparse.ArgumentParser(prog="python -m benchmarks.simulation", description=__doc__)
parser.add_argument("words", nargs="*", metavar="WORD", help="only claims with one in their name")
parser.add_argument("--store", type=Path, help="a file of finished rows, to resume from")
parser.add_argument("--draws", type=int, help="in place of each claim's own number")
main(**vars(parser.parse_args()))
