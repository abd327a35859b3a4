"""Missing cells get each feature's median over the training bags, whichever bags they are in."""

import numpy as np

from milviz.arrays import Floats
from milviz.bags import Bags

# Every fit needs medians, since new bags may have gaps. Where it has none itself, a sample will do.
_SAMPLED_VALUES, _FEWEST_SAMPLED = 2**16, 101


def medians_of(bags: Bags) -> Floats:
    """Each feature's median over the cells that were not missing, or NaN if all were."""
    sample = np.sort(bags.sample(max(_FEWEST_SAMPLED, _SAMPLED_VALUES // bags.n_features)), axis=0)
    medians = sample[[(len(sample) - 1) // 2, len(sample) // 2]].mean(axis=0, dtype=np.float64)
    if bags.imputed is not None:
        for feature in np.flatnonzero(bags.imputed.any(axis=0)):
            seen = bags.instances[~bags.imputed[:, feature], feature]
            medians[feature] = np.median(seen) if len(seen) else np.nan
    return np.asarray(medians)


def filled(bags: Bags, medians: Floats) -> Bags:
    """The bags with ``medians`` in their missing cells, which then count as any others."""
    unseen = np.isnan(medians)
    if bags.imputed is None and not unseen.any():
        return bags
    # Nothing was learned of a feature that no training bag had, so it is 0 in every bag.
    gaps = unseen if bags.imputed is None else unseen | bags.imputed
    values = np.where(gaps, np.nan_to_num(medians).astype(bags.dtype), bags.instances)
    return bags.replace(instances=values, imputed=None)
