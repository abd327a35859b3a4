"""Which bags are held out as queries. Classes are spread evenly, and groups stay whole."""

import numpy as np

from milviz.arrays import Ints
from milviz.bags import Bags
from milviz.classifiers.splits import Split, left_out_together, splits_of
from milviz.errors import DataError

PROTOCOLS = {"halves": "Two halves", "folds": "10 folds"}
_FOLDS = 10
_FEWEST_BAGS_FOR_HALVES = 500


def choose_protocol(bags: Bags, protocol: str) -> str:
    """For "auto", the paper's habit: halves of a large set (COREL), folds of a small one (MUSK)."""
    if protocol == "auto":
        return "halves" if len(bags) >= _FEWEST_BAGS_FOR_HALVES else "folds"
    if protocol not in PROTOCOLS:
        raise DataError(f"protocol is {protocol!r}, but must be auto, {' or '.join(PROTOCOLS)}.")
    return protocol


def query_splits(bags: Bags, protocol: str, random: np.random.Generator) -> list[Split]:
    """The database and the queries of each round of one repeat."""
    if protocol == "halves":
        return [hold_out(bags, 2, random)]
    if (count := len(np.unique(left_out_together(len(bags), bags.groups)))) < _FOLDS:
        unit = "bags" if bags.groups is None else "groups"
        raise DataError(
            f"There are fewer {unit} than folds: {count} for {_FOLDS}. Split them in halves."
        )
    return splits_of(_deal(bags, _FOLDS, random))


def hold_out(bags: Bags, one_in: int, random: np.random.Generator) -> Split:
    """A database, and about one bag in ``one_in`` as queries. Labels are not needed."""
    parts = _deal(bags, one_in, random)
    if not parts.any():
        unit = "bag" if bags.groups is None else "group"
        raise DataError(f"There is only one {unit}, so none can be held out as a query.")
    return splits_of(parts)[-1]


def _deal(bags: Bags, parts: int, random: np.random.Generator) -> Ints:
    """Deal shuffled groups out in turn, class by class. A class may be smaller than ``parts``."""
    units = left_out_together(len(bags), bags.groups)
    _, first_bags = np.unique(units, return_index=True)
    order = random.permutation(len(first_bags))
    if bags.labels is not None:
        order = order[np.argsort(bags.labels[first_bags[order]], kind="stable")]
    return (np.argsort(order) % parts)[units]
