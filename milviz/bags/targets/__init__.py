"""What is predicted: classes, a number or a time. Each kind is one subclass of ``Target``."""

from dataclasses import replace
from typing import Any

from milviz.bags import Bags
from milviz.bags.sites import sites_of
from milviz.bags.targets.base import TARGETS, Target
from milviz.bags.targets.classes import Binary, Classes, Multiclass
from milviz.bags.targets.numbers import Numeric
from milviz.bags.targets.survival import Survival
from milviz.runtime.checks import check_choice

__all__ = [
    "TARGETS",
    "Binary",
    "Classes",
    "Multiclass",
    "Numeric",
    "Survival",
    "Target",
    "target_of",
]


def target_of(
    bags: Bags, task: str | None = None, positive: Any = None, within: str | None = None
) -> Target:
    """With no ``task``, events or else the label's type decide, unless a class is named."""
    if task is None:
        usual = Numeric if bags.label_type == "number" else Multiclass
        task = (
            Binary if positive is not None else Survival if Survival.suits(bags) else usual
        ).task
    check_choice("task", task, TARGETS)
    target = TARGETS[task].of_bags(bags, positive)
    return target if within is None else replace(target, sites=sites_of(bags, within))
