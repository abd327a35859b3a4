"""The label and the metadata columns, seen alike and by their types."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from milviz.arrays import AnyArray, Bools, Floats, Ints
from milviz.bags import Bags
from milviz.bags.metadata import LABEL
from milviz.bags.sites import sites_of
from milviz.bags.targets import Survival
from milviz.bags.types import ColumnType, known
from milviz.errors import DataError
from milviz.runtime.wording import listed

_BAGS_A_BATCH, _BAGS_A_PERIOD, _MOST_PERIODS = 4, 10, 8


@dataclass(frozen=True, eq=False)
class Variable:
    """A value for each bag, or for each instance, under its key in ``Bags.types``."""

    name: str
    values: AnyArray
    type: ColumnType
    is_label: bool = False
    survival: Survival | None = None
    """Of a label of times with events. ``values`` are then its martingale residuals."""

    @property
    def title(self) -> str:
        """What the values are, as a legend or an axis says it."""
        return self.name if self.survival is None else "observed risk"

    @cached_property
    def known(self) -> Bools:
        return known(self.values)

    @property
    def numeric(self) -> bool:
        """Whether the values lie on a line. A label does so if it is predicted as a number."""
        return self.type == "number" if self.is_label else self.type.is_quantity

    @cached_property
    def numbers(self) -> Floats:
        """Each value's place on that line, or in the order of the levels. A missing one is NaN."""
        return self.type.numbers(self.values)

    @cached_property
    def levels(self) -> AnyArray:
        """The distinct values, in their order."""
        return self.type.levels(self.values)

    @cached_property
    def codes(self) -> Ints:
        """Each value's place in ``levels``. Missing values come after the last."""
        return np.unique(self.numbers, return_inverse=True)[1]

    @property
    def as_tested(self) -> "Variable":
        """Dates become batches or periods, since a change of scanner or stain is a step in time."""
        if self.type != "date" or self.is_label or not self.known.any():
            return self
        days, count = np.floor(self.numbers), int(self.known.sum())
        if _BAGS_A_BATCH * len(np.unique(days[self.known])) > count:
            periods = np.clip(count // _BAGS_A_PERIOD, 2, _MOST_PERIODS)
            cuts = np.nanquantile(days, np.arange(1, periods) / periods)
            days = np.where(self.known, cuts.searchsorted(days), np.nan)
        return replace(self, values=days, type=ColumnType("category"))

    def names(self, groups: AnyArray | None) -> bool:
        """Whether this is a column of categories with a value of its own for each group."""
        if groups is None or self.is_label or self.numeric:
            return False
        codes, own = self.codes[self.known].tolist(), groups[self.known].tolist()
        return len(set(zip(codes, own, strict=True))) == len(self.levels) == len(set(own))

    def within(self, sites: Ints) -> "Variable":
        """With each event set against those expected at its own site."""
        if self.survival is None:
            return self
        return replace(self, values=replace(self.survival, sites=sites).y)

    def design(self, rows: Ints) -> Floats:
        """Some rows as a regression takes them: the quantities, or an indicator for each level.

        They are centred, and a missing value is at the centre.
        """
        given, codes = self.known[rows, None], self.codes[rows, None]
        table = self.numbers[rows, None] if self.numeric else codes == np.unique(codes)
        table = np.where(given, table, 0.0)
        return np.asarray(given * (table - table.sum(axis=0) / max(given.sum(), 1)))

    def text(self, position: int | np.integer, digits: int = 5) -> str:
        """One value, as a reader would write it."""
        if self.survival is not None:
            return self.survival[np.array([position])].label_texts()[0]
        value = self.values[position]
        if not self.known[position]:
            return "missing"
        if self.values.dtype.kind != "f":
            return str(value)
        is_whole = value % 1 == 0 or abs(value) >= 10**digits
        return f"{value:.0f}" if is_whole and abs(value) < 1e15 else f"{value:.{digits}g}"

    def number_text(self, number: float) -> str:
        """A place on the line of ``numbers``, as a reader would write it."""
        return str(np.datetime64(int(number // 1), "D")) if self.type == "date" else f"{number:.4g}"


def bag_columns(bags: Bags) -> dict[str, Variable]:
    """The label, if there is one, and then each metadata column."""
    variables = _variables(bags)
    return {each.name: each for each in variables[: len(variables) - len(bags.instance_metadata)]}


def metadata_columns(bags: Bags) -> dict[str, Variable]:
    """The bags' metadata, by its keys in ``bags.metadata``."""
    variables = (each for each in bag_columns(bags).values() if not each.is_label)
    return dict(zip(bags.metadata, variables, strict=True))


def instance_columns(bags: Bags) -> dict[str, Variable]:
    """Each column of the instances' metadata, under a name that no column of the bags has."""
    return {each.name: each for each in _variables(bags)[len(bag_columns(bags)) :]}


def find_column(bags: Bags, name: str | None = None) -> Variable | None:
    """A column of the bags by its name. Without a name it is the label, if there is one."""
    columns = bag_columns(bags)
    if name is None:
        return None if bags.labels is None else columns[LABEL]
    if name not in columns:
        raise DataError(f"These bags have no column {name}. They have {listed(columns) or 'none'}.")
    return columns[name]


def site_codes(bags: Bags, within: str | None) -> Ints:
    """A number for each bag's site, from 0. Without ``within``, all bags are of one."""
    sites = np.zeros(len(bags)) if within is None else sites_of(bags, within)
    return np.unique(sites, return_inverse=True)[1]


def less_site_means(table: Floats, sites: Ints, weights: AnyArray | None = None) -> Floats:
    """A table with a row for each bag, of which each site's rows then have a mean of zero."""
    centred = table.astype(np.float64)
    for site in np.unique(sites):
        own = sites == site
        centred[own] -= np.average(table[own], 0, None if weights is None else weights[own])
    return centred


def _variables(bags: Bags) -> list[Variable]:
    variables = [
        Variable(name, values, bags.types[name], name == LABEL and bags.labels is not None)
        for name, values in bags.columns.items()
    ]
    if bags.events is not None:
        survival = Survival(variables[0].values, bags.events)
        variables[0] = replace(variables[0], values=survival.y, survival=survival)
    return variables
