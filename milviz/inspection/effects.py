"""By how much patients' means differ with the label, with an interval.

Every patient counts alike, so an effect is what the plain means give. They are fitted by least
squares on the label and the site. The errors are each patient's own (HC2), which for two classes at
one site gives Welch's interval, or the paired one where each patient has a bag in both.
"""

from itertools import combinations

import numpy as np

from milviz.arrays import Floats, Ints
from milviz.inspection.patients import Patients
from milviz.inspection.shuffles import ROUNDING, SIGNIFICANCE

_GAP, _AROUND = np.array([[1.0], [-1.0]]), np.array([[0], [-1], [1]])
# A mean share that is under two standard errors may be any number of times too high.
_DOUBTFUL = 0.5**2


class Effects:
    """For each column of ``means``, two fitted values, the ``ends``, to set against each other.

    They are those of the class ``first`` and the other, or else of the two classes that differ most
    clearly, the higher first. For a numeric label they are one SD apart on the fitted line.
    """

    def __init__(self, patients: Patients, means: Floats, first: int | None) -> None:
        units, self.patients = patients.units, patients
        terms = self._classes = 1.0 * (units.codes[:, None] == np.unique(units.codes))
        if patients.numbers is not None:
            terms = 0.5 + np.outer(patients.numbers[units.first_bags], [1, -1])
            self._classes, first = np.ones((len(units), 1)), 0
        sites = units.means(1.0 * (patients.sites[:, None] == np.unique(patients.sites)))
        design, count = np.c_[terms, sites - sites.mean(axis=0)], terms.shape[1]
        inverse, values = np.linalg.pinv(design, ROUNDING), units.means(means)
        centred = values - values.mean(axis=0)
        fitted = inverse @ centred
        self.compared: Floats = values - design[:, count:] @ fitted[count:]
        unexplained = (1 - np.einsum("ij,ji->i", design, inverse)).clip(min=ROUNDING)
        self._residuals = (centred - design @ fitted) / np.sqrt(unexplained)[:, None]

        pairs = np.array(list(combinations(np.flatnonzero((terms != 0).sum(axis=0) > 1), 2)))
        # Two classes that no chain of sites connects cannot be compared.
        unknown = np.eye(len(inverse)) - inverse @ design
        is_known = np.isclose(*unknown[pairs.T, :count]).all(axis=1)
        errors = np.array([np.linalg.norm(inverse[one] - inverse[other]) for one, other in pairs])
        gaps = (fitted[pairs[:, 0]] - fitted[pairs[:, 1]]) / errors[:, None]
        best = np.where(is_known[:, None], np.abs(gaps), -1).argmax(axis=0)
        sides, gap = pairs[best].T, gaps[best, range(len(best))]
        self.sides: Ints = np.where(gap > 0 if first is None else first == 0, sides, sides[::-1])
        self.ends = np.take_along_axis(fitted, self.sides, axis=0) + values.mean(axis=0)
        self.ends[:, ~is_known[best]] = np.nan
        # What each unit adds to each end, as (end, unit, column).
        self._weights = inverse[self.sides].transpose(0, 2, 1)
        # Since the pair was chosen, the interval is made to hold for all of them.
        self._level = 1 - SIGNIFICANCE / 2 / len(pairs)

    def differences(self) -> Floats:
        """Three rows: the effect, and the ends of its interval."""
        return np.asarray(self.ends[0] - self.ends[1] + _AROUND * self._margin(_GAP))

    def log_ratios(self, counts: Floats) -> Floats:
        """The same as log2 ratios, of shares of ``counts`` instances."""
        squares = self._weights**2
        an_instance = (squares / self.patients.sizes(counts)).sum(axis=1)
        usual = np.square(self.compared).sum(axis=0) / self.compared.sum(axis=0).clip(ROUNDING)
        a_patient = np.maximum(usual * squares.sum(axis=1), an_instance)
        # A class with none of a kind is given half an instance. It may as well have lacked a whole
        # patient's worth by luck, so the interval starts from half of that.
        has_none = self.ends < an_instance / 2
        ends, cautious = (
            np.where(has_none, one / 2, self.ends) for one in (an_instance, a_patient)
        )
        own = np.square(self._weights * self._residuals).sum(axis=1) / cautious**2
        least = np.where(has_none, 2, an_instance * (1 - cautious) / cautious)
        margin = self._margin(_GAP / cautious, (least - own).clip(min=0).sum(axis=0))
        around = np.log2(cautious[0] / cautious[1]) + _AROUND[1:] * margin / np.log(2)
        interval = np.where(np.maximum(own, least) > _DOUBTFUL, -np.inf * _GAP, around)
        return np.vstack([np.log2(ends[0] / ends[1]), interval])

    def _margin(self, slopes: Floats, more_variance: Floats | float = 0.0) -> Floats:
        """Half the width of the interval for a function of the ends that has these slopes."""
        from scipy.special import stdtrit

        weights, group = (slopes[:, None] * self._weights).sum(axis=0), self.patients.units.group
        of_groups = np.zeros((group.max() + 1, weights.shape[1]))
        np.add.at(of_groups, group, weights * self._residuals)
        # Welch and Satterthwaite's degrees of freedom, counting the units that carry the weight.
        squares, tiny = np.square(weights / np.abs(weights).max(axis=0)), np.finfo(float).tiny
        sizes = np.square(self._classes.T @ squares) / (self._classes.T @ squares**2 + tiny)
        parts = self._classes.T @ (squares * self._residuals**2) + tiny
        freedom = 1 / (np.square(parts / parts.sum(axis=0)) / (sizes - 1).clip(min=1)).sum(axis=0)
        error = np.sqrt(np.square(of_groups).sum(axis=0) + more_variance)
        return np.asarray(stdtrit(freedom.clip(max=group.max()), self._level) * error)
