"""The flags that say what to predict and how bags are compared, for evaluate and predict."""

import argparse

from milviz.bags.targets import TARGETS
from milviz.classifiers.methods import METHODS, ON_DISSIMILARITIES
from milviz.dissimilarity import MEASURES, METRICS

METHOD_NAMES = (
    f"One of {', '.join(name for name in METHODS if '+' not in name)}; or MEASURE+CLASSIFIER, from "
    f"{', '.join(MEASURES)} and {', '.join(ON_DISSIMILARITIES)}"
)


def add_model_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--task",
        choices=TARGETS,
        help="one class against the rest, all classes at once, or a number (default: a number if "
        "the label is one, and else all classes unless --positive names one)",
    )
    parser.add_argument(
        "--positive", metavar="CLASS", help="the class that stands against the rest"
    )
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="default: 0")
    parser.add_argument(
        "--metric", choices=METRICS, default="sqeuclidean", help="the distance between instances"
    )
    parser.add_argument(
        "--representatives", type=int, metavar="R", help="span dissimilarity space by R bags"
    )
