"""``milviz kinds``: tables and figures of the types and measurements that go with the label."""

import argparse
import sys
from pathlib import Path

import plotly.graph_objects as go

from milviz.commands.loading import add_data_arguments, load_data
from milviz.commands.modelling import analysis_of, is_analysis
from milviz.commands.output import check_output, write_table
from milviz.errors import DataError
from milviz.inspection.confounding import caution, influences
from milviz.inspection.survey import Survey
from milviz.plots import save_figure
from milviz.report.differences import exhibits
from milviz.runtime.wording import printable

_NAMES = ("kinds", "measurements", "measurements_by_type")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_arguments(parser)
    hint = 'of the instances\' types (default: the likeliest; "" to find kinds by clustering)'
    parser.add_argument("--by", metavar="COLUMN", help=hint)
    parser.add_argument("--within", metavar="COLUMN", help="take a column such as the site out")
    parser.add_argument("--seed", dest="random_state", type=int, metavar="N", help="default: 0")
    hint = "for CSV tables, and figures as SVG, or as HTML without milviz[figures]"
    parser.add_argument("-o", "--output", type=Path, metavar="FOLDER", required=True, help=hint)


def run(arguments: argparse.Namespace) -> None:
    bags, folder = load_data(arguments), arguments.output
    folder.mkdir(parents=True, exist_ok=True)
    for name in _NAMES:
        table = {"output": folder / f"{name}.csv"}
        check_output(argparse.Namespace(**vars(arguments) | table), ".csv")
    settings = analysis_of(bags, arguments) if is_analysis(arguments.data) else arguments
    within, seed = settings.within or None, settings.random_state or 0
    left = [each for each in influences(Survey(bags)) if each.name != within]
    if words := caution(left, "these differences"):
        print(printable(f"warning: {words}"), file=sys.stderr)
    made = exhibits(bags, arguments.by, within, seed, None)
    for name, (found, sentence, figure, _) in zip(_NAMES, made, strict=False):
        paths = [folder / f"{name}.csv"]
        write_table(found.ranked_table().items(), paths[0])
        paths += [] if figure is None else [_save(figure, folder / name)]
        print(f"{printable(sentence)}\nWrote {' and '.join(map(str, paths))}")


def _save(figure: go.Figure, stem: Path) -> Path:
    try:
        save_figure(figure, path := stem.with_suffix(".svg"))
    except DataError as error:
        print(f"note: {stem.name} is drawn as HTML, and not as SVG. {error}", file=sys.stderr)
        figure.write_html(path := stem.with_suffix(".html"))
    return path
