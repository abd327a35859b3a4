"""``milviz predict``: train on known bags, and score new ones."""

import argparse
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from milviz.arrays import AnyArray
from milviz.bags import Bags
from milviz.commands.computing import terminal_progress
from milviz.commands.loading import add_data_arguments, options_of, pair, print_notes, selected
from milviz.commands.modelling import METHOD_NAMES, add_model_arguments, analysis_of
from milviz.commands.output import check_output, write_table
from milviz.datasets.loading import open_source
from milviz.errors import DataError
from milviz.io.features.pretrained.describing import network_progress
from milviz.io.options import Options
from milviz.io.reading import new_parts, options_like, to_bags
from milviz.io.tables.labelling import NoSuchBags
from milviz.prediction.predicting import distance_of, sized_for_prediction
from milviz.prediction.result import Prediction

_FOR_BOTH = ("features", "pretrained", "skip")
# Beside saved bags, these can only be meant for the new ones.
_FOR_A_TABLE = ("missing", "separator", "decimal", "sheet", "encoding")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_arguments(parser, "KNOWN")
    parser.add_argument(
        "new",
        metavar="NEW",
        nargs="?",
        help="the bags to predict, read as KNOWN is (default: those of KNOWN that have no label)",
    )
    parser.add_argument(
        "--match",
        dest="matches",
        metavar="FIRST=SECOND",
        type=pair,
        action="append",
        default=[],
        help="a column of KNOWN, and what NEW calls it; repeatable",
    )
    parser.add_argument("--method", "-m", metavar="NAME", help=f"default: auto. {METHOD_NAMES}")
    add_model_arguments(parser)
    parser.add_argument(
        "--standardize",
        action=argparse.BooleanOptionalAction,
        help="scale the features by the known bags' mean and spread (default: on)",
    )
    parser.add_argument(
        "--output", "-o", type=Path, metavar="OUT.csv", help="default: print the table"
    )
    parser.add_argument("--jobs", type=int, metavar="N", help="threads (default: one a core)")


def run(arguments: argparse.Namespace) -> None:
    check_output(arguments, ".csv")
    known, parts = _known_and_new(arguments)
    analysis = analysis_of(known, arguments)
    model = analysis.fit(n_jobs=arguments.jobs, progress=terminal_progress("training"))
    # One for all the parts, as they share a table.
    own = distance_of(model, metric=analysis.metric)
    distance = sized_for_prediction(own, known, max(parts, key=len))
    options = {"measure": distance, "n_jobs": arguments.jobs}
    predictions = [
        analysis.predict(part, **options, progress=terminal_progress("predicting"))
        for part in parts
    ]
    notes = dict.fromkeys(note for each in predictions for note in each.notes)
    for note in (*notes, f"The nearest known bags are by {distance.title}."):
        print(f"note: {note}", file=sys.stderr)
    write_table(_joined(predictions).items(), arguments.output)
    for prediction in predictions:
        print(prediction.summary(), file=sys.stdout if arguments.output else sys.stderr)
        for sentence in prediction.cautions():
            print(f"warning: {sentence}", file=sys.stderr)


def _known_and_new(arguments: argparse.Namespace) -> tuple[Bags, list[Bags]]:
    options = options_of(arguments)
    with network_progress(options) as progress:
        opened = open_source(arguments.data, options, arguments.data_dir, progress)
        is_table = not isinstance(opened, Bags)
        # Beside saved bags, --pretrained is for the new ones.
        first = replace(options, labelled=True) if is_table else replace(options, pretrained=None)
        known = to_bags(opened, first, progress=progress)
    known = selected(known, arguments)
    print_notes(known)
    for_new = (*_FOR_BOTH, *(() if is_table else _FOR_A_TABLE))
    given = Options(**{name: getattr(options, name) for name in for_new})
    chosen = options_like(known, replace(given, match=dict(arguments.matches)))
    if arguments.new is not None:
        with network_progress(chosen) as progress:
            new = open_source(arguments.new, chosen, arguments.data_dir, progress)
            parts = list(new_parts(new, chosen, known, progress).values())
        print_notes(parts[-1], f"note on {arguments.new}")
        return known, parts
    with suppress(NoSuchBags):
        if is_table:
            return known, [to_bags(opened, replace(chosen, labelled=False), known)]
    raise DataError(f"Every bag of {arguments.data} has a label. Name a second file to predict.")


def _joined(predictions: list[Prediction]) -> dict[str, AnyArray]:
    """One table. The labelled bags come first, and the others' label is left empty."""
    tables = [each.columns() for each in predictions]
    return {
        name: np.concatenate([each.get(name, np.full(len(each["bag"]), "")) for each in tables])
        for name in tables[0]
    }
