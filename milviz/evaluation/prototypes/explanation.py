"""The real instances behind prototypes, and behind a result's closeness to its query."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from milviz.arrays import Floats, Ints
from milviz.bags.indexes import position_of
from milviz.dissimilarity.points import NearestInstances
from milviz.evaluation.prototypes.study import Study
from milviz.runtime.tabular import Tabular


@dataclass(frozen=True)
class Match(Tabular):
    """Why two bags are close. Arrays have an entry a prototype, the largest contribution first.

    ``contributions`` are the products of the two bags' features, and add up to their correlation.
    The rows, of ``bags.instances``, are each bag's instance nearest to the prototype.
    """

    query: int
    result: int
    prototypes: Ints
    contributions: Floats
    query_rows: Ints
    result_rows: Ints

    def _headline(self) -> str:
        return f"What each prototype adds to a correlation of {self.contributions.sum():.3f}"

    def _table(self) -> dict[str, Any]:
        return {
            "prototype": self.prototypes + 1,
            "contribution": self.contributions,
            "query_row": self.query_rows,
            "result_row": self.result_rows,
        }


def explain_match(study: Study, query: int | str, result: int | str) -> Match:
    """Why two bags are close after optimisation: what each prototype adds.

    Parameters
    ----------
    study : Study
        From ``study_prototypes``.
    query, result : int or str
        Positions or ids in ``study.bags``.

    Returns
    -------
    Match

    Examples
    --------
    >>> import milviz
    >>> bags = milviz.make_three_class(bags_per_class=10, random_state=0)
    >>> from milviz.evaluation.prototypes import explain_match, study_prototypes
    >>> study = study_prototypes(bags, milviz.PrototypeEncoder(3, random_state=0))
    >>> print(explain_match(study, 0, 0).contributions.sum().round(6))
    1.0
    """
    query, result = position_of(study.bags.ids, query), position_of(study.bags.ids, result)
    contributions = study.after[query] * study.after[result]
    order = np.argsort(-contributions, kind="stable")
    _, rows = _nearest(study, np.array([query, result]))
    return Match(query, result, order, contributions[order], rows[0, order], rows[1, order])


def nearest_real_instances(study: Study) -> tuple[Ints, Floats]:
    """The training instance nearest to each prototype.

    Parameters
    ----------
    study : Study
        From ``study_prototypes``.

    Returns
    -------
    rows : array of shape (prototypes,)
        Rows of ``study.bags.instances``.
    distances : array of shape (prototypes,)
        In standard deviations.

    Examples
    --------
    >>> import milviz
    >>> bags = milviz.make_three_class(bags_per_class=10, random_state=0)
    >>> from milviz.evaluation.prototypes import nearest_real_instances, study_prototypes
    >>> study = study_prototypes(bags, milviz.PrototypeEncoder(3, random_state=0))
    >>> rows, distances = nearest_real_instances(study)
    >>> bags.instances[rows].shape
    (3, 2)
    """
    squares, rows = _nearest(study, study.trained)
    nearest = squares.argmin(axis=0), np.arange(squares.shape[1])
    return rows[nearest], np.sqrt(squares[nearest].clip(min=0))


def _nearest(study: Study, positions: Ints) -> tuple[Floats, Ints]:
    """Squared distances and rows of ``study.bags.instances``, for the bags at ``positions``."""
    scaling = study.encoder.scaling_
    chosen = scaling.apply(study.bags.view(positions))
    squares, rows = NearestInstances(chosen)(scaling.to_standard(study.encoder.prototypes_))
    return squares, rows + (study.bags.offsets[positions] - chosen.offsets[:-1])[:, None]
