"""Kinds and associations within sites, and the inspection of censored times."""

from dataclasses import replace

import milviz
from benchmarks.simulation.claims import Claim
from benchmarks.simulation.cohorts import Cohort
from benchmarks.simulation.statistics.answers import _FOUR, _LINKED, _TIMED, _with_times
from milviz import Bags
from milviz.bags.metadata import LABEL
from milviz.inspection.confounding import confounders

_SHUFFLES = 199
_SITES = {
    **_LINKED,
    "the same, with bags of 3 to 400": replace(_FOUR, sizes=(3, 400)),
    "the same, with a number": replace(_FOUR, shares=()),
}
_FOLLOWED = {name: each for name, each in _TIMED.items() if "follow-up" in name}


def _a_kind_differs(bags: Bags, within: str | None) -> bool:
    return len(milviz.instance_kinds(bags, within=within, permutations=_SHUFFLES).differing) > 0


def _label_shows(bags: Bags, within: str | None) -> bool:
    rows = milviz.associations(milviz.pairwise(bags), bags, within=within, permutations=_SHUFFLES)
    return next(row.p for row in rows if row.name == LABEL) <= 0.05


def _timed(cohort: Cohort, seed: int, signal: float = 0.0) -> Bags:
    return _with_times(cohort.draw(seed, signal), seed)


CLAIMS = [
    Claim(
        "censored times: follow-up makes the site a confounder",
        lambda c, s: "site" in confounders(_timed(c, s)),
        *(0, 0.1, _FOLLOWED, 100, 4),
    )
]
for name, test, draws in (("kinds", _a_kind_differs, 60), ("associations", _label_shows, 400)):
    CLAIMS += [
        Claim(
            f"{name} within sites: a finding on noise",
            lambda c, s, test=test: test(c.draw(s), "site"),  # type: ignore[misc]
            *(0, 0.07, _SITES, draws, 2),
        ),
        Claim(
            f"{name} within sites: a planted signal",
            lambda c, s, test=test: test(c.draw(s, 2), "site"),  # type: ignore[misc]
            *(0.7, 1, _SITES, 20, 1),
        ),
        Claim(
            f"{name} of censored times: a finding on noise",
            lambda c, s, test=test: test(_timed(c, s), None),  # type: ignore[misc]
            *(0, 0.07, _TIMED, 100, 2),
        ),
    ]
