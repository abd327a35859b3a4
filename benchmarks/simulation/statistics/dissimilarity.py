"""Classes are apart only with a signal, and an approximate matrix keeps each column's share."""

from dataclasses import replace
from functools import partial

import milviz
from benchmarks.simulation.claims import Claim, among
from benchmarks.simulation.cohorts import Cohort
from milviz.bags.grouping import grouping
from milviz.dissimilarity.geometry import class_separation

_SITES = Cohort(16, sizes=(100, 250), sites=(0.5, 0.5), site_shift=0.5, individuality=0.1)
_COHORTS = {
    "two sites": _SITES,
    "no effect of the site": replace(_SITES, site_shift=0),
    "bags of 3 to 400": replace(_SITES, sizes=(3, 400)),
}


def _largest_gap(measure: str, cohort: Cohort, seed: int) -> float:
    bags = milviz.standardize(cohort.draw(seed, signal=0.5))
    matrices = (milviz.pairwise(bags, None, measure, 1, approximate=each) for each in (False, True))
    exact, rough = (
        {row.name: row.share for row in milviz.associations(matrix, bags, permutations=1)}
        for matrix in matrices
    )
    return max(abs(exact[name] - rough[name]) for name in exact)


def _closer(signal: float, cohort: Cohort, seed: int) -> float:
    bags = cohort.draw(seed, signal)
    assert bags.labels is not None
    return class_separation(milviz.pairwise(bags), bags.labels, grouping(bags).groups).closer


_DEPENDENT = among("40 bags", "several bags a patient", "copies")
CLAIMS = [
    Claim("class separation with no signal", partial(_closer, 0), 0.485, 0.515, _DEPENDENT),
    Claim("class separation with a signal", partial(_closer, 2), 0.6, cohorts=_DEPENDENT),
] + [
    Claim(
        f"approximate {measure}: the largest gap from a column's exact share",
        partial(_largest_gap, measure),
        most=0.03,
        cohorts=_COHORTS,
        draws=10,
        quick_draws=2,
    )
    for measure in ("mean_min", "emd", "mmd")
]
