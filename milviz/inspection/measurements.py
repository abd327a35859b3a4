"""Which features differ with the label, over all instances or among those of each type."""

from dataclasses import dataclass

import numpy as np

from milviz.arrays import AnyArray, Floats, Ints
from milviz.bags import Bags, BagsLike, as_bags
from milviz.inspection.differences import Differences, compare_patients
from milviz.inspection.own_types import own_types, type_titles
from milviz.runtime.blas import single_threaded_blas
from milviz.runtime.checks import check_count, check_seed
from milviz.runtime.limits import check_cells
from milviz.runtime.parallel import Progress
from milviz.runtime.wording import counted, shortened

# The mean, its count, and the copies that are compared.
_BYTES_A_MEAN = 32


@dataclass(frozen=True)
class FeatureDifferences(Differences):
    """``Differences`` in the features' units. ``to_frame()`` has a row for each type and feature.

    Attributes
    ----------
    features, types : arrays
        Those of each row. ``types`` is None without ``among``.
    """

    features: AnyArray
    types: AnyArray | None
    among: str | None

    @property
    def titles(self) -> list[str]:
        if self.among is None or self.types is None:
            return list(self.features.tolist())
        pairs = zip(self.features, type_titles(self.among, self.types), strict=True)
        return [f"{feature} in {kind}" for feature, kind in pairs]

    @property
    def sentence(self) -> str:
        if self.among is None:
            return self._finding(counted(len(self), "feature"))
        pairs = f"{len(self):,} pairs of a feature and a type"
        return self._finding(f"{pairs} in {shortened(self.among)}")

    def _headline(self) -> str:
        return self.sentence

    def _table(self) -> dict[str, AnyArray]:
        types = {} if self.types is None else {"type": self.types}
        return {**types, "feature": self.features, **self._columns("mean", "effect")}


@single_threaded_blas()
def feature_differences(
    bags: BagsLike,
    among: str | None = None,
    *,
    within: str | None = None,
    permutations: int = 999,
    random_state: int | None = 0,
    progress: Progress | None = None,
) -> FeatureDifferences:
    """Test which features go with the label, on each patient's mean.

    The test is that of ``instance_kinds``, and p is corrected for all rows of the table. A patient
    with no instance of a type is left out of its rows. Cells that were missing do not count.

    Parameters
    ----------
    bags : Bags
    among : str, optional
        A column of the instances, such as the cell type. Each of its values is tested apart.
    within : str, optional
        A column of the bags, such as the site. Patients are compared only within its values.
    permutations, random_state, progress
        As for ``milviz.associations``.

    Returns
    -------
    FeatureDifferences

    Examples
    --------
    >>> arrays = np.random.default_rng(0).normal(size=(30, 50, 3))
    >>> arrays[1::2, :, 2] += 1
    >>> table = feature_differences(Bags(arrays, np.arange(30) % 2)).to_frame()
    >>> table.loc[table.p < 0.05, ["feature", "effect"]].round(1).values.tolist()
    [['f3', 1.0]]
    """
    bags = as_bags(bags)
    check_count("permutations", permutations)
    check_seed(random_state)
    codes, types = (0 * bags.bag_of_instance, None) if among is None else own_types(bags, among)
    width = (codes.max() + 1) * bags.n_features
    check_cells(len(bags), width, f"A table of {width:,} means for each bag", _BYTES_A_MEAN)
    seed = int(np.random.default_rng(random_state).integers(2**31))
    found = compare_patients(bags, *_bag_means(bags, codes), within, permutations, seed, progress)
    return FeatureDifferences(
        **vars(found),
        features=np.tile(bags.feature_names, codes.max() + 1),
        types=None if types is None else types.repeat(bags.n_features),
        among=among,
    )


def _bag_means(bags: Bags, codes: Ints) -> tuple[Floats, AnyArray, Floats]:
    """For each type and feature: every bag's mean and count, and the variance within bags."""
    from scipy.sparse import csc_array

    shape = len(bags), codes.max() + 1, bags.n_features
    means, counts, squares = np.zeros(shape), np.zeros(shape, np.int32), np.zeros(shape[1:])
    for at, bag in enumerate(bags):
        own, size = codes[bags.rows(at)], len(bag)
        members = csc_array((np.ones(size), own, np.arange(size + 1)), (shape[1], size))
        seen = np.ones((size, 1)) if bags.imputed is None else 1.0 - bags.imputed[bags.rows(at)]
        counts[at] = members @ seen
        means[at] = members @ (bag * seen) / counts[at].clip(min=1)
        squares += members @ (np.square(bag - means[at, own]) * seen)
    variances = squares / (counts - 1).clip(min=0).sum(axis=0).clip(min=1)
    return means.reshape(len(bags), -1), counts.reshape(len(bags), -1), variances.ravel()
