"""Cohorts that are awkward in the ways that real ones are, with no signal or with a planted one."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from milviz import Bags
from milviz.arrays import AnyArray, Floats, Ints

_FEATURES = 6
_CLASS_NAMES = np.array(["normal", "tumour", "cyst"])
_WITNESS_SHIFT = 4.0


@dataclass(frozen=True)
class Cohort:
    """A recipe for bags. A patient's bags share a label and a look, which tells nothing of it."""

    patients: int = 60
    shares: tuple[float, ...] = (0.5, 0.5)
    """Of each class among the patients. With none, the label is a number."""
    sizes: tuple[int, int] = (8, 20)
    """The fewest and the most instances of a bag. Sizes are even on a log scale."""
    last_class_sizes: tuple[int, int] | None = None
    bags_a_patient: tuple[int, int] = (1, 1)
    """The patient is named only by the metadata column "MRN", and not by the bags' groups."""
    copies: float = 0.0
    """The share of bags that are in the cohort twice."""
    sites: tuple[float, ...] = ()
    """The share of the patients at each site. A share of 0 is a site of one patient."""
    site_names: tuple[Any, ...] = ("Leeds", "Oslo", "Pune", "Lima", "Cork")
    site_shift: float = 0.0
    """How far each site moves every feature, in SDs of the instances."""
    site_link: float = 0.0
    """From 0 to 1, how much the site decides the label."""
    individuality: float = 0.5
    """The SD of a patient's own look. At 0, all instances come from one distribution."""
    witness_share: float = 0.25

    def draw(self, seed: int, signal: float = 0.0) -> Bags:
        """With a ``signal``, some instances of each class but the first are witnesses.

        They lie 4 × ``signal`` SDs along f1, or along f2 for a third class, and ``instance_labels``
        marks them. With a number for a label, the witnesses' share grows with it.
        """
        random = np.random.default_rng(seed)
        sites = self._sites(random)
        outcomes = self._outcomes(random, sites)
        looks = self.individuality * random.normal(size=(self.patients, _FEATURES))
        shifts = self.site_shift * random.choice([-0.5, 0.5], _FEATURES)
        looks += sites[:, None] * 2 * shifts
        counts = random.integers(*self.bags_a_patient, size=self.patients, endpoint=True)
        owners = np.repeat(np.arange(self.patients), counts)
        drawn = [self._bag(random, looks[each], outcomes[each], signal) for each in owners]
        copied = random.permutation(len(owners))[: round(self.copies * len(owners))]
        order = random.permutation(np.r_[np.arange(len(owners)), copied])
        owners = owners[order]
        metadata: dict[str, AnyArray] = {"age": random.integers(30, 90, self.patients)[owners]}
        if self.sites:
            metadata["site"] = np.array(self.site_names)[sites[owners]]
        if self.bags_a_patient != (1, 1):
            metadata["MRN"] = (100_000 + random.choice(900_000, self.patients, False))[owners]
        return Bags(
            [drawn[each][0] for each in order],
            _CLASS_NAMES[outcomes[owners]] if self.shares else outcomes[owners],
            instance_labels=np.concatenate([drawn[each][1] for each in order]) if signal else None,
            metadata=metadata,
        )

    def _sites(self, random: np.random.Generator) -> Ints:
        return random.permutation(_dealt(self.sites or (1.0,), self.patients))

    def _outcomes(self, random: np.random.Generator, sites: Ints) -> AnyArray:
        leaning = self.site_link * sites / (sites.std() or 1)
        leaning = leaning + np.sqrt(1 - self.site_link**2) * random.normal(size=self.patients)
        if not self.shares:
            return np.asarray(leaning)
        return np.asarray(_dealt(self.shares, self.patients)[leaning.argsort().argsort()])

    def _bag(
        self, random: np.random.Generator, look: Floats, outcome: Any, signal: float
    ) -> tuple[Floats, Ints]:
        is_last = bool(self.shares) and outcome == len(self.shares) - 1
        low, high = self.last_class_sizes if is_last and self.last_class_sizes else self.sizes
        size = round(np.exp(random.uniform(np.log(low), np.log(high))))
        share = self.witness_share * ((outcome > 0) if self.shares else 1 + np.tanh(outcome))
        witnesses = random.permutation(size) < np.ceil(share * size)
        instances = look + random.normal(size=(size, _FEATURES))
        instances[witnesses, int(bool(self.shares) and outcome == 2)] += _WITNESS_SHIFT * signal
        return instances, witnesses.astype(np.int64)


def _dealt(shares: tuple[float, ...], count: int) -> Ints:
    """``count`` codes in these shares, in order, and each at least once."""
    counts = np.maximum(np.round(np.array(shares) * count).astype(int), 1)
    counts[counts.argmax()] += count - counts.sum()
    return np.repeat(np.arange(len(shares)), counts)


COHORTS = {
    "40 bags": Cohort(40),
    "200 bags": Cohort(200),
    "bags of 3 to 400": Cohort(sizes=(3, 400)),
    "a class with smaller bags": Cohort(
        shares=(0.75, 0.25), sizes=(300, 400), last_class_sizes=(20, 40), individuality=0
    ),
    "a site of one bag": Cohort(90, sites=(0.34, 0.33, 0.33, 0), site_shift=1),
    "numbered sites": Cohort(
        90, sites=(0.25,) * 4, site_names=(2003, 2001, 2004, 2002), site_shift=1
    ),
    "several bags a patient": Cohort(30, bags_a_patient=(1, 6), individuality=1),
    "copies": Cohort(40, copies=0.7),
    "a rare class": Cohort(80, shares=(0.92, 0.08)),
    "three classes": Cohort(shares=(0.5, 0.3, 0.2)),
    "a number": Cohort(shares=()),
}
"""In none of these does anything but the planted signal and the bags' sizes go with the label."""
