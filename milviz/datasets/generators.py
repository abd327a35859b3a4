"""The table of synthetic data sets, with the settings that the app offers for each."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass

from milviz.bags import Bags
from milviz.datasets.synthetic import make_three_class


@dataclass(frozen=True)
class Knob:
    """One argument of a generator. ``high`` may name an earlier argument that limits it."""

    name: str
    label: str
    low: float
    high: float | str
    step: float = 1


@dataclass(frozen=True)
class Generator:
    title: str
    description: str
    make: Callable[..., Bags]
    knobs: tuple[Knob, ...]
    credit: str = ""

    def default(self, knob: Knob) -> float:
        value: float = inspect.signature(self.make).parameters[knob.name].default
        return value


_BAGS = Knob("bags_per_class", "Bags a class", 2, 300)
_SIZE = Knob("bag_size", "Instances a bag", 1, 50)

GENERATORS = {
    "three_class": Generator(
        "Three classes (synthetic)",
        "A bag has a few instances near its class's centre, and the rest in a shared cloud.",
        make_three_class,
        (
            _BAGS,
            _SIZE,
            Knob("positives_per_bag", "Positive instances a bag", 1, "bag_size"),
            Knob("spread", "Spread (1 is the paper's)", 0.1, 4.0, 0.1),
        ),
        "Fu, Pan, Deng and Liu 2015",
    ),
}
