"""Which of some numbers that each patient has, such as shares or means, go with the label."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from milviz.arrays import AnyArray, Floats, Ints
from milviz.bags import Bags
from milviz.bags.labels import positive_class
from milviz.inspection.columns import Variable, find_column
from milviz.inspection.effects import Effects
from milviz.inspection.patients import Patients
from milviz.inspection.shuffles import SIGNIFICANCE, p_values
from milviz.inspection.standard_scores import scorer
from milviz.runtime.parallel import Progress, reporting
from milviz.runtime.tabular import Tabular
from milviz.runtime.wording import shortened

_COLUMNS_AT_ONCE = 500


@dataclass(frozen=True)
class Differences(Tabular):
    """Some numbers, each of which is set against the label. Arrays have an entry for each.

    Attributes
    ----------
    compared : array of shape (n_bags, n_numbers)
        Each patient's value, in the row of their first bag, and NaN elsewhere. With ``within``,
        what the site adds is taken off, and a site with one label is left out.
    effect, low, high : arrays
        The effect and its 95% interval, which is for this number alone. It is of the positive class
        against the other; between the two of several classes that differ most clearly, with an
        interval that allows for that choice; or of one SD more of a numeric label. It is NaN if too
        few patients have the number.
    sides : array of shape (2, n_numbers)
        Those two classes, as places in ``classes``.
    statistic, p : arrays
        The squared standard score, and how often *any* number has as high a one with shuffled
        labels. So p is corrected for how many there are (Westfall and Young 1993).
    untested : str
        Why no test was possible, if none was. Every ``p`` is then 1.
    """

    compared: Floats
    effect: Floats
    low: Floats
    high: Floats
    sides: Ints
    statistic: Floats
    p: Floats
    label: Variable | None
    within: str | None
    untested: str

    def __len__(self) -> int:
        return len(self.p)

    @property
    def ranked(self) -> Ints:
        """All positions, those that differ most clearly first."""
        return np.lexsort((-self.statistic, self.p))

    @property
    def differing(self) -> Ints:
        """The positions with p below 0.05, those that differ most clearly first."""
        return self.ranked[self.p[self.ranked] < SIGNIFICANCE]

    @property
    def classes(self) -> list[str]:
        """The classes' names. A numeric label has none."""
        label = self.label
        return [] if label is None or label.numeric else list(map(str, label.levels))

    @property
    def means(self) -> Floats:
        """The patients' mean, with a row for each class, or one row if there are none."""
        table = np.ma.masked_invalid(self.compared)
        codes = self.label.codes if self.label and self.classes else np.zeros(len(table))
        return np.array([table[codes == at].mean(axis=0).filled(np.nan) for at in np.unique(codes)])

    def contrast(self, position: int) -> str:
        """What an effect compares, such as "tumour against normal"."""
        if self.label is None or np.isnan(self.effect[position]):
            return ""
        if self.label.numeric:
            return f"one SD more of the {self.label.title}"
        return " against ".join(self.classes[side] for side in self.sides[:, position])

    def _finding(self, things: str) -> str:
        """What the test of so many ``things`` found, as plain text."""
        if self.untested or self.label is None:
            return f"No test is made of the {things}, as {self.untested}."
        found, is_number = len(self.differing), self.label.numeric
        verb = ("change" if is_number else "differ") + "s" * (found < 2)
        where = f"with the {self.label.title}" if is_number else "between the classes"
        where += "" if self.within is None else f" within each {shortened(self.within)}"
        luck = "" if found else " more than luck allows"
        return f"{found or 'None'} of the {things} {verb} {where}{luck}."

    def _columns(self, value: str, effect: str) -> dict[str, AnyArray]:
        """The part of a table that is about the test, with these names for a mean and an effect."""
        titles = [f"{value} in {name}" for name in self.classes] or [value]
        return {
            "p": self.p,
            **{effect: self.effect, "low": self.low, "high": self.high},
            "comparing": np.array([self.contrast(at) for at in range(len(self))]),
            **dict(zip(titles, self.means, strict=True)),
            "patients": np.isfinite(self.compared).sum(axis=0),
        }

    def ranked_table(self) -> dict[str, AnyArray]:
        """The columns of ``to_frame()``, with the rows that differ most clearly first."""
        ranked = self.ranked
        return {name: values[ranked] for name, values in self._table().items()}

    _glance = ranked_table


def compare_patients(
    bags: Bags,
    means: Floats,
    counts: AnyArray,
    variances: Floats | None,
    within: str | None,
    permutations: int,
    seed: int,
    progress: Progress | None = None,
    overlap: int = 1,
) -> Differences:
    """Test each column of the bags' ``means``, each of which is over ``counts`` instances.

    ``variances`` are those of single instances within a bag, and None says that the means are
    shares. Labels are shuffled only among the patients who have a column, since which patients
    those are may itself go with the label. ``overlap`` instances count as one.
    """
    everyone, label, width = Patients.of(bags, within), find_column(bags), means.shape[1]
    compared, bounded = np.full(means.shape, np.nan), np.full((3, width), np.nan)
    sides, statistic, best = np.zeros((2, width), int), np.zeros(width), np.zeros(permutations)
    first = None
    if label is not None and len(label.levels) == 2:
        first = label.levels.tolist().index(positive_class(np.asarray(bags.labels)))
    reasons = []
    for number, columns in reporting(_blocks(counts), progress):
        rows = everyone.comparable(counts[:, columns[0]] > 0)
        patients, cells = everyone[rows], np.ix_(rows, columns)
        values, sizes, units = means[cells], counts[cells].astype(np.float64), patients.units
        places = np.ix_(rows[units.first_bags], columns)
        reasons.append(patients.obstacle)
        if reasons[-1]:
            compared[places] = units.means(values)
            continue
        found = Effects(patients, values, first)
        compared[places], sides[:, columns] = found.compared, np.unique(patients.codes)[found.sides]
        bounded[:, columns] = found.log_ratios(sizes) if variances is None else found.differences()
        usual = np.average(values, axis=0, weights=sizes)
        noise = usual * (1 - usual) if variances is None else variances[columns]
        scores, outcomes = scorer(patients, values, sizes, overlap * noise), patients.outcomes
        statistic[columns] = scores(outcomes[None])[0]
        shuffles = units.shuffles(permutations, np.random.default_rng([seed, number]))
        best = np.maximum(best, np.hstack([scores(outcomes[at]).max(axis=1) for at in shuffles]))
    untested = f"the label has {everyone.obstacle or 'too few patients'}" * all(reasons)
    untested = "the bags have no labels" if label is None else untested
    p = p_values(statistic, iter([best]))
    effect, low, high = bounded
    return Differences(compared, effect, low, high, sides, statistic, p, label, within, untested)


def _blocks(counts: AnyArray) -> list[tuple[int, Ints]]:
    """The columns that the same bags have, a few at a time, and a number for that set of bags."""
    alike = defaultdict(list)
    for column, present in enumerate(counts.T > 0):
        if present.any():
            alike[present.tobytes()].append(column)
    return [
        (number, np.array(columns[start : start + _COLUMNS_AT_ONCE]))
        for number, columns in enumerate(alike.values())
        for start in range(0, len(columns), _COLUMNS_AT_ONCE)
    ]
