"""What retrieval work will cost, from the sizes of the data."""

from milviz.bags import Bags
from milviz.dissimilarity import Distance, estimate_pairwise
from milviz.runtime.estimate import Estimate


def estimate_fit(
    bags: Bags, n_prototypes: int, recipe: str = "validated", *, optimised: bool = True
) -> Estimate:
    """Fitting the encoder to most of the bags, on one thread."""
    product = bags.n_instances * n_prototypes
    validated = product * (bags.n_features + 10) * 7e-8 + len(bags) * n_prototypes * 2.5e-5 + 0.2
    # Against the validated recipe's trials: one run of 100 steps, or k-means alone.
    share = (1 if recipe == "validated" else 1 / 4) if optimised else 1 / 25
    return Estimate(share * validated, 3 * bags.instances.nbytes + 12 * product)


def estimate_direct(bags: Bags, ranker: str | Distance, n_queries: float) -> Estimate:
    """Comparing so many ordinary bags with all the others, without prototypes, on one thread."""
    whole = estimate_pairwise(bags, "min_min" if isinstance(ranker, str) else ranker, n_jobs=1)
    # The whole matrix takes each pair once. Mean similarity has an exponential for each distance.
    seconds = 2 * whole.seconds + (ranker == "mean_sim") * bags.n_instances**2 * 2e-8
    return Estimate(seconds * n_queries / len(bags), whole.n_bytes)


def estimate_scoring(bags: Bags, query_share: float) -> Estimate:
    """Ranking and scoring, when that share of the bags queries the others."""
    cells = query_share * (1 - query_share) * len(bags) ** 2
    return Estimate(2e-7 * cells, 50 * cells)
