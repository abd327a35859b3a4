"""How much of the variation between bags one column explains, and whether chance could do it.

This is PERMANOVA (Anderson 2001, Austral Ecology 26) in the form of McArdle and Anderson (2001,
Ecology 82), which takes quantities too. With G the bags' centred inner products and H the hat
matrix of the column, the share is trace(HG) / trace(G).

Small bags scatter more than large ones, so a class of them has a large share by luck alone. The
shuffles therefore compare the share over what the scatter of each level's own bags would give, as
Brown and Forsythe's F does.
"""

from dataclasses import dataclass

import numpy as np

from milviz.arrays import AnyArray, Floats, Ints
from milviz.bags.projection import double_centred
from milviz.inspection.columns import Variable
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
        How often a shuffled column stands out as far from the scatter of the bags.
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
) -> Association:
    """Test ``column`` on the ``chosen`` bags, whose inner ``products`` these are."""
    # For the column that names the groups, the question is whether groups matter at all.
    groups, column = None if column.names(groups) else groups, column.as_tested
    known = column.known[chosen]
    products, chosen = products[np.ix_(known, known)], chosen[known]
    units = Units(column.codes[chosen], None if groups is None else groups[chosen])
    if not (reason := "free text" if column.type == "text" else units.obstacle(column.numeric)):
        products = double_centred(products)
        reason = "" if products.trace() > 0 else ALL_ALIKE
    if reason:
        return Association(column.name, 0.0, 1.0, 0.0, len(chosen), reason)
    products = units.means(units.means(products / products.trace()).T)
    values = column.numbers[chosen][units.first_bags] if column.numeric else units.codes
    fit = _fit_quantities if column.numeric else _fit_levels
    fits: list[Floats] = []

    def statistics(rows: AnyArray) -> Floats:
        fits.append(fit(products, units.bag_counts, rows))
        shares, noises = fits[-1]
        return np.asarray(shares / (np.abs(shares) + noises + ROUNDING))

    shuffles = units.shuffles(permutations, np.random.default_rng(random_state))
    [p] = p_values(statistics(values[None]), (statistics(values[each]) for each in shuffles))
    (share, noise), (chance, usual_noise) = fits[0][:, 0], np.hstack(fits[1:]).mean(axis=1)
    chance *= max(1, noise / (usual_noise + ROUNDING))
    # Dissimilarities that no points in space have can give a share outside 0 to 1.
    share, chance = np.clip([share, chance], 0, 1).tolist()
    return Association(column.name, share, float(p), chance, len(chosen))


def _fit_quantities(products: Floats, weights: Ints, rows: AnyArray) -> Floats:
    rows = rows - np.average(rows, axis=1, weights=weights, keepdims=True)
    rows /= np.abs(rows).max()
    rows /= np.sqrt(np.square(rows) @ weights)[:, None]
    along = rows * (rows * weights @ products)
    fitted = np.square(rows) * (along @ weights)[:, None]
    return _share_and_noise(products, weights, along, fitted, weights * np.square(rows))


def _fit_levels(products: Floats, weights: Ints, rows: Ints) -> Floats:
    levels = rows.max() + 1
    cells = rows + levels * np.arange(len(rows))[:, None]

    def level_sums(values: AnyArray) -> Floats:
        return np.bincount(cells.ravel(), np.broadcast_to(values, rows.shape).ravel())[cells]

    parts = weights / level_sums(weights)
    if levels > _MOST_LEVELS_BY_PRODUCT:
        pairs = zip(rows, parts, strict=True)
        along = np.array([(products * (row[:, None] == row)) @ part for row, part in pairs])
    else:
        masks = (rows == level for level in range(levels))
        along = np.asarray(sum(mask * (mask * parts @ products) for mask in masks))
    leverages = parts - weights / weights.sum()
    return _share_and_noise(products, weights, along, level_sums(parts * along), leverages)


def _share_and_noise(
    products: Floats, weights: Ints, along: Floats, fitted: Floats, leverages: Floats
) -> Floats:
    """For each row, the share that is explained, and the share that the residuals would give.

    ``along`` is each unit's product with its fitted point, and ``fitted`` that point's own.
    """
    squares, freedom = products.diagonal(), 1 - leverages - weights / weights.sum()
    residuals = (squares - 2 * along + fitted) / np.maximum(freedom, ROUNDING)
    # A level of one unit has no residual, so all of its distance from the centre may be noise.
    variances = np.where(freedom > ROUNDING, residuals, squares).clip(min=0)
    return np.array([along @ weights, leverages * variances @ weights])
