"""The table of synthetic data sets, with the settings that the app offers for each."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass

from milviz.bags import Bags
from milviz.datasets import synthetic
from milviz.datasets.survival import make_survival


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
_POSITIVES = Knob("positives_per_bag", "Positive instances a bag", 1, "bag_size")

GENERATORS = {
    "three_class": Generator(
        "Three classes (synthetic)",
        "A bag has a few instances near its class's centre, and the rest in a shared cloud.",
        synthetic.make_three_class,
        (
            _BAGS,
            _SIZE,
            _POSITIVES,
            Knob("spread", "Spread (1 is the paper's)", 0.1, 4.0, 0.1),
        ),
        "Fu, Pan, Deng and Liu 2015",
    ),
    "concept": Generator(
        "Concept (synthetic)",
        "Bags of noise. Those of class 1 also have an instance in one tight clump.",
        synthetic.make_concept,
        (_BAGS, _SIZE, _POSITIVES, Knob("distance", "Distance of the clump", 0.0, 8.0, 0.5)),
    ),
    "shift": Generator(
        "Distribution shift (synthetic)",
        "In class 1 some instances are moved to the right: one far, or many a little.",
        synthetic.make_shift,
        (_BAGS, _SIZE, Knob("share", "Share of informative instances", 0.05, 1.0, 0.05)),
    ),
    "outliers": Generator(
        "Outliers (synthetic)",
        "Two classes a little apart. Some bags of both have one stray instance.",
        synthetic.make_outliers,
        (
            _BAGS,
            _SIZE,
            Knob("share", "Share of bags with a stray", 0.0, 1.0, 0.05),
            Knob("distance", "How far it strays", 0.0, 15.0, 1.0),
        ),
    ),
    "spread": Generator(
        "Tight and wide (synthetic)",
        "Two classes around one centre. Class 1 spreads wider.",
        synthetic.make_spread,
        (_BAGS, _SIZE, Knob("n_features", "Features", 1, 100)),
    ),
    "sites": Generator(
        "Four hospitals (synthetic)",
        "Each site stains its slides in its own way, and sites A and B see most of the disease.",
        synthetic.make_sites,
        (
            Knob("bags_per_site", "Bags a site", 4, 150),
            _SIZE,
            Knob("imbalance", "Share of disease at sites A and B", 0.5, 1.0, 0.1),
            Knob("trace", "Trace of the disease itself", 0.0, 2.0, 0.1),
        ),
    ),
    "dose": Generator(
        "Numeric label (synthetic)",
        "The label is a number, which grows with the share of a bag's instances in one clump.",
        synthetic.make_dose,
        (
            Knob("n_bags", "Bags", 10, 600),
            _SIZE,
            Knob("noise", "Noise in the label", 0.0, 3.0, 0.1),
        ),
    ),
    "survival": Generator(
        "Time to an event (synthetic)",
        "The risk grows with age, stage and the share of one clump. Sites differ in follow-up.",
        make_survival,
        (
            Knob("n_bags", "Bags", 20, 600),
            _SIZE,
            Knob("effect", "Effect of the clump", 0.0, 6.0, 0.5),
            Knob("site_shift", "Shift between sites", 0.0, 4.0, 0.5),
            Knob("follow_up", "Longest follow-up, in months", 12, 960, 12),
        ),
    ),
}
