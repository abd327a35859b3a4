"""A made-up cohort with censored times, sites and clinical columns."""

import numpy as np

from milviz.bags import Bags
from milviz.errors import DataError
from milviz.runtime.checks import check_count

_SITES, _STAGES = np.array(["North", "East", "South"]), ["I", "II", "III"]
_SHARES_OF_FOLLOW_UP, _USUAL_MONTHS = np.array([0.25, 0.5, 1]), 40


def make_survival(
    n_bags: int = 180,
    bag_size: int = 20,
    effect: float = 3.0,
    site_shift: float = 1.0,
    random_state: int | None = None,
    *,
    follow_up: float = 120,
) -> Bags:
    """Patients whose risk grows with their age, their stage and the share of one clump of cells.

    They come from three sites, which differ in their features and in how long they follow their
    patients, but not in risk. By default a little under half of the times are censored.

    Parameters
    ----------
    n_bags, bag_size : int
    effect : float
        The logarithm of the hazard ratio between a bag that is all clump and one that has none.
    site_shift : float
        How far each site moves the feature y, in SDs.
    random_state : int, optional
    follow_up : float
        The most months for which anyone is followed. With ``math.inf``, one seed gives the same
        patients with their true times.

    Returns
    -------
    Bags
        The labels are months, with ``events``. The metadata are site, age and stage.

    Examples
    --------
    >>> import milviz
    >>> milviz.evaluate(make_survival(random_state=0), "summary_ridge", repeats=1).c_index > 0.6
    True
    """
    check_count("n_bags", n_bags, least=2)
    check_count("bag_size", bag_size)
    if not follow_up > 0:
        raise DataError(f"follow_up is {follow_up}, but must be above zero.")
    random = np.random.default_rng(random_state)
    sites, stages = np.arange(n_bags) % len(_SITES), random.integers(len(_STAGES), size=n_bags)
    ages, points = random.normal(62, 10, n_bags).round(), random.normal(size=(n_bags, bag_size, 2))
    active = random.random((n_bags, bag_size)) < random.random((n_bags, 1))
    points[active] = [3, 0] + 0.5 * points[active]
    points[..., 1] += site_shift * sites[:, None]
    risks = effect * (active.mean(axis=1) - 0.5) + 0.03 * (ages - 62) + 0.4 * (stages - 1)
    ends = random.exponential(_USUAL_MONTHS / np.exp(risks))
    followed = follow_up * _SHARES_OF_FOLLOW_UP[sites] * random.uniform(0.2, 1, n_bags)
    return Bags(
        points,
        np.ceil(10 * np.minimum(ends, followed)) / 10,
        events=ends <= followed,
        instance_labels=active.ravel().astype(np.int64),
        feature_names=["x", "y"],
        metadata={"site": _SITES[sites], "age": ages, "stage": np.array(_STAGES)[stages]},
        types={"age": "number", "stage": _STAGES},
        name="survival",
    ).replace(label_name="months")
