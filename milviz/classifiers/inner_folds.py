"""Keeps groups whole in the inner folds of scikit-learn's searches, calibrators and stacks."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.base import BaseEstimator
from sklearn.ensemble import StackingClassifier, StackingRegressor
from sklearn.model_selection import BaseCrossValidator, PredefinedSplit, StratifiedShuffleSplit
from sklearn.utils.metadata_routing import get_routing_for_object

from milviz.arrays import AnyArray
from milviz.bags import Bags
from milviz.bags.splits import Split, inner_splits
from milviz.errors import DataError

_USUAL_FOLDS = 5
_UNTOLD = (
    "scikit-learn does not pass the groups to the innermost folds of this estimator, so its tuning "
    "may suffer. The test bags are still of other groups."
)


def fit_with_groups(estimator: BaseEstimator, bags: Bags, y: AnyArray) -> Any:
    """Fit it, with every ``cv`` in it made to split groups. Splits that are listed stay."""
    if bags.groups is None:
        return estimator.fit(bags, y)
    splitters = {
        name: GroupedSplits(cv, bags.groups)
        for name, cv in estimator.get_params().items()
        if name.rpartition("__")[2] == "cv" and _draws_splits(cv)
    }
    estimator.set_params(**splitters)
    # Folds within folds are of some of the bags, whose groups scikit-learn has to pass down.
    # A stack cannot do that.
    owners = [name.removesuffix("cv") for name in splitters]
    is_nested = any(a != b and a.startswith(b) for a in owners for b in owners)
    parts = [estimator, *estimator.get_params().values()]
    if not is_nested or any(isinstance(e, StackingClassifier | StackingRegressor) for e in parts):
        return estimator.fit(_Sliceable(bags), y)
    with config_context(enable_metadata_routing=True):
        is_routed = get_routing_for_object(estimator).consumes("fit", ["groups"])
        return estimator.fit(_Sliceable(bags), y, **({"groups": bags.groups} if is_routed else {}))


def _draws_splits(cv: Any) -> bool:
    is_splitter = hasattr(cv, "get_n_splits") and not isinstance(cv, PredefinedSplit)
    return cv is None or isinstance(cv, int | np.integer | float) or is_splitter


class GroupedSplits(BaseCrossValidator):
    """The splits that ``cv`` asks for, drawn over groups in place of bags."""

    __metadata_request__split = {"groups": True}  # noqa: RUF012

    def __init__(self, cv: Any, groups: AnyArray) -> None:
        self.cv = cv
        self.groups = groups

    def __repr__(self) -> str:
        return f"GroupedSplits({self.cv!r})"

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        if y is None:
            return (
                self.cv.get_n_splits()
                if hasattr(self.cv, "split")
                else int(self.cv or _USUAL_FOLDS)
            )
        return len(list(self.split(X, y, groups)))

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Split]:
        y, cv = np.asarray(y), self.cv
        groups = next(e for e in (groups, getattr(X, "groups", None), self.groups) if e is not None)
        if len(groups) != len(y):
            warnings.warn(_UNTOLD, stacklevel=1)
            groups = np.arange(len(y))
        if isinstance(cv, float):
            cv = StratifiedShuffleSplit(1, test_size=cv, random_state=0)
        if not hasattr(cv, "split"):
            if not (splits := inner_splits(y, groups, cv or _USUAL_FOLDS)):
                raise DataError("Its inner folds need at least two groups of every class.")
            yield from splits
            return
        _, firsts, group_of_bag = np.unique(groups, return_index=True, return_inverse=True)
        if get_routing_for_object(cv).consumes("split", ["groups"]):
            yield from cv.split(X, y, groups)
            return
        for train, test in cv.split(firsts[:, None], y[firsts]):
            yield (
                np.flatnonzero(np.isin(group_of_bag, train)),
                np.flatnonzero(np.isin(group_of_bag, test)),
            )


class _Sliceable(Bags):
    """Bags that scikit-learn cuts as it does an array. Others become a list, without groups."""

    def __init__(self, bags: Bags) -> None:
        vars(self).update(vars(bags), shape=(len(bags),))

    def __getitem__(self, key: Any) -> Any:
        chosen = super().__getitem__(key[0] if isinstance(key, tuple) else key)
        return _Sliceable(chosen) if isinstance(chosen, Bags) else chosen

    def __reduce__(self) -> tuple[Any, ...]:
        return _Sliceable, (self.replace(),)
