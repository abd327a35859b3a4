"""What to evaluate when nobody has chosen: methods and folds that finish in seconds.

The choice follows from the data's sizes alone, and not from the machine, so that a link means the
same methods and folds anywhere.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from milviz.bags import Bags
from milviz.classifiers.methods import COLUMN, ON_DISSIMILARITIES
from milviz.dissimilarity import Distance
from milviz.evaluation.cost import estimate_evaluation

# The paper's two ways to use a measure, and a strong method of each family. Where one of them is
# too slow, the next that is quick takes its place.
_FOR_CLASSES = ("knnd", "knn", "kernel_svm", "miles", "attention", "kinds", "trees", "lda_mean")
_FOR_NUMBERS = ("knnd", "ridge", "attention", "summary_ridge", "kinds", "trees")
_MOST_METHODS = 4
# Repeats and folds, the paper's first, with the seconds on one thread that each may take.
_PROTOCOLS = {(5, 10): 7, (3, 10): 7, (1, 10): 7, (1, 5): 18}
_FEWEST_FOLDS = 3


@dataclass(frozen=True)
class Plan:
    """A classifier among ``methods``, such as "knn", still needs ``on_measure``."""

    methods: tuple[str, ...]
    repeats: int
    folds: int


def on_measure(choice: str, measure: str) -> str:
    """The full name of a method. A bare classifier, such as "knn", works on ``measure``."""
    return f"{measure}+{choice}" if choice in ON_DISSIMILARITIES else choice


def quick_plan(bags: Bags, task: str) -> Plan:
    """Up to four methods, and as many of the paper's folds as they can finish in seconds."""

    def a_fold(methods: Iterable[str]) -> float:
        names = [on_measure(method, "mean_min") for method in methods]
        return estimate_evaluation(bags, names, 1, 1, n_jobs=1, task=task).seconds

    able = _FOR_NUMBERS if task == "regression" else _FOR_CLASSES
    affordable = max(seconds / (r * f) for (r, f), seconds in _PROTOCOLS.items())
    methods: list[str] = []
    for name in able:
        if len(methods) < _MOST_METHODS and a_fold([*methods, name]) <= affordable:
            methods.append(name)
    methods = methods or [min(able, key=lambda name: a_fold([name]))]
    taken = a_fold(methods)
    quick = ((r, f) for (r, f), seconds in _PROTOCOLS.items() if r * f * taken <= seconds)
    return Plan(tuple(methods), *next(quick, (1, _FEWEST_FOLDS)))


def baselines(task: str, columns: Iterable[str] = ()) -> list[str]:
    """What a method has to beat: the mean of numbers, the bags' sizes, and each column alone."""
    mean = ["mean"] if task == "regression" else []
    return [*mean, "bag_size", *(f"{COLUMN}{name}" for name in columns)]


def quick_measure(bags: Bags, measure: str, metric: str, n_rows: int) -> str:
    """The measure, or its approximation where so many rows of the exact matrix would take long."""
    return Distance.of(measure, metric).sized_for(bags, n_rows).name
