"""Permutation tests in which the unit is the patient, and not the bag."""

from collections.abc import Iterator

import numpy as np

from milviz.arrays import AnyArray, Floats, Ints

SIGNIFICANCE = 0.05
ROUNDING = 1e-9
_BATCH = 50
# After this many shuffles have done as well as the column, p is known well enough to stop
# (Besag and Clifford 1991, Biometrika 78).
_ENOUGH_RIVALS = 100


class Units:
    """The pieces of evidence on a column, given its ``codes`` and the bags' ``groups``.

    A group whose bags hold one value is one unit. In a group that holds several, each bag is one.
    With ``sites``, shuffles stay within them. A group is at the site of its first bag.
    """

    def __init__(self, codes: Ints, groups: AnyArray | None, sites: Ints | None = None) -> None:
        places = np.arange(len(codes))
        _, firsts, group = np.unique(
            places if groups is None else groups, return_index=True, return_inverse=True
        )
        is_mixed = np.bincount(group, codes != codes[firsts][group]) > 0
        units = np.where(is_mixed[group], len(firsts) + places, group)
        _, self.first_bags, self.bag_counts = np.unique(
            units, return_index=True, return_counts=True
        )
        self.codes = np.unique(codes, return_inverse=True)[1][self.first_bags]
        self._order, self.group = units.argsort(kind="stable"), group[self.first_bags]
        self._site = 0 * firsts if sites is None else sites[firsts]

    def __len__(self) -> int:
        return len(self.codes)

    def means(self, rows: AnyArray) -> Floats:
        """From a row for each bag, a row for each unit."""
        sums = np.add.reduceat(rows[self._order], self.bag_counts.cumsum() - self.bag_counts)
        return np.asarray((sums.T / self.bag_counts).T)

    def obstacle(self, is_quantity: bool) -> str:
        """Why no shuffle can test the column, or else no text."""
        levels, bags = len(np.unique(self.codes)), self.bag_counts.sum()
        if levels < 2:
            return "no variation"
        if len(self) < 3:
            return "too few values"
        # Such a column is a name: it fits anything, and no shuffle changes who shares a level.
        if not is_quantity and 2 * levels > len(self):
            return f"too few {'bags' if 2 * levels > bags else 'groups'} for each value"
        return ""

    def shuffles(self, count: int, random: np.random.Generator) -> Iterator[Ints]:
        """Batches of rows that give, for each unit, the unit whose value it takes.

        A group trades its values with a group of as many units, and they are shuffled inside it.
        """
        group, sizes = self.group, np.bincount(self.group)
        starts, in_groups = sizes.cumsum() - sizes, group.argsort(kind="stable")
        peers = sizes + (sizes.max() + 1) * self._site
        by_peers = peers.argsort(kind="stable").argsort()
        for done in range(0, count, _BATCH):
            rows = min(_BATCH, count - done)
            # A random fraction on top of a whole number sorts equal ones in a random order.
            donors = (peers + random.random((rows, len(sizes)))).argsort()[:, by_peers]
            places = (group + random.random((rows, len(group)))).argsort().argsort() - starts[group]
            yield in_groups[starts[donors[:, group]] + places]

    def signs(self, count: int, random: np.random.Generator) -> Iterator[Floats]:
        """Batches of rows with 1 or −1 for each unit, and the same for the units of a group."""
        for done in range(0, count, _BATCH):
            shape = min(_BATCH, count - done), self.group.max() + 1
            yield random.choice([-1.0, 1.0], shape)[:, self.group]


def p_values(observed: Floats, shuffled: Iterator[Floats]) -> Floats:
    """How often batches of ``shuffled`` statistics reach each of the ``observed`` ones."""
    rivals, tried = np.zeros(len(observed)), 0
    for batch in shuffled:
        rivals += np.greater_equal.outer(batch, observed - ROUNDING).sum(axis=0)
        tried += len(batch)
        if rivals.min() >= _ENOUGH_RIVALS:
            break
    return (1 + rivals) / (1 + tried)
