"""Which kinds of instance are more or less common in each class."""

from dataclasses import dataclass

import numpy as np

from milviz.arrays import AnyArray, Floats, Ints
from milviz.bags import Bags, BagsLike, as_bags
from milviz.bags.rows import sampled_rows
from milviz.bags.scaling import standardize as standardized
from milviz.bags.sites import without_sites
from milviz.decomposition.kinds import Components, Kinds
from milviz.inspection.columns import find_column, less_site_means, site_codes
from milviz.inspection.composition import compare_shares
from milviz.inspection.shuffles import SIGNIFICANCE
from milviz.runtime.blas import single_threaded_blas
from milviz.runtime.checks import check_count, check_seed
from milviz.runtime.parallel import Progress, reporting
from milviz.runtime.tabular import Tabular
from milviz.runtime.wording import counted

_FEWEST_KINDS, _MOST_KINDS = 4, 100
_SAMPLED_INSTANCES, _SAMPLED_MEMBERS = 20_000, 200
_TYPICAL = 8


@dataclass(frozen=True)
class InstanceKinds(Tabular):
    """Clusters of instances, numbered from 0 with the commonest first.

    ``to_frame()`` has a row for each kind.

    Attributes
    ----------
    of_instance : array of shape (n_instances,)
        Each instance's kind.
    shares : array of shape (n_bags, n_kinds)
        Each kind's share of each bag.
    compared : array of shape (n_bags, n_kinds)
        The same, but with ``within`` each site's shares are moved to the mean of all.
    class_shares : dict of arrays of shape (n_kinds,)
        The mean of those shares in each class. Empty if the bags have no classes.
    explained : array of shape (n_kinds,)
        How much of the variance of a kind's share the label explains: an R².
    p : array of shape (n_kinds,)
        How often, with shuffled labels, *any* kind differs as clearly. So it is corrected for
        the number of kinds (Westfall and Young 1993).
    profiles : array of shape (n_kinds, n_features)
        Each feature's mean in up to 200 members of a kind, in standard deviations from its mean
        in all instances.
    typical : list of arrays
        For each kind, the rows of ``bags.instances`` that are nearest to its centre, from
        different bags as far as possible.
    untested : str
        Why no test was possible, if none was. Every ``p`` is then 1.
    within : str or None
        The column within whose values the bags were compared.
    """

    of_instance: Ints
    shares: Floats
    compared: Floats
    class_shares: dict[str, Floats]
    explained: Floats
    p: Floats
    profiles: Floats
    typical: list[Ints]
    untested: str = ""
    within: str | None = None

    def __len__(self) -> int:
        return len(self.p)

    @property
    def ranked(self) -> Ints:
        """All kinds, those that differ most clearly first."""
        return np.lexsort((-self.explained, self.p))

    @property
    def differing(self) -> Ints:
        """The kinds with p below 0.05, those that differ most clearly first."""
        return self.ranked[self.p[self.ranked] < SIGNIFICANCE]

    def distinguishing(self, kind: int, count: int = 4) -> Ints:
        """The features in which a kind is furthest from all instances."""
        return np.argsort(-np.abs(self.profiles[kind]), kind="stable")[:count]

    def _headline(self) -> str:
        found = (
            f"untested, as {self.untested}"
            if self.untested
            else f"{len(self.differing)} with p < 0.05"
        )
        return f"{counted(len(self), 'kind')} of instance: {found}"

    def _table(self) -> dict[str, AnyArray]:
        return {
            "kind": np.arange(len(self)),
            "instances": np.bincount(self.of_instance),
            "p": self.p,
            "explained": self.explained,
            "share": self.shares.mean(axis=0),
            **{f"share in {name}": shares for name, shares in self.class_shares.items()},
        }

    def _glance(self) -> dict[str, AnyArray]:
        return {name: values[self.ranked] for name, values in self._table().items()}


def usual_kind_count(bags: Bags) -> int:
    return int(np.clip(round(np.sqrt(bags.n_instances) / 2), _FEWEST_KINDS, _MOST_KINDS))


@single_threaded_blas()
def instance_kinds(
    bags: BagsLike,
    n_kinds: int | None = None,
    *,
    within: str | None = None,
    standardize: bool = True,
    permutations: int = 999,
    random_state: int | None = 0,
    progress: Progress | None = None,
) -> InstanceKinds:
    """Sort all instances into kinds, and test which kinds go with the label.

    The kinds are k-means clusters on 32 principal components, found without the labels. The test
    is on the bags' shares of each kind, since a bag's instances are not independent. A patient's
    bags count as one, and so do copies. The test allows for small bags' shares being less certain.
    A numeric label is tested as a straight line, and a time to an event by its martingale residual.

    Parameters
    ----------
    bags : Bags
    n_kinds : int, optional
        By default half the square root of the number of instances, from 4 to 100.
    within : str, optional
        A metadata column, such as the site. It is taken out of the features first, without the
        labels, and bags are compared and shuffled only within its values.
    standardize : bool
        Whether to give every feature the same variance first.
    permutations, random_state, progress
        As for ``milviz.associations``. The seed also starts k-means.

    Returns
    -------
    InstanceKinds

    Examples
    --------
    >>> arrays = np.random.default_rng(0).normal(size=(30, 10, 2))
    >>> arrays[1::2, 0] += 20
    >>> kinds = instance_kinds(Bags(arrays, np.arange(30) % 2))
    >>> kinds.shares[:4, kinds.differing[0]].tolist()
    [0.0, 0.1, 0.0, 0.1]
    """
    bags = as_bags(bags) if within is None else without_sites(as_bags(bags), within)
    count = usual_kind_count(bags) if n_kinds is None else n_kinds
    check_count("n_kinds", count)
    check_count("permutations", permutations)
    check_seed(random_state)
    random, scaled = np.random.default_rng(random_state), standardized(bags)
    of_instance, distances = _sort(scaled if standardize else bags, count, random, progress)
    sizes = np.bincount(of_instance)
    members = np.split(np.lexsort((distances, of_instance)), sizes.cumsum()[:-1])
    cells = bags.bag_of_instance * len(sizes) + of_instance
    counts = np.bincount(cells, minlength=len(bags) * len(sizes)).reshape(len(bags), -1)
    shares = counts / bags.sizes[:, None]
    sampled = (rows[sampled_rows(len(rows), _SAMPLED_MEMBERS)] for rows in members)
    sites = site_codes(bags, within)
    explained, p, untested = compare_shares(bags, shares, sites, permutations, random)
    compared = less_site_means(shares, sites) + shares.mean(axis=0) if sites.any() else shares
    return InstanceKinds(
        of_instance,
        shares,
        compared,
        _class_shares(bags, compared),
        explained,
        p,
        profiles=np.array([scaled.take(rows).mean(axis=0, dtype=float) for rows in sampled]),
        typical=[_spread_over_bags(rows, bags.bag_of_instance[rows]) for rows in members],
        untested=untested,
        within=within,
    )


def _sort(
    bags: Bags, count: int, random: np.random.Generator, progress: Progress | None
) -> tuple[Ints, AnyArray]:
    """Each instance's kind, and its squared distance from that kind's centre."""
    components, seed = Components.of(bags), int(random.integers(2**31))
    kinds = Kinds.fit(components(bags.sample(_SAMPLED_INSTANCES)), count, seed)
    nearest, distances = [], []
    for position in reporting(range(len(bags)), progress):
        to_centres = kinds.distances(components(bags[position]))
        nearest.append(to_centres.argmin(axis=1))
        distances.append(to_centres.min(axis=1))
    _, found, sizes = np.unique(np.concatenate(nearest), return_inverse=True, return_counts=True)
    return np.argsort(np.argsort(-sizes, kind="stable"))[found], np.concatenate(distances)


def _class_shares(bags: Bags, shares: Floats) -> dict[str, Floats]:
    if (label := find_column(bags)) is None or label.numeric:
        return {}
    return {
        str(name): shares[label.codes == at].mean(axis=0).clip(min=0)
        for at, name in enumerate(label.levels)
    }


def _spread_over_bags(rows: Ints, owners: Ints) -> Ints:
    is_later = np.ones(len(rows), dtype=bool)
    is_later[np.unique(owners, return_index=True)[1]] = False
    return rows[is_later.argsort(kind="stable")[:_TYPICAL]]
