"""``milviz evaluate``: cross-validate methods on the same folds, and rank them."""

import argparse
import json
import sys
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from milviz.analysis.value import Analysis
from milviz.bags.targets import Survival
from milviz.commands.computing import add_computing_arguments, cluster_client, terminal_progress
from milviz.commands.loading import add_data_arguments, load_data
from milviz.commands.modelling import HOLDS_DATA, METHOD_NAMES, add_model_arguments, analysis_of
from milviz.commands.output import check_output, write_table
from milviz.errors import DataError
from milviz.evaluation.added_value import AddedValue
from milviz.evaluation.classification import compare
from milviz.evaluation.result import Evaluation, score_columns
from milviz.evaluation.risk_groups import risk_groups
from milviz.evaluation.uncertainty import could_be_luck
from milviz.evaluation.verdict import concept_or_distribution
from milviz.report import ranking
from milviz.runtime.storage import ANALYSIS_SUFFIX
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
        dest="methods",
        nargs="+",
        action="extend",
        metavar="NAME",
        help=f"default: emd+knnd. {METHOD_NAMES}; or column:NAME, a metadata column alone; or "
        "scores:NAME, your own model's scores as they stand, such as scores:p or 'scores:p_*'",
    )
    add_model_arguments(parser)
    parser.add_argument("--repeats", type=int, metavar="N", help="default: 5")
    parser.add_argument("--folds", type=int, metavar="N", help="default: 10")
    parser.add_argument(
        "--hold-out",
        metavar="COLUMN",
        help="make the folds from a metadata column: each site in turn, or train and test",
    )
    parser.add_argument(
        "--scaling",
        choices=_SCALINGS,
        help="standardise inside each fold (the default), once on all bags (faster, but test bags "
        "shape it), or not at all",
    )
    parser.add_argument(
        "--added-to",
        dest="columns",
        nargs="+",
        action="extend",
        metavar="COLUMN",
        help="say what the bags add to these metadata columns, such as age and stage",
    )
    parser.add_argument(
        "--save", type=Path, metavar="OUT.milviz", help=f"keep the analysis, which {HOLDS_DATA}"
    )
    parser.add_argument("--json", action="store_true", help="print JSON, with AUCs from 0 to 1")
    parser.add_argument(
        "--output", "-o", type=Path, metavar="OUT.csv", help="save each bag's folds and scores"
    )
    add_computing_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    check_output(arguments, ".csv")
    check_output(arguments, ANALYSIS_SUFFIX, flag="save")
    arguments.method, *others = arguments.methods or [None]
    arguments.standardize = _SCALINGS.get(arguments.scaling)
    if others and (arguments.save or arguments.columns):
        raise DataError("--save and --added-to take one method. Name just one with --method.")
    analysis = analysis_of(load_data(arguments), arguments, method="emd+knnd")
    with cluster_client(arguments) as client:
        run_on = {"n_jobs": arguments.jobs, "client": client}
        options = analysis.options | run_on | {"progress": terminal_progress("evaluate")}
        results = ranking.ranked(
            compare(analysis.bags, [analysis.method, *others], **options).values()
        )
        added = None
        if analysis.columns and not others:
            added = analysis.added_value(**run_on, progress=terminal_progress("added value"))
    try:
        if arguments.output:
            write_table(score_columns(results).items(), arguments.output)
        if arguments.save:
            replace(analysis, version=__version__).save(arguments.save)
            print(f"note: Wrote {arguments.save}. It {HOLDS_DATA}.", file=sys.stderr)
    finally:
        # A full disk must not cost the figures, nor a closed pipe the file.
        print(_as_json(results, analysis, added) if arguments.json else _as_text(results, added))
    for sentence in _warnings(results, analysis):
        print(f"warning: {sentence}", file=sys.stderr)


def _warnings(results: list[Evaluation], analysis: Analysis) -> list[str]:
    first, found = results[0], [*ranking.cautions(results), *analysis.notes]
    if analysis.positive is None and ranking.is_alphabetical(first):
        found.append(
            f"Only alphabetical order made {shortened(first.positive)} the positive class. Choose "
            "one with --positive."
        )
    return found


def _as_text(results: list[Evaluation], added: AddedValue | None) -> str:
    best, table = results[0], ranking.ranking_table(results)
    table["Method"] = [each.method for each in results]
    table["CPU s"] = [f"{each.seconds:.1f}" for each in results]
    table["Chosen in training"] = list(map(ranking.choices_text, results))
    lines = [best.target.describe(), ranking.protocols_text(results), "", *_aligned(table)]
    if best.target.score_shape and len(best.classes) <= _MOST_CLASSES_PRINTED:
        names = list(map(shortened, best.classes))
        counts = {f"called {n}": each for n, each in zip(names, best.confusion.T, strict=True)}
        aucs = [best.target.text(auc) for auc in best.class_aucs]
        by_class = {"Class": names, "AUC × 100": aucs, **counts}
        lines += ["", f"By class, for {best.method}:", *_aligned(by_class)]
    if by_value := ranking.held_out_table(results):
        lines += ["", *_aligned(by_value)]
    if isinstance(best.target, Survival):
        lines += ["", f"By the median risk of {best.method}. {risk_groups(best).sentence}"]
    if added is not None:
        lines += ["", added.sentence]
    if verdict := concept_or_distribution(results):
        lines += ["", verdict.sentence]
    return "\n".join(lines)


def _aligned(table: Mapping[str, Iterable[object]]) -> list[str]:
    columns = [[heading, *map(str, cells)] for heading, cells in table.items()]
    widths = [max(map(len, column)) for column in columns]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in zip(*columns, strict=True)]


def _as_json(results: list[Evaluation], analysis: Analysis, added: AddedValue | None) -> str:
    verdict, luck = concept_or_distribution(results), could_be_luck(results)
    first = min(results, key=lambda each: each.is_given)
    scaling = next(name for name, value in _SCALINGS.items() if value == first.standardize)
    report: dict[str, Any] = {
        "version": __version__,
        "task": first.task,
        "positive": first.positive,
        "classes": first.classes.tolist() or None,
        "grouped": first.groups is not None,
        "hold_out": first.hold_out,
        "within": first.within,
        "selections": analysis.bags.selections,
        "repeats": first.repeats,
        "folds": first.n_folds,
        "scaling": scaling,
        "seed": analysis.random_state,
        "metric": analysis.metric,
        "representatives": analysis.n_representatives,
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
                "risk_groups": _risk_groups(result),
                "gap_could_be_luck": luck.get(result.method),
                "chosen": ranking.choices_text(result),
            }
            for result in results
        ],
        "added_value": added and _added_value(added),
        "notes": ranking.all_notes(results),
        "verdict": verdict.sentence if verdict else None,
        "warnings": _warnings(results, analysis),
    }
    return json.dumps(report, indent=2, default=str)


def _risk_groups(result: Evaluation) -> dict[str, Any] | None:
    if not isinstance(result.target, Survival):
        return None
    groups = risk_groups(result)
    counts = {
        name: {"patients": int(members.sum()), "events": int(groups.events[members].sum())}
        for name, members in (("low", ~groups.is_high), ("high", groups.is_high))
    }
    return {**counts, "log_rank_p": groups.p}


def _added_value(added: AddedValue) -> dict[str, Any]:
    figures = {name: each.score for name, each in added.results.items()}
    plain = {name: _plain(each) for name, each in (figures | {"gain": added.gain}).items()}
    return {
        "to": added.names,
        **plain,
        "interval": _plain(added.interval),
        "sentence": added.sentence,
    }


def _plain(value: Any) -> Any:
    """Numbers or lists of them, with None for NaN and infinity, which JSON does not have."""
    return np.where(np.isfinite(value), value, np.array(None)).tolist()
