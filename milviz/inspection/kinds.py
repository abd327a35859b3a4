"""Which kinds of instance are more or less common in each class."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from milviz.arrays import AnyArray, Floats, Ints
from milviz.bags import Bags, BagsLike, as_bags
from milviz.bags.neighbourhoods import ADDED, most_neighbours
from milviz.bags.rows import sampled_rows
from milviz.bags.scaling import standardize as standardized
from milviz.bags.sites import without_sites
from milviz.decomposition.kinds import Components, Kinds
from milviz.errors import DataError
from milviz.inspection.differences import Differences, compare_patients
from milviz.inspection.own_types import own_types, type_titles
from milviz.runtime.blas import single_threaded_blas
from milviz.runtime.checks import check_count, check_seed
from milviz.runtime.parallel import Progress, part_of, reporting
from milviz.runtime.wording import shortened

_FEWEST_KINDS, _MOST_KINDS = 4, 100
_SAMPLED_INSTANCES, _SAMPLED_MEMBERS = 20_000, 200
_TYPICAL, _OTHER_SEEDS = 8, 3
_NOTABLE_SDS = 0.5


@dataclass(frozen=True)
class InstanceKinds(Differences):
    """``Differences`` in the shares of kinds of instance, whose effects are log2 ratios.

    Found kinds are numbered from 0 with the commonest first, and the user's types in their order.
    ``to_frame()`` has a row for each.

    Attributes
    ----------
    of_instance : array of shape (n_instances,)
        The number of each instance's kind.
    names : array of shape (n_kinds,)
        The user's types, or what marks each found kind, such as "high CD8, low CK".
    shares : array of shape (n_bags, n_kinds)
        Each kind's share of each bag.
    stability : array of shape (n_kinds,), or None for the user's types
        How well three other seeds find a kind again: the mean overlap (Jaccard's) of the kind that
        is most like it, from 0 to 1.
    profiles : array of shape (n_kinds, n_features)
        Each feature's mean in up to 200 members of a kind, in standard deviations from its mean
        in all instances.
    typical : list of arrays
        For each kind, the rows of ``bags.instances`` of those members that are nearest to that
        mean, from different bags as far as possible.
    """

    of_instance: Ints
    names: AnyArray
    shares: Floats
    stability: Floats | None
    profiles: Floats
    typical: list[Ints]
    by: str | None

    @property
    def means(self) -> Floats:
        # Taking off what a site adds can leave a class that lacks a kind just below zero.
        return np.asarray(super().means.clip(0, 1))

    @property
    def titles(self) -> list[str]:
        """Found kinds may share a name, so their titles start with their numbers."""
        if self.by is not None:
            return type_titles(self.by, self.names)
        return [f"{kind}: {name}" for kind, name in enumerate(self.names)]

    @property
    def sentence(self) -> str:
        if len(self) == 1:
            return "All instances are of one kind, so there is nothing to compare."
        things = "kinds of instance" if self.by is None else f"types in {shortened(self.by)}"
        return self._finding(f"{len(self)} {things}")

    def _headline(self) -> str:
        return self.sentence

    def _table(self) -> dict[str, AnyArray]:
        table = {**self._columns("share", "log2 ratio"), "instances": np.bincount(self.of_instance)}
        if self.stability is None:
            return {"kind": self.names, **table}
        found = {"kind": np.arange(len(self)), "name": self.names, "stability": self.stability}
        return found | table


def usual_kind_count(bags: Bags) -> int:
    return int(np.clip(round(np.sqrt(bags.n_instances) / 2), _FEWEST_KINDS, _MOST_KINDS))


@single_threaded_blas()
def instance_kinds(
    bags: BagsLike,
    n_kinds: int | None = None,
    *,
    by: str | None = None,
    within: str | None = None,
    standardize: bool = True,
    permutations: int = 999,
    random_state: int | None = 0,
    progress: Progress | None = None,
) -> InstanceKinds:
    """Test which kinds of instance go with the label: the user's own types, or found ones.

    Found kinds are k-means clusters on 32 principal components, made without the labels. The test
    is on the bags' shares of each kind, since a bag's instances are not independent. A patient's
    bags count as one, and so do copies. The test allows for small bags' shares being less certain.
    A numeric label is tested as a straight line, and a time to an event by its martingale residual.

    Parameters
    ----------
    bags : Bags
    n_kinds : int, optional
        By default half the square root of the number of instances, from 4 to 100.
    by : str, optional
        A column of the instances, such as the cell type, whose values are the kinds.
    within : str, optional
        A column of the bags, such as the site. Bags are compared and shuffled only within its
        values. Before kinds are found, it is taken out of the features, without the labels.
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
    bags = as_bags(bags)
    if by is not None and n_kinds is not None:
        raise DataError(f"The kinds are the values of {shortened(by)}, so give no number of kinds.")
    count = usual_kind_count(bags) if n_kinds is None else n_kinds
    check_count("n_kinds", count)
    check_count("permutations", permutations)
    check_seed(random_state)
    adjusted = bags if within is None or by is not None else without_sites(bags, within)
    seed, scaled = int(np.random.default_rng(random_state).integers(2**31)), standardized(adjusted)
    if by is None:
        of_instance, stability = _sort(scaled if standardize else adjusted, count, seed, progress)
        names = None
    else:
        (of_instance, names), stability = own_types(bags, by), None
    shares = _crossed(bags.bag_of_instance, of_instance) / bags.sizes[:, None]
    sizes = np.broadcast_to(bags.sizes[:, None], shares.shape)
    members = np.split(of_instance.argsort(kind="stable"), np.bincount(of_instance).cumsum()[:-1])
    profiles, typical = zip(*(_portrait(scaled, rows) for rows in members), strict=True)
    compare = partial(compare_patients, bags, shares, sizes, None, within, permutations, seed)
    found = compare()
    if by is None and (k := most_neighbours(bags)) > 1:
        # Cells that share neighbours fall into one niche together. From 1 to k of them count as
        # one, and a finding must hold at both ends, or small bags would differ by luck.
        found = replace(found, p=np.maximum(found.p, compare(overlap=k).p))
    return InstanceKinds(
        **vars(found),
        of_instance=of_instance,
        names=np.array([_name(bags, each) for each in profiles]) if names is None else names,
        shares=shares,
        stability=stability,
        profiles=np.array(profiles),
        typical=list(typical),
        by=by,
    )


def marks(profile: Floats, most: int) -> list[int]:
    """The features in which a kind is furthest from all instances, if that is notable."""
    furthest = np.argsort(-np.abs(profile), kind="stable")[:most].tolist()
    return [at for at in furthest if abs(profile[at]) >= _NOTABLE_SDS]


def _name(bags: Bags, profile: Floats) -> str:
    found = []
    for at in marks(profile, len(profile)):
        name, is_high = str(bags.feature_names[at]), profile[at] > 0
        is_category = "=" in name and name.partition("=")[0] in bags.instance_metadata
        if not is_category or ADDED.search(name):
            found.append(f"{'high' if is_high else 'low'} {name}")
        elif is_high:  # The 0/1 feature of a category, whose other values are low as a result.
            found.append(name)
    return ", ".join(sorted(found[:2], key=lambda each: each[:4] == "low ")) or "near the average"


def _sort(bags: Bags, count: int, seed: int, progress: Progress | None) -> tuple[Ints, Floats]:
    """Each instance's kind, and each kind's stability."""
    components = Components.of(bags)
    sample = components(bags.sample(_SAMPLED_INSTANCES))
    seeds = reporting(range(seed, seed + 1 + _OTHER_SEEDS), part_of(progress, 0, 0.5))
    kinds, *others = (Kinds.fit(sample, count, each) for each in seeds)
    positions = reporting(range(len(bags)), part_of(progress, 0.5, 1))
    nearest = np.concatenate([kinds(components(bags[position])) for position in positions])
    _, found, sizes = np.unique(nearest, return_inverse=True, return_counts=True)
    of_instance = np.argsort(np.argsort(-sizes, kind="stable"))[found]
    sampled, stability = of_instance[sampled_rows(len(found), _SAMPLED_INSTANCES)], 0.0 * sizes
    for other in others:
        shared = _crossed(sampled, other(sample))
        either = shared.sum(axis=1, keepdims=True) + shared.sum(axis=0) - shared
        stability[: len(shared)] += (shared / either.clip(min=1)).max(axis=1)
    return of_instance, stability / len(others)


def _crossed(rows: Ints, columns: Ints) -> Ints:
    """How often each pair of codes occurs."""
    height, width = rows.max() + 1, columns.max() + 1
    return np.bincount(rows * width + columns, minlength=height * width).reshape(height, width)


def _portrait(bags: Bags, members: Ints) -> tuple[Floats, Ints]:
    """A kind's mean, and its most typical members."""
    rows = members[sampled_rows(len(members), _SAMPLED_MEMBERS)]
    points = bags.take(rows).astype(np.float64)
    rows = rows[np.square(points - points.mean(axis=0)).sum(axis=1).argsort(kind="stable")]
    is_later = np.ones(len(rows), dtype=bool)
    is_later[np.unique(bags.bag_of_instance[rows], return_index=True)[1]] = False
    return points.mean(axis=0), rows[is_later.argsort(kind="stable")[:_TYPICAL]]
