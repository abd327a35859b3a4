"""Whether concept methods or distribution methods lead, or the gap is within the noise."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import stdtrit

from milviz.arrays import Floats
from milviz.errors import DataError
from milviz.evaluation.result import Evaluation

_RISK = 0.05


@dataclass(frozen=True)
class Verdict:
    """``gap`` is the best concept AUC less the best distribution AUC; luck explains ± ``noise``."""

    leader: Literal["concept", "distribution"] | None
    gap: float
    noise: float
    sentence: str


def concept_or_distribution(results: Iterable[Evaluation]) -> Verdict | None:
    """Set the best method of each family against each other. None unless both are present."""
    listed = list(results)
    concepts, distributions = (
        [result for result in listed if result.family == family]
        for family in ("concept", "distribution")
    )
    if not concepts or not distributions:
        return None
    concept, distribution = (
        max(family, key=lambda result: result.auc) for family in (concepts, distributions)
    )
    if concept.positive != distribution.positive or not np.array_equal(
        concept.folds, distribution.folds
    ):
        raise DataError("These results come from different folds. Get them from one compare call.")
    gap = concept.auc - distribution.auc
    pairs = len(concepts) * len(distributions)
    noise = _noise(concept.fold_aucs - distribution.fold_aucs, concept, pairs)
    best, other = (concept, distribution) if gap > 0 else (distribution, concept)
    figures = (
        f"{best.title} has AUC {100 * best.auc:.1f} ({best.family}) and {other.title} "
        f"{100 * other.auc:.1f} ({other.family}); up to {100 * noise:.1f} points could be luck."
    )
    if abs(gap) <= noise:
        opening = "The gap between concept and distribution methods is within the noise"
        return Verdict(None, gap, noise, f"{opening}: {figures}")
    sentence = f"{best.family.capitalize()} methods lead: {figures}"
    return Verdict("concept" if gap > 0 else "distribution", gap, noise, sentence)


def _noise(gaps: Floats, result: Evaluation, comparisons: int) -> float:
    """Half the 95% interval of the mean of paired gaps, one a fold.

    Folds share training bags and repeats share all bags, so the variance does not fall as 1/n:
    Nadeau and Bengio's correction adds the ratio of test to training bags. The risk is divided
    among all the pairs of methods that could have come out on top.
    """
    error = np.sqrt(gaps.var(ddof=1) * (1 / gaps.size + 1 / (result.n_folds - 1)))
    # A few bags can give the same gap in every fold by chance.
    least = 0.5 / np.sqrt(result.is_positive.sum() * (~result.is_positive).sum())
    return float(stdtrit(gaps.size - 1, 1 - _RISK / 2 / comparisons) * max(error, least))
