"""New bags that a model has as good as seen, so that a test on them is not external."""

import numpy as np

from milviz.arrays import AnyArray, Bools
from milviz.bags import Bags
from milviz.bags.checks import is_text
from milviz.bags.grouping import names_patients
from milviz.bags.repeats import first_equal_bags
from milviz.bags.targets import Target
from milviz.bags.types import known as is_given
from milviz.bags.types import level_text


def copies_of_known(new: Bags, known: Bags) -> Bools:
    """Which have the instances of a known bag, in any order. One file may hold single precision."""
    keys = np.vstack([np.c_[each.sizes, _single(each.statistic("max"))] for each in (known, new)])
    count = len(known)
    first = first_equal_bags(keys, lambda at: _single(known[at] if at < count else new[at - count]))
    return first[count:] < count


def of_known_patients(new: Bags, known: Bags, target: Target) -> Bools:
    """Which have a known bag's group, or its value in a column that names patients."""
    found = np.zeros(len(new), dtype=bool)
    if known.groups is not None:
        return found if new.groups is None else _among(new.groups, known.groups)
    if (own := target.on(new)) is None:
        return found
    # A column may show its nature only in both files together, as when each has a bag a patient.
    labels = np.concatenate([target.labels, own.labels])
    for name in known.metadata.keys() & new.metadata.keys():
        old, fresh = known.metadata[name], new.metadata[name]
        if is_text(old) == is_text(fresh) and names_patients(name, np.r_[old, fresh], labels):
            found |= _among(fresh, old) & is_given(fresh)
    return found


def _among(values: AnyArray, others: AnyArray) -> Bools:
    names = set(map(level_text, others.tolist()))
    return np.array([level_text(each) in names for each in values.tolist()])


def _single(values: AnyArray) -> AnyArray:
    with np.errstate(over="ignore"):
        return np.asarray(np.nan_to_num(values.astype(np.float32)))
