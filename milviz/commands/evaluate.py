"""``milviz evaluate``: cross-validate methods on the same folds, and rank them."""

import argparse
import json
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from milviz.commands.computing import add_computing_arguments, cluster_client, terminal_progress
from milviz.commands.loading import add_data_arguments, load_data
from milviz.commands.modelling import METHOD_NAMES, add_model_arguments
from milviz.commands.output import check_output, write_table
from milviz.evaluation.classification import compare
from milviz.evaluation.result import Evaluation, score_columns
from milviz.evaluation.uncertainty import could_be_luck
from milviz.evaluation.verdict import concept_or_distribution
from milviz.report import ranking
from milviz.runtime.wording import shortened
from milviz.version import __version__

_SCALINGS = {"fold": True, "once": "once", "none": False}
_MOST_CLASSES_PRINTED = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_arguments(parser)
    parser.add_argument(
        "--method",
        "--methods",
        "-m",
        nargs="+",
        action="extend",
        metavar="NAME",
        help=f"default: emd+knnd. {METHOD_NAMES}; or column:NAME, a metadata column alone",
    )
    add_model_arguments(parser)
    parser.add_argument("--repeats", type=int, default=5, metavar="N", help="default: 5")
    parser.add_argument("--folds", type=int, default=10, metavar="N", help="default: 10")
    parser.add_argument(
        "--hold-out",
        metavar="COLUMN",
        help="make the folds from a metadata column: each site in turn, or train and test",
    )
    parser.add_argument(
        "--scaling",
        choices=_SCALINGS,
        default="fold",
        help="standardise inside each fold (the default), once on all bags (faster, but test bags "
        "shape it), or not at all",
    )
    parser.add_argument("--json", action="store_true", help="print JSON, with AUCs from 0 to 1")
    parser.add_argument(
        "--output", "-o", type=Path, metavar="OUT.csv", help="save each bag's folds and scores"
    )
    add_computing_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    check_output(arguments, ".csv")
    bags = load_data(arguments)
    with cluster_client(arguments) as client:
        compared = compare(
            bags,
            arguments.method or ["emd+knnd"],
            arguments.positive,
            arguments.repeats,
            arguments.folds,
            arguments.seed,
            task=arguments.task,
            hold_out=arguments.hold_out,
            standardize=_SCALINGS[arguments.scaling],
            metric=arguments.metric,
            n_representatives=arguments.representatives,
            n_jobs=arguments.jobs,
            client=client,
            progress=terminal_progress("evaluate"),
        )
    results = ranking.ranked(compared.values())
    try:
        if arguments.output:
            write_table(score_columns(results).items(), arguments.output)
    finally:
        # A full disk must not cost the figures, nor a closed pipe the file.
        print(_as_json(results, arguments) if arguments.json else _as_text(results))
    for sentence in _warnings(results, arguments):
        print(f"warning: {sentence}", file=sys.stderr)


def _warnings(results: list[Evaluation], arguments: argparse.Namespace) -> list[str]:
    first, found = results[0], ranking.cautions(results)
    if arguments.positive is None and ranking.is_alphabetical(first):
        found.append(
            f"Only alphabetical order made {shortened(first.positive)} the positive class. Choose "
            "one with --positive."
        )
    return found


def _as_text(results: list[Evaluation]) -> str:
    best, table = results[0], ranking.ranking_table(results)
    table["Method"] = [each.method for each in results]
    table["CPU s"] = [f"{each.seconds:.1f}" for each in results]
    table["Chosen in training"] = list(map(ranking.choices_text, results))
    lines = [best.target.describe(), ranking.protocol_text(best), "", *_aligned(table)]
    if best.target.score_shape and len(best.classes) <= _MOST_CLASSES_PRINTED:
        names = list(map(shortened, best.classes))
        counts = {f"called {n}": each for n, each in zip(names, best.confusion.T, strict=True)}
        aucs = [best.target.text(auc) for auc in best.class_aucs]
        by_class = {"Class": names, "AUC × 100": aucs, **counts}
        lines += ["", f"By class, for {best.method}:", *_aligned(by_class)]
    if by_value := ranking.held_out_table(results):
        lines += ["", *_aligned(by_value)]
    if verdict := concept_or_distribution(results):
        lines += ["", verdict.sentence]
    return "\n".join(lines)


def _aligned(table: Mapping[str, Iterable[object]]) -> list[str]:
    columns = [[heading, *map(str, cells)] for heading, cells in table.items()]
    widths = [max(map(len, column)) for column in columns]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in zip(*columns, strict=True)]


def _as_json(results: list[Evaluation], arguments: argparse.Namespace) -> str:
    first, verdict, luck = results[0], concept_or_distribution(results), could_be_luck(results)
    scaling = next(name for name, value in _SCALINGS.items() if value == first.standardize)
    report: dict[str, Any] = {
        "version": __version__,
        "task": first.task,
        "positive": first.positive,
        "classes": first.classes.tolist() or None,
        "grouped": first.groups is not None,
        "hold_out": first.hold_out,
        "repeats": first.repeats,
        "folds": first.n_folds,
        "scaling": scaling,
        **{name: getattr(arguments, name) for name in ("seed", "metric", "representatives")},
        "chance_band": _plain(first.chance_band),
        "results": [
            {
                "method": result.method,
                "family": result.family,
                **{
                    name: _plain(getattr(result, name))
                    for name in (*result.target.figures, "interval", "sd", "seconds")
                },
                "held_out": {name: _plain(each) for name, each in result.held_out_scores.items()},
                "gap_could_be_luck": luck.get(result.method),
                "chosen": ranking.choices_text(result),
            }
            for result in results
        ],
        "notes": first.notes,
        "verdict": verdict.sentence if verdict else None,
        "warnings": _warnings(results, arguments),
    }
    return json.dumps(report, indent=2, default=str)


def _plain(value: Any) -> Any:
    """Numbers or lists of them, with None for NaN and infinity, which JSON does not have."""
    return np.where(np.isfinite(value), value, np.array(None)).tolist()
