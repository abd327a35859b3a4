"""Whether concept methods or distribution methods lead, or the gap is within the noise."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from milviz.evaluation.result import Evaluation
from milviz.evaluation.uncertainty import gap_from_luck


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
        max(family, key=lambda result: result.score) for family in (concepts, distributions)
    )
    gap = concept.score - distribution.score
    noise = gap_from_luck(concept, distribution, len(concepts) * len(distributions))
    best, other = (concept, distribution) if gap > 0 else (distribution, concept)
    unit = " points" if best.target.scale == 100 else ""
    first, second = (best.target.text(each.score) for each in (best, other))
    # An AUC or a C-index lies between 0 and 1. R² has no floor.
    widest = 1 if best.target.chance else math.inf
    luck = f"up to {best.target.text(noise)}{unit}" if noise < widest else "any gap"
    figures = (
        f"{best.title} has {best.target.score_name} {first} ({best.family}) and {other.title} "
        f"{second} ({other.family}); {luck} could be luck."
    )
    if abs(gap) <= noise:
        opening = "The gap between concept and distribution methods is within the noise"
        return Verdict(None, gap, noise, f"{opening}: {figures}")
    sentence = f"{best.family.capitalize()} methods lead: {figures}"
    return Verdict("concept" if gap > 0 else "distribution", gap, noise, sentence)
