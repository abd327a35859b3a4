"""Bags at high and at low risk by their out-of-fold scores, and whether they fare differently."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import stats

from milviz.arrays import AnyArray, Bools, Floats
from milviz.bags.targets import Survival
from milviz.bags.targets.base import sharing
from milviz.bags.targets.survival import still_at_risk
from milviz.errors import DataError
from milviz.evaluation.result import Evaluation
from milviz.runtime.tabular import Tabular


class Curve(NamedTuple):
    """Kaplan and Meier's share without an event, from each of ``times`` on, and its 95% band."""

    times: Floats
    shares: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True, eq=False)
class RiskGroups(Tabular):
    """A row for each patient: bags of one group that have one outcome count once.

    Attributes
    ----------
    ids, times, events, is_high : arrays
    log_rank : float
        The usual statistic, in SDs. Above zero, those at high risk had more events.
    p : float
        Its two-sided p. In cross-validation every patient helped to group the others, so the
        statistic's variance is doubled.
    """

    ids: AnyArray
    times: Floats
    events: Bools
    is_high: Bools
    log_rank: float
    p: float

    @property
    def sides(self) -> dict[str, Bools]:
        """Who is in each group. A method that gives all bags one score has none at high risk."""
        both = {"Low risk": ~self.is_high, "High risk": self.is_high}
        return {name: members for name, members in both.items() if members.any()}

    def curve(self, members: Bools) -> Curve:
        times, events = self.times[members], self.events[members]
        steps, place = np.unique(times, return_inverse=True)
        ended, at_risk = np.bincount(place, events), still_at_risk(place)
        shares = np.cumprod(1 - ended / at_risk)
        with np.errstate(divide="ignore", invalid="ignore"):
            # Greenwood's variance, on the scale of log(−log), which keeps the band within 0 and 1.
            error = np.sqrt(np.cumsum(ended / (at_risk * (at_risk - ended)))) / -np.log(shares)
            reach = np.exp(stats.norm.isf(0.025) * np.nan_to_num(error, nan=0, posinf=0))
        columns = shares, shares**reach, shares ** (1 / reach)
        return Curve(np.r_[0, steps], *(np.r_[1, each] for each in columns))

    def at_risk(self, members: Bools, times: Floats) -> list[int]:
        return [int((self.times[members] >= time).sum()) for time in times]

    @property
    def p_text(self) -> str:
        return "log-rank p < 0.001" if self.p < 0.001 else f"log-rank p = {self.p:.2g}"

    @property
    def sentence(self) -> str:
        counts = (
            f"{name}: {self.events[members].sum():,} events among {members.sum():,}"
            for name, members in self.sides.items()
        )
        return f"{'. '.join(counts)}; {self.p_text}."

    def _headline(self) -> str:
        return self.sentence

    def _table(self) -> dict[str, AnyArray]:
        risks = np.where(self.is_high, "high", "low")
        return {"bag": self.ids, "time": self.times, "event": self.events, "risk group": risks}


def risk_groups(result: Evaluation) -> RiskGroups:
    """Split the tested bags at the median of their out-of-fold risks.

    Risks are ranked within folds, as each fold has its own model. With ``within``, each site is
    split at its own median, and the log-rank test compares only within sites.

    Parameters
    ----------
    result : Evaluation
        Of bags with ``events``.

    Returns
    -------
    RiskGroups

    Examples
    --------
    >>> import milviz
    >>> bags = milviz.datasets.make_survival(random_state=0)
    >>> risk_groups(milviz.evaluate(bags, "summary_ridge", repeats=1)).p < 0.01
    True
    """
    if not isinstance(target := result.tested_target, Survival):
        raise DataError("Risk groups need a label that is a time, with events.")
    scores, folds = result.outcomes
    places = np.zeros(scores.shape)
    for repeat, fold in np.ndindex(len(folds), result.n_folds):
        own = folds[repeat] == fold
        places[repeat, own] = (stats.rankdata(scores[repeat, own]) - 0.5) / own.sum()
    outcomes = np.c_[result.units, target.labels, target.events]
    _, first, patient = np.unique(outcomes, axis=0, return_index=True, return_inverse=True)
    risks = (np.bincount(patient, places.mean(axis=0)) / np.bincount(patient)).round(12)
    target, is_high, excess, variance = target[first], np.zeros(len(first), dtype=bool), 0.0, 0.0
    for site in target.by_site(np.arange(len(first))):
        is_high[site] = risks[site] > np.median(risks[site])
        more, spread = _log_rank(target.labels[site], target.events[site], is_high[site])
        excess, variance = excess + more, variance + spread
    statistic = excess / np.sqrt(variance) if variance else 0.0
    p = float(2 * stats.norm.sf(abs(statistic) / np.sqrt(sharing(folds))))
    ids = result.ids[result.tested][first]
    return RiskGroups(ids, target.labels, target.events, is_high, float(statistic), p)


def _log_rank(times: Floats, events: Bools, members: Bools) -> tuple[float, float]:
    """The members' events less those expected, and its variance. Both add up over sites."""
    _, place = np.unique(times, return_inverse=True)
    at_risk, own = still_at_risk(place), still_at_risk(place, members)
    ended, share = np.bincount(place, events), own / at_risk
    variance = ended * share * (1 - share) * (at_risk - ended) / np.maximum(at_risk - 1, 1)
    return float(events[members].sum() - ended @ share), float(variance.sum())
