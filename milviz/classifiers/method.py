"""A row of the table of methods."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from milviz.classifiers.base import BagClassifier

Family = Literal["concept", "distribution", "mixed", "baseline"]


@dataclass(frozen=True)
class Method:
    """A concept method lets one instance decide; a distribution method weighs the whole bag."""

    title: str
    description: str
    family: Family
    build: Callable[..., BagClassifier]
