"""Take a site out of the features: each site's instances get the same mean and spread.

No label is used. With unbalanced sites, one that is would make a signal from nothing.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from milviz.arrays import AnyArray, Floats
from milviz.bags import Bags
from milviz.bags.relabelling import has_value
from milviz.bags.types import level_text
from milviz.errors import DataError
from milviz.runtime.wording import listed, shortened

FEWEST_BAGS = 5
"""With fewer, a site's mean is mostly its bags' own, and taking it out would take their signal."""
# A feature that hardly varies at one site must not be blown up to the spread of the others.
_LEAST_SPREAD = 0.1
# A number with so few values, such as a year, can serve as a site.
_MOST_NUMBERS = 20

Moments = tuple[Floats, Floats]
"""Each feature's mean and SD."""


def sites_of(bags: Bags, column: str) -> AnyArray:
    """Each bag's value in the column, as text. Bags with none make one more site, called ""."""
    given, values = has_value(bags, column), bags.metadata[column]
    is_scale = bags.types[column] == "number" and len(np.unique(values)) > _MOST_NUMBERS
    if is_scale or (values.dtype.kind == "f" and (values[given] % 1).any()):
        raise DataError(
            f"{shortened(column)} holds measured values, and milviz can only work within "
            "categories, such as sites. Cut it into a few ranges, or give it the type category."
        )
    return np.where(given, [level_text(each) for each in values.tolist()], "")


@dataclass(frozen=True)
class SiteScaling:
    """Fit it on training bags, apply it to any. Features keep their units."""

    column: str
    of_site: dict[str, Moments]
    of_all: Moments
    spread: Floats
    """Each feature's SD within sites, which every site is given."""

    @classmethod
    def fit(cls, bags: Bags, column: str) -> Self:
        sites = sites_of(bags, column)
        names, codes, counts = np.unique(sites, return_inverse=True, return_counts=True)
        moments = [_moments(bags, codes == at) for at in range(len(names))]
        variances = np.square([sd for _, sd in moments])
        spread = np.sqrt(np.average(variances, axis=0, weights=np.bincount(codes, bags.sizes)))
        known = {str(names[at]): moments[at] for at in np.flatnonzero(counts >= FEWEST_BAGS)}
        return cls(column, known, (_moments(bags, codes >= 0)[0], spread), spread)

    def __call__(self, bags: Bags) -> Bags:
        """A site with too few training bags is scaled by its own, if it brings enough."""
        sites, values = sites_of(bags, self.column), np.empty_like(bags.instances)
        for site in np.unique(sites).tolist():
            own = sites == site
            mean, sd = self.of_site.get(site) or (
                _moments(bags, own) if own.sum() >= FEWEST_BAGS else self.of_all
            )
            factor = self.spread / np.maximum(sd, _LEAST_SPREAD * self.spread).clip(1e-300)
            for bag in np.flatnonzero(own):
                values[bags.rows(bag)] = (bags[bag] - mean) * factor + self.of_all[0]
        return bags.replace(instances=values)

    def notes(self, bags: Bags) -> tuple[str, ...]:
        """Which of these bags' sites the training bags could not scale, and what was done."""
        names, counts = np.unique(sites_of(bags, self.column), return_counts=True)
        unknown = ~np.isin(names, list(self.of_site))
        return site_notes(self.column, names[unknown], counts[unknown])


def site_notes(column: str, names: AnyArray, counts: AnyArray) -> tuple[str, ...]:
    """Of sites that have too few training bags, and bring so many bags to be scored."""
    endings = {
        "with too few training bags was scaled by its own bags, without their labels": (
            counts >= FEWEST_BAGS
        ),
        f"with under {FEWEST_BAGS} bags was not adjusted": counts < FEWEST_BAGS,
    }
    return tuple(
        f"Any {shortened(column)} {ending}: {listed(n or 'none given' for n in names[chosen])}."
        for ending, chosen in endings.items()
        if chosen.any()
    )


def without_sites(bags: Bags, column: str) -> Bags:
    """The bags, scaled by their own sites. To evaluate, pass ``within``, which fits it in folds."""
    return SiteScaling.fit(bags, column)(bags)


def _moments(bags: Bags, chosen: AnyArray) -> Moments:
    means, sds, sizes = (
        bags.statistic("mean")[chosen],
        bags.statistic("sd")[chosen],
        bags.sizes[chosen],
    )
    mean = np.average(means, axis=0, weights=sizes)
    return mean, np.sqrt(np.average(sds**2 + (means - mean) ** 2, axis=0, weights=sizes))
