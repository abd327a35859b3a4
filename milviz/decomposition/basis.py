"""The principal components that ``load(components=...)`` keeps, as a map and as plain data."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from milviz.arrays import AnyArray, Floats
from milviz.bags.components import component_names
from milviz.decomposition.projection import widest_directions, with_fixed_signs
from milviz.errors import DataError, decoding
from milviz.runtime.blas import single_threaded_blas
from milviz.runtime.wording import counted

# BLAS rounds a row by the shape of its product. With one shape, copies of a bag stay copies.
_BLOCK = 192
# A direction with less of the variance is rounding noise.
_LEAST_SHARE = 1e-10


@dataclass(frozen=True, eq=False)
class Basis:
    """``(x − mean) @ weights``: the principal components of a sample's standardised features."""

    features: Sequence[str]
    mean: Floats
    medians: Floats
    """What missing cells become."""
    weights: Floats
    variance_kept: float
    """The components' share of the sample's variance."""
    sample_size: int

    @classmethod
    @single_threaded_blas()
    def fit(cls, sample: AnyArray, features: Sequence[str], count: int) -> Self:
        """There are fewer than ``count`` if the sample spans fewer directions."""
        gaps = ~np.isfinite(sample)
        medians = np.array(
            [np.median(c[~g]) if not g.all() else 0 for c, g in zip(sample.T, gaps.T, strict=True)],
            float,
        )
        points = np.where(gaps, medians.astype(sample.dtype), sample)
        varies = points.min(axis=0) < points.max(axis=0)
        if not varies.any():
            raise DataError("No feature varies, so there are no principal components.")
        mean = points.mean(axis=0, dtype=float).astype(points.dtype)
        points -= mean
        sds = np.sqrt(np.einsum("ij,ij->j", points, points, dtype=float) / len(points))
        factors = varies / np.where(varies, sds, 1)
        points *= factors.astype(points.dtype)
        squares, axes = widest_directions(points, count + 16, rounds=4)
        shares = squares[:count] / (len(points) * varies.sum())
        shares = shares[shares > max(_LEAST_SHARE, np.finfo(points.dtype).eps)]
        weights = with_fixed_signs(axes[:, : len(shares)]) * factors[:, None]
        return cls(features, mean.astype(float), medians, weights, float(shares.sum()), len(points))

    def __call__(self, rows: AnyArray) -> AnyArray:
        """Computed in single precision if that holds the rows. A missing cell spoils its row."""
        dtype = np.result_type(rows.dtype, np.float32)
        mean, weights = self.mean.astype(dtype), self.weights.astype(dtype)
        block = np.zeros((_BLOCK, len(mean)), dtype)
        points = np.empty((len(rows), weights.shape[1]), dtype)
        with np.errstate(all="ignore"):
            for top in range(0, len(rows), _BLOCK):
                part = rows[top : top + _BLOCK]
                np.subtract(part, mean, out=block[: len(part)])
                points[top : top + _BLOCK] = (block @ weights)[: len(part)]
        return points

    @property
    def names(self) -> list[str]:
        digest = hashlib.sha256(self.mean.tobytes() + self.weights.tobytes())
        return component_names(self.weights.shape[1], digest.hexdigest())

    @property
    def note(self) -> str:
        return (
            f"The {counted(len(self.features), 'feature')} were standardised and reduced to "
            f"{counted(self.weights.shape[1], 'principal component')}. These keep "
            f"{self.variance_kept:.0%} of the variance of the sample that they were fitted on: "
            f"{counted(self.sample_size, 'instance')} from across all the bags, including those "
            "that are later tested. No label was used."
        )

    def plain(self) -> dict[str, Any]:
        """As a schema holds it. A list of the numbers would take four times the memory."""
        table = np.column_stack([self.mean, self.medians, self.weights]).astype("<f8")
        return {
            "features": list(self.features),
            "numbers": base64.b64encode(table.tobytes()).decode(),
            "variance_kept": self.variance_kept,
            "sample_size": self.sample_size,
        }

    @classmethod
    def of(cls, plain: Mapping[str, Any]) -> Self:
        with decoding("The schema's projection", "one of milviz's"):
            names = plain["features"]
            table = np.frombuffer(base64.b64decode(plain["numbers"]), "<f8").reshape(len(names), -1)
            sample = plain["variance_kept"], plain["sample_size"]
            return cls(names, table[:, 0], table[:, 1], table[:, 2:], *sample)
