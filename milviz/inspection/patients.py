"""Who is compared with whom: the bags' labels, patients and sites."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from milviz.arrays import AnyArray, Bools, Floats, Ints
from milviz.bags import Bags
from milviz.bags.grouping import grouping
from milviz.inspection.columns import find_column, less_site_means, site_codes
from milviz.inspection.shuffles import Units


@dataclass(frozen=True)
class Patients:
    """Every field has a value for each bag. ``numbers`` are a numeric label in its SDs."""

    codes: Ints
    groups: AnyArray
    sites: Ints
    numbers: Floats | None = None

    @classmethod
    def of(cls, bags: Bags, within: str | None) -> "Patients":
        sites, groups = site_codes(bags, within), grouping(bags).groups
        groups = np.arange(len(bags)) if groups is None else groups
        if (label := find_column(bags)) is None:
            return cls(0 * sites, groups, sites)
        label = label.within(sites)
        if not label.numeric:
            return cls(label.codes, groups, sites)
        each = label.numbers[Units(label.codes, groups).first_bags]
        return cls(label.codes, groups, sites, (label.numbers - each.mean()) / (each.std() or 1))

    def __getitem__(self, bags: Ints) -> "Patients":
        numbers = None if self.numbers is None else self.numbers[bags]
        return Patients(self.codes[bags], self.groups[bags], self.sites[bags], numbers)

    @cached_property
    def units(self) -> Units:
        return Units(self.codes, self.groups, self.sites)

    @property
    def outcomes(self) -> AnyArray:
        """What is shuffled: each unit's class, or its number less that of its site."""
        if self.numbers is None:
            return self.units.codes
        return less_site_means(self.numbers, self.sites)[self.units.first_bags]

    @cached_property
    def strata(self) -> Ints:
        """Each unit's site. A patient with bags in several classes is a site of their own."""
        group = self.units.group
        is_paired = (np.bincount(group)[group] > 1) & (self.numbers is None)
        return np.where(is_paired, -1 - group, self.sites[self.units.first_bags])

    def sizes(self, counts: Floats) -> Floats:
        """For each unit, how many instances in one bag would give a mean as sure as its own."""
        return np.asarray(self.units.bag_counts[:, None] / self.units.means(1 / counts))

    def comparable(self, present: Bools) -> Ints:
        """The bags that are ``present``, but for sites with one label, unless all are such."""
        pairs = np.unique(np.c_[self.sites, self.codes][present], axis=0)
        is_varied = np.bincount(pairs[:, 0], minlength=self.sites.max() + 1) > 1
        return np.flatnonzero(present & (is_varied[self.sites] | ~is_varied.any()))

    @property
    def obstacle(self) -> str:
        """What the label has that allows no test, or else no text."""
        if reason := self.units.obstacle(self.numbers is not None):
            return reason
        if len(np.unique(np.c_[self.sites, self.codes], axis=0)) == len(np.unique(self.sites)):
            return "no variation within sites"
        is_thin = self.numbers is None and (np.bincount(self.units.codes) > 1).sum() < 2
        return "only one class with two patients or more" * int(is_thin)
