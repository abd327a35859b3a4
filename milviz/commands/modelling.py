"""The flags that say what to predict and how bags are compared, and the analysis they make."""

import argparse
import sys
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from milviz.analysis.value import Analysis
from milviz.bags import Bags
from milviz.bags.targets import TARGETS
from milviz.classifiers.methods import METHODS, ON_DISSIMILARITIES
from milviz.dissimilarity import MEASURES, METRICS
from milviz.runtime.storage import ANALYSIS_SUFFIX
from milviz.runtime.wording import listed

METHOD_NAMES = (
    f"One of {', '.join(name for name in METHODS if '+' not in name)}; or MEASURE+CLASSIFIER, from "
    f"{', '.join(MEASURES)} and {', '.join(ON_DISSIMILARITIES)}"
)
HOLDS_DATA = "holds the training data: features, labels, ids and metadata"


def add_model_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--task",
        choices=TARGETS,
        help="one class against the rest, all classes at once, a number, or a time to an event "
        "(default: by the label, and all classes unless --positive names one)",
    )
    parser.add_argument(
        "--positive", metavar="CLASS", help="the class that stands against the rest"
    )
    parser.add_argument("--within", metavar="COLUMN", help="take a column such as the site out")
    parser.add_argument("--seed", dest="random_state", type=int, metavar="N", help="default: 0")
    parser.add_argument(
        "--metric", choices=METRICS, help="between instances (default: sqeuclidean)"
    )
    parser.add_argument(
        "--representatives",
        dest="n_representatives",
        type=int,
        metavar="R",
        help="span dissimilarity space by R bags",
    )


def is_analysis(source: str) -> bool:
    return source.lower().endswith(ANALYSIS_SUFFIX)


def saved_analysis(source: str) -> Analysis:
    return Analysis.load(Path(source).expanduser())


def analysis_note(analysis: Analysis, source: str) -> str:
    settings = {"method": analysis.method, **analysis.options, "columns": listed(analysis.columns)}
    words = "; ".join(f"{key} {each}" for key, each in settings.items() if each not in (None, ""))
    return f"{source} is an analysis, and {HOLDS_DATA}. Settings: {words}."


def analysis_of(bags: Bags, arguments: argparse.Namespace, **usual: Any) -> Analysis:
    """Each setting is a flag's, or else that of the analysis that DATA is, or else the usual."""
    flags = {each.name: getattr(arguments, each.name, None) for each in fields(Analysis)}
    given: dict[str, Any] = {name: value for name, value in flags.items() if value is not None}
    given |= {name: None for name in ("within", "hold_out") if given.get(name) == ""}
    given["bags"] = bags
    if not is_analysis(arguments.data):
        return Analysis(**usual | given)
    analysis = replace(saved_analysis(arguments.data), **given)
    print(f"note: {analysis_note(analysis, arguments.data)}", file=sys.stderr)
    return analysis
