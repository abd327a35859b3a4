"""What to evaluate when nobody has chosen: methods and folds that finish in seconds.

The choice follows from the data's sizes alone, and not from the machine, so that a link means the
same methods and folds anywhere.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from milviz.bags import Bags
from milviz.bags.grouping import grouping
from milviz.bags.outputs import score_choices
from milviz.bags.targets import TARGETS, Binary, Target, target_of
from milviz.classifiers.methods import COLUMN, ON_DISSIMILARITIES, SCORES
from milviz.evaluation.cost import estimate_evaluation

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


def testable_target(bags: Bags, positive: Any = None) -> Target:
    """All that the labels say, unless a class is named, or some class is too small to be tested."""
    target = target_of(bags, None, positive)
    is_short = len(target.classes) > 2 and target.most_folds(grouping(bags).groups) < 2
    return Binary.of(target.labels) if is_short else target


def quick_plan(bags: Bags, task: str) -> Plan:
    """Up to four methods, and as many of the paper's folds as they can finish in seconds."""

    def a_fold(methods: Iterable[str]) -> float:
        names = [on_measure(method, "mean_min") for method in methods]
        return estimate_evaluation(bags, names, 1, 1, n_jobs=1, task=task).seconds

    able = TARGETS[task].methods
    affordable = max(seconds / (r * f) for (r, f), seconds in _PROTOCOLS.items())
    # Where a method is too slow, the next that is quick takes its place.
    methods: list[str] = []
    for name in able:
        if len(methods) < _MOST_METHODS and a_fold([*methods, name]) <= affordable:
            methods.append(name)
    methods = methods or [min(able, key=lambda name: a_fold([name]))]
    taken = a_fold(methods)
    quick = ((r, f) for (r, f), seconds in _PROTOCOLS.items() if r * f * taken <= seconds)
    return Plan(tuple(methods), *next(quick, (1, _FEWEST_FOLDS)))


def given_methods(bags: Bags, target: Target) -> list[str]:
    """Other models' scores, where the names of metadata columns show that they are."""
    found = score_choices(bags, target).items()
    return [SCORES + name for name, is_output in found if is_output][:_MOST_METHODS]


def baselines(task: str, columns: Iterable[str] = ()) -> list[str]:
    """What a method has to beat: the mean of numbers, the bags' sizes, and each column alone."""
    return [*TARGETS[task].baselines, *(f"{COLUMN}{name}" for name in columns)]
