"""Which bags are not independent: those of one patient, and copies of one another.

Every fold, shuffle and resample keeps such bags together, or a method is paid for recognising
them. So the groups go by structure, whatever a column is called.
"""

import re
from dataclasses import dataclass

import numpy as np

from milviz.arrays import AnyArray, Floats, Ints
from milviz.bags import Bags
from milviz.bags.checks import is_text
from milviz.bags.guessing import guessed_type
from milviz.bags.repeats import first_equal_bags
from milviz.bags.types import known
from milviz.runtime.wording import counted, shortened

_ID_NAME = re.compile(
    r"(^|[^a-z])(id|no|nr|number|code|mrn)$|[a-z](ID|Id)$|patient|subject|donor|animal|mouse"
)
# With fewer values, a column that fixes the label may as well be a grade or a subtype.
_FEWEST_IDS, _SURELY_IDS = 7, 12
# The share of the label's variance that a column must fix. A mere quantity can fix much of it.
_FIXED_BY_NAMES, _FIXED_BY_NUMBERS = 0.5, 0.9
_SHUFFLES = 499
# Equal bags that are more than this share of all are a common value, as coarse features give.
_MOST_COPIES = 0.2


@dataclass(frozen=True, eq=False)
class Grouping:
    """Each bag's group, or None if all are independent, and what was found beyond the bags' own."""

    groups: AnyArray | None
    column: str | None = None
    copies: int = 0

    @property
    def notes(self) -> tuple[str, ...]:
        """A sentence for each finding."""
        notes = []
        if self.column is not None:
            notes.append(
                f"Bags with the same {shortened(self.column)} go together in their label, as a "
                "patient's do, so they count as one group."
            )
        if self.copies:
            notes.append(
                "A copy counts as one group with its original, which goes for "
                f"{counted(self.copies, 'bag')}."
            )
        return tuple(notes)


def grouping(bags: Bags, labels: AnyArray | None = None) -> Grouping:
    """The bags' own groups, or else those of a column that names patients; and copies joined.

    To say that all bags are independent whatever their metadata, give each its own group:
    ``bags.replace(groups=bags.ids)``.
    """
    groups, column = bags.groups, None
    if groups is None and (column := patient_column(bags, labels)) is not None:
        groups = _named_groups(bags.metadata[column], bags.ids)
    originals = original_bags(bags)
    before = np.arange(len(bags)) if groups is None else _first_with_value(groups)
    after = _joined(before, originals)
    if np.array_equal(before, after):
        return Grouping(groups, column)
    names = _distinct(bags.ids) if groups is None else groups
    return Grouping(names[after], column, int((before != before[originals]).sum()))


def grouped(bags: Bags, labels: AnyArray | None = None) -> Bags:
    """The bags with the groups of ``grouping``, and a note of any that were found."""
    found = grouping(bags, labels)
    if not found.notes:
        return bags
    return bags.replace(groups=found.groups, notes=(*bags.notes, *found.notes))


def patient_column(bags: Bags, labels: AnyArray | None = None) -> str | None:
    """The metadata column that is like an id, and whose bags share their label. Else None.

    Of several it is the widest, such as the patient and not the slide.
    """
    labels = bags.labels if labels is None else labels
    if labels is None or (labels == labels[0]).all():
        return None
    found = []
    for name, values in bags.metadata.items():
        if bags.types.get(name) != "ordered" and names_patients(name, values, labels):
            count = len(np.unique(_first_with_value(values)))
            # A patient's age fixes the label too, and is a little wider where two have one age.
            is_code = _is_named_as_id(name) or is_text(values) or np.nanmin(values) > 999
            is_doubtful = count < _SURELY_IDS and not _is_named_as_id(name)
            found.append((is_doubtful, count * (1 if is_code else 2), name))
    return min(found)[2] if found else None


def names_patients(name: str, values: AnyArray, labels: AnyArray) -> bool:
    """Whether a column, with a value for each bag, has many values that each fix the label.

    It needs seven values, or three if it is named as an id, and half as many again as the classes.
    It must explain half of the label's variance, or 90% if it holds plain numbers. Unless it is
    named as an id, it must also beat 499 shuffles of the labels.
    """
    units, is_named = _first_with_value(values), _is_named_as_id(name)
    count = len(np.unique(units[known(values)]))
    is_number = guessed_type("label", labels, True) == "number"
    classes = None if is_number else np.unique(labels, return_inverse=True)[1]
    # With about one value for each class, it is the label in other words.
    least = max(3 if is_named else _FEWEST_IDS, 0 if classes is None else 1.5 * (classes.max() + 1))
    if count < least or len(np.unique(units)) == len(units):
        return False
    outcome = labels.astype(float) if classes is None else classes
    if classes is None and not is_named and _is_rescaled(values, labels):
        return False
    fixed = _fixed_share(units, outcome)
    if fixed < (_FIXED_BY_NAMES if is_named or is_text(values) else _FIXED_BY_NUMBERS):
        return False
    if is_named:
        return True
    # A few equal ages may agree in their label by luck.
    random = np.random.RandomState(0)
    return all(_fixed_share(units, random.permutation(outcome)) < fixed for _ in range(_SHUFFLES))


def original_bags(bags: Bags) -> Ints:
    """For each bag, the position of the first that has the same instances, in any order.

    Equal bags that make up over a fifth of the data count as a common value, and not as copies.
    """
    first = first_equal_bags(np.c_[bags.sizes, bags.statistic("max")], bags.__getitem__)
    is_common = np.bincount(first)[first] > max(2, _MOST_COPIES * len(bags))
    return np.where(is_common, np.arange(len(bags)), first)


def _is_named_as_id(name: str) -> bool:
    return bool(_ID_NAME.search(name) or _ID_NAME.search(name.lower()))


def _is_rescaled(values: AnyArray, numbers: Floats) -> bool:
    """Whether a column is these numbers in other units, as the year of birth is the age."""
    if is_text(values):
        return False
    steps = np.diff(numbers[known(values)][np.argsort(values[known(values)])])
    return bool((steps >= 0).all() or (steps <= 0).all())


def _fixed_share(units: Ints, outcome: Floats | Ints) -> float:
    """1 less the outcome's variance within units over that among all. Whole numbers are classes."""
    sizes = np.bincount(units)
    sizes, units = sizes[sizes > 0], np.unique(units, return_inverse=True)[1]
    if outcome.dtype.kind == "f":
        centred = outcome - outcome.mean()
        within = np.square(centred - (np.bincount(units, centred) / sizes)[units]).sum()
        total = np.square(centred).sum()
    else:
        width = outcome.max() + 1
        cells, counts = np.unique(units * width + outcome, return_counts=True)
        within = len(units) - (counts**2 / sizes[cells // width]).sum()
        total = len(units) - np.square(np.bincount(outcome)).sum() / len(units)
    return round(float(1 - (within / (len(units) - len(sizes))) / (total / (len(units) - 1))), 9)


def _first_with_value(values: AnyArray) -> Ints:
    """The position of the first bag with each bag's value. A bag with none stands alone."""
    _, first, codes = np.unique(values, return_index=True, return_inverse=True)
    return np.where(known(values), first[codes], np.arange(len(values)))


def _named_groups(values: AnyArray, ids: AnyArray) -> AnyArray:
    if (given := known(values)).all():
        return values
    return np.where(given, values.astype(str), np.char.add("bag ", _distinct(ids)))


def _distinct(ids: AnyArray) -> AnyArray:
    return ids if len(np.unique(ids)) == len(ids) else np.arange(len(ids)).astype(str)


def _joined(one: Ints, other: Ints) -> Ints:
    """The first bag of each set that two groupings, given by their first bags, tie together."""
    first = one
    while True:
        before = first
        for links in (other, one):
            lowest = first.copy()
            np.minimum.at(lowest, links, first)
            first = lowest[links]
        if np.array_equal(first, before):
            return first
