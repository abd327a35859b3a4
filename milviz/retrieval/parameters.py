"""Checks of the encoder's parameters."""

from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np

from milviz.errors import DataError
from milviz.retrieval.objective import COSTS
from milviz.retrieval.recipes import RECIPES
from milviz.retrieval.starts import STARTS


def check_parameters(given: Mapping[str, Any]) -> None:
    """Starting positions apart, which can be checked only against the bags."""
    for name, table in (("recipe", RECIPES), ("cost", COSTS), ("init", STARTS)):
        value = given[name]
        if (name != "init" or isinstance(value, str)) and value not in list(table):
            raise DataError(f"{name} is {value!r}, but must be one of: {', '.join(table)}.")
    for name, least in (("n_prototypes", 1), ("pairs_per_bag", 1), ("max_iter", 0)):
        value = given[name]
        left_open = name == "max_iter" and value is None
        if not left_open and not (isinstance(value, Integral) and int(value) >= least):
            raise DataError(f"{name} is {value!r}, but must be a whole number from {least}.")
    gamma, targets = given["gamma"], given["targets"]
    if gamma is not None and not (isinstance(gamma, Real) and 0 < float(gamma) <= 1e12):
        raise DataError(f"gamma is {gamma!r}, but must be above 0 and at most 1e12.")
    if targets is not None and not (
        np.shape(targets) == (2,) and 0 <= targets[0] < targets[1] <= 1
    ):
        raise DataError(f"targets is {targets!r}, but must be two rising numbers from 0 to 1.")


def seeded(random_state: int | None) -> np.random.Generator:
    if random_state is None or (isinstance(random_state, Integral) and random_state >= 0):
        return np.random.default_rng(random_state)
    raise DataError(f"The seed is {random_state}, but must be a whole number from 0, or None.")
