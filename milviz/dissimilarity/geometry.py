"""What a dissimilarity matrix looks like as a space: a map, and how far it is from a true one."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from milviz.arrays import AnyArray, Floats
from milviz.decomposition.projection import (
    MOST_BAGS,
    double_centred,
    sampled_bags,
    with_fixed_signs,
)
from milviz.dissimilarity.distance import Distance, DistanceLike
from milviz.errors import DataError
from milviz.metrics import chance_of_higher, rank_correlation
from milviz.runtime.tabular import Tabular

_MOST_TRIPLES = 1_000_000
_ROUNDING = 1e-9


@dataclass(frozen=True)
class BagMap(Tabular):
    """Each bag as one of the ``points`` in a plane."""

    points: Floats
    shares: tuple[float, float]
    """Each axis's share of the positive eigenvalues."""

    def _headline(self) -> str:
        return "A map of the bags. Its axes hold {:.0%} and {:.0%}.".format(*self.shares)

    def _table(self) -> dict[str, Any]:
        return {"x": self.points[:, 0], "y": self.points[:, 1]}


@dataclass(frozen=True)
class Geometry(Tabular):
    """Four shares from 0 to 1, which are all 0 for distances between points in a plain space."""

    asymmetry: float
    """‖D − Dᵀ‖ / ‖D + Dᵀ‖, in the Frobenius norm."""
    self_distance: float
    """The share of bags that are not at zero from themselves."""
    broken_triangles: float
    """The share of triples of bags in which one side is longer than the other two together."""
    negative_eigenfraction: float
    """The negative eigenvalues' share of all, in absolute value, in classical scaling."""

    def _headline(self) -> str:
        return "How far the matrix is from ordinary distances, for which all four are 0"

    def _table(self) -> dict[str, Any]:
        return {name: [share] for name, share in asdict(self).items()}


@dataclass(frozen=True)
class Separation(Tabular):
    """The dissimilarities of pairs ``within`` a class, and of pairs ``between`` classes."""

    within: Floats
    between: Floats
    closer: float
    """The chance that a pair from one class is closer than a pair from two. Ties count half."""

    def _headline(self) -> str:
        return f"A pair in a class is closer than one across two {self.closer:.0%} of the time."

    def _table(self) -> dict[str, Any]:
        same = np.repeat([True, False], [len(self.within), len(self.between)])
        return {"same_class": same, "dissimilarity": np.r_[self.within, self.between]}

    def _glance(self) -> dict[str, Any]:
        medians = [np.median(self.within), np.median(self.between)]
        return {"pairs": ["within a class", "between classes"], "median": medians}


def is_squared(measure: DistanceLike, metric: str) -> bool:
    """Whether the values grow as squared lengths, so that their roots are the natural distances.

    Parameters
    ----------
    measure : str or Measure
    metric : str
        The instance distance.

    Returns
    -------
    bool

    Examples
    --------
    >>> is_squared("mean_min", "sqeuclidean"), is_squared("mean_min", "manhattan")
    (True, False)
    """
    return Distance.of(measure, metric).squared


def classical_mds(matrix: Floats, *, squared: bool = False) -> BagMap:
    """Points in a plane whose distances follow the symmetrised matrix.

    Above 1,000 bags a sample is scaled and the others are placed against it, by Gower's formula.

    Parameters
    ----------
    matrix : array of shape (bags, bags)
    squared : bool
        Whether the values are squared lengths. The distances then follow their roots.

    Returns
    -------
    BagMap

    Examples
    --------
    >>> classical_mds(np.array([[0.0, 4], [4, 0]]), squared=True).shares
    (1.0, 0.0)
    """
    landmarks = sampled_bags(len(matrix))
    squares = ((matrix[:, landmarks] + matrix[landmarks].T) / 2) ** (1 if squared else 2)
    squares[landmarks, np.arange(len(landmarks))] = 0
    among = squares[landmarks]
    values, vectors = np.linalg.eigh(double_centred(-among / 2))
    real = np.flatnonzero(values > _ROUNDING * values.max())[::-1][:2]
    points, shares = np.zeros((len(matrix), 2)), np.zeros(2)
    axes = with_fixed_signs(vectors[:, real]) / np.sqrt(values[real])
    points[:, : len(real)] = (among.mean(axis=0) - squares) @ axes / 2
    shares[: len(real)] = values[real] / values.clip(min=0).sum()
    return BagMap(points, (float(shares[0]), float(shares[1])))


def geometry(matrix: Floats, *, root: bool = False) -> Geometry:
    """How far a matrix is from symmetric, metric and Euclidean.

    Parameters
    ----------
    matrix : array of shape (bags, bags)
    root : bool
        Whether to examine the square roots of the values.

    Returns
    -------
    Geometry

    Examples
    --------
    >>> squares = np.array([[0.0, 1, 4], [1, 0, 1], [4, 1, 0]])
    >>> geometry(squares).broken_triangles, geometry(squares, root=True).broken_triangles
    (1.0, 0.0)
    """
    part = _sampled(matrix)
    part = np.sqrt(part) if root else part
    part = part / (part.max() or 1.0)
    symmetric = (part + part.T) / 2
    np.fill_diagonal(symmetric, 0)
    values = np.linalg.eigvalsh(double_centred(-(symmetric**2) / 2))
    negative = -values[values < -_ROUNDING * values.max()].sum()
    return Geometry(
        asymmetry=float(np.linalg.norm(part - part.T) / (np.linalg.norm(part + part.T) or 1.0)),
        self_distance=float((part.diagonal() > 0).mean()),
        broken_triangles=_broken_triangles(symmetric),
        negative_eigenfraction=float(abs(negative) / (np.abs(values).sum() or 1.0)),
    )


def class_separation(
    matrix: Floats, labels: AnyArray, groups: AnyArray | None = None
) -> Separation:
    """The dissimilarities of pairs within a class, and of pairs between classes.

    Parameters
    ----------
    matrix : array of shape (bags, bags)
    labels : array of shape (bags,)
    groups : array of shape (bags,), optional
        Pairs within a group are left out, since a patient's bags are alike whatever their class.

    Returns
    -------
    Separation

    Examples
    --------
    >>> matrix = np.array([[0.0, 1, 4], [1, 0, 3], [4, 3, 0]])
    >>> class_separation(matrix, np.array(["a", "a", "b"])).closer
    1.0
    """
    part, chosen = _sampled(matrix), sampled_bags(len(matrix))
    units = chosen if groups is None else groups[chosen]
    same, apart = labels[chosen, None] == labels[chosen], units[:, None] != units
    within, between = np.sort(part[same & apart]), np.sort(part[~same & apart])
    if not (len(within) and len(between)):
        raise DataError(
            "Comparing classes needs two of them, and one with at least two bags or groups."
        )
    return Separation(within, between, chance_of_higher(between, within))


def rank_agreement(one: Floats, other: Floats) -> float:
    """Spearman's correlation of two matrices, off the diagonal.

    Parameters
    ----------
    one, other : arrays of shape (bags, bags)

    Returns
    -------
    float
        NaN if either is constant.

    Examples
    --------
    >>> matrix = np.array([[0.0, 1, 4], [1, 0, 3], [4, 3, 0]])
    >>> round(rank_agreement(matrix, matrix**2), 6)
    1.0
    """
    apart = ~np.eye(min(len(one), MOST_BAGS), dtype=bool)
    return rank_correlation(_sampled(one)[apart], _sampled(other)[apart])


def _sampled(matrix: Floats) -> Floats:
    chosen = sampled_bags(len(matrix))
    return matrix[np.ix_(chosen, chosen)]


def _broken_triangles(distances: Floats) -> float:
    count = len(distances)
    if count**3 <= _MOST_TRIPLES:
        i, j, k = np.indices((count,) * 3).reshape(3, -1)
    else:
        i, j, k = np.random.default_rng(0).integers(count, size=(3, _MOST_TRIPLES))
    distinct = (i != j) & (j != k) & (i != k)
    sides = np.array([distances[i, j], distances[j, k], distances[i, k]])[:, distinct]
    broken = 2 * sides.max(axis=0) > sides.sum(axis=0) * (1 + _ROUNDING)
    return float(broken.mean()) if broken.size else 0.0
