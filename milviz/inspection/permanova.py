"""How much of the variation between bags one column explains, and whether chance could do it.

This is PERMANOVA (Anderson 2001, Austral Ecology 26) in the form of McArdle and Anderson (2001,
Ecology 82), which takes quantities too. With G the bags' centred inner products and H the hat
matrix of the column, the share is trace(HG) / trace(G).

Small bags scatter more than large ones, so a class of them has a large share by luck alone, and
shuffles do not show it. So p is the larger of two. Shuffling the column is exact where all bags
scatter alike. Mirroring patients through the centre at random (a wild bootstrap) keeps each one's
own scatter.
"""

from dataclasses import dataclass

import numpy as np

from milviz.arrays import AnyArray, Floats, Ints
from milviz.inspection.columns import Variable, less_site_means
from milviz.inspection.shuffles import ROUNDING, Units, p_values

ALL_ALIKE = "the bags do not differ"
_MOST_LEVELS_BY_PRODUCT = 32


@dataclass(frozen=True)
class Association:
    """How strongly one column goes with the differences between bags.

    Attributes
    ----------
    name : str
        ``"label"``, or the name of a metadata column.
    share : float
        The share of the differences that the column explains, from 0 to 1.
    p : float
        How often luck makes the column stand out as far from the scatter of the bags.
    chance : float
        What luck explains on average. It grows with the number of levels, and where a small level's
        bags scatter widely.
    bags : int
        How many bags the test used: those that have a value.
    untested : str
        Why no test was possible, if none was. ``share`` is then 0 and ``p`` is 1.
    """

    name: str
    share: float
    p: float
    chance: float
    bags: int
    untested: str = ""

    @property
    def excess(self) -> float:
        """The share beyond chance, on a scale on which columns can be compared."""
        return (self.share - self.chance) / max(1 - self.chance, ROUNDING)


def permanova(
    products: Floats,
    column: Variable,
    chosen: Ints,
    groups: AnyArray | None,
    permutations: int = 999,
    random_state: int | None = 0,
    sizes: Ints | None = None,
    sites: Ints | None = None,
) -> Association:
    """Test ``column`` on the ``chosen`` bags, whose inner ``products`` these are.

    Give the bags' ``sizes`` if the products may depend on them. With ``sites``, only what
    differs within them counts.
    """
    # For the column that names the groups, the question is whether groups matter at all.
    groups, column = None if column.names(groups) else groups, column.as_tested
    known = column.known[chosen]
    products, chosen = products[np.ix_(known, known)], chosen[known]
    sites = 0 * chosen if sites is None else sites[chosen]
    units = Units(column.codes[chosen], None if groups is None else groups[chosen], sites)
    reason = "free text" if column.type == "text" else units.obstacle(column.numeric)
    n_sites = len(set(sites))
    if not reason and len(set(zip(sites, column.codes[chosen], strict=True))) == n_sites:
        reason = "no variation within sites"
    if not reason:
        products = less_site_means(less_site_means(products, sites).T, sites)
        reason = "" if products.trace() > 0 else ALL_ALIKE
    if reason:
        return Association(column.name, 0.0, 1.0, 0.0, len(chosen), reason)
    products /= products.trace()
    hat = _hat(less_site_means(column.design(chosen), sites))
    # What pairs of independent bags add to the share is zero on average, unless the column matters.
    owners = np.unique(chosen if groups is None else groups[chosen], return_inverse=True)[1]
    chance = np.vdot(hat, products * (owners[:, None] == owners))
    chance *= 1 + n_sites / max(owners.max() + 1 - n_sites, 1)
    # Dissimilarities that no points in space have can give a share outside 0 to 1.
    share, chance = np.clip([np.vdot(hat, products), chance], 0, 1).tolist()
    sites = sites[units.first_bags]
    pairs = _between_pairs(units.means(units.means(products).T), sites)
    design = less_site_means(column.design(chosen[units.first_bags]), sites)
    hat, random = _hat(design), np.random.default_rng(random_state)
    by_size = np.zeros(len(units))
    if sizes is not None:
        by_size = _along_size(
            pairs, hat, less_site_means(units.means(np.log(sizes[chosen])), sites)
        )
    values, explained = (design[:, 0], _by_line) if column.numeric else (units.codes, _by_levels)
    shuffled = (explained(pairs, values[each]) for each in units.shuffles(permutations, random))
    terms, signs = hat * pairs, units.signs(permutations, random)
    mirrored = ((each @ terms * each).sum(axis=1) + each @ by_size for each in signs)
    tests = (explained(pairs, values[None]), shuffled), (terms.sum()[None], mirrored)
    p = max(p_values(*each)[0] for each in tests)
    return Association(column.name, share, float(p), chance, len(chosen))


def _hat(design: Floats) -> Floats:
    return design @ np.linalg.pinv(design, rcond=ROUNDING)


def _between_pairs(products: Floats, sites: Ints) -> Floats:
    """With nothing left that a unit has in common with a whole site, its own or another."""
    pairs = less_site_means(less_site_means(products, sites).T, sites)
    for site in np.unique(sites):
        own = np.ix_(sites == site, sites == site)
        pairs[own] = _u_centred(pairs[own]) if (sites == site).sum() > 2 else 0
    return pairs


def _u_centred(products: Floats) -> Floats:
    """Without the diagonal, and without all that a row adds to each of its cells (U-centring)."""
    count = len(products)
    pairs = products - np.diag(products.diagonal())
    rows = (pairs.sum(axis=0) - pairs.sum() / (2 * (count - 1))) / (count - 2)
    pairs -= rows + rows[:, None]
    np.fill_diagonal(pairs, 0)
    return pairs


def _along_size(pairs: Floats, hat: Floats, sizes: Floats) -> Floats:
    """What each unit adds to the sum through the sizes of the others, which no mirror turns.

    An outlying bag is further from a small bag than from a large one. So where a column goes with
    size, a few such bags move its sum much more than they otherwise would.
    """
    if np.ptp(sizes) < ROUNDING:
        return 0 * sizes
    direction = (sizes - sizes.mean()) / np.linalg.norm(sizes - sizes.mean())
    along = pairs @ direction
    return np.asarray((hat @ direction) * (2 * along - (along @ direction) * direction))


def _by_line(pairs: Floats, rows: AnyArray) -> Floats:
    rows = rows - rows.mean(axis=1, keepdims=True)
    rows /= np.abs(rows).max() or 1
    return np.asarray((rows @ pairs * rows).sum(axis=1) / np.square(rows).sum(axis=1))


def _by_levels(pairs: Floats, rows: AnyArray) -> Floats:
    levels = rows.max() + 1
    if levels > _MOST_LEVELS_BY_PRODUCT:
        return np.array(
            [np.einsum("ij,ij->i", pairs, r[:, None] == r) @ (1 / np.bincount(r)[r]) for r in rows]
        )
    masks = ((rows == level).astype(np.float64) for level in range(levels))
    parts = [(mask @ pairs * mask).sum(axis=1) / mask.sum(axis=1) for mask in masks]
    return np.asarray(np.sum(parts, axis=0))
