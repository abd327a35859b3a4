"""What is predicted: one class, all classes or a number. Each is one subclass of ``Target``."""

from typing import Any

from milviz.bags import Bags
from milviz.bags.labels import labels_of
from milviz.bags.targets.base import TARGETS, Target
from milviz.bags.targets.classes import Binary, Classes, Multiclass
from milviz.bags.targets.numbers import Numeric
from milviz.runtime.checks import check_choice

__all__ = ["TARGETS", "Binary", "Classes", "Multiclass", "Numeric", "Target", "target_of"]


def target_of(bags: Bags, task: str | None = None, positive: Any = None) -> Target:
    """With no ``task`` the label's type decides, unless a ``positive`` class is named."""
    labels = labels_of(bags)
    if task is None:
        usual = Numeric if bags.label_type == "number" else Multiclass
        task = (usual if positive is None else Binary).task
    check_choice("task", task, TARGETS)
    return TARGETS[task].of(labels, positive)
