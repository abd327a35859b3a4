"""A matrix as the app and the command line save it. An approximation says so in the file."""

from typing import Any

from milviz.arrays import AnyArray, Floats
from milviz.dissimilarity.distance import Distance


def matrix_columns(matrix: Floats, ids: AnyArray, distance: Distance) -> list[tuple[str, Any]]:
    """For CSV: the bags' ids along both edges."""
    corner = f"bag ({distance.name})" if distance.approximate else "bag"
    return [(corner, ids), *zip(ids.tolist(), matrix.T, strict=True)]


def matrix_arrays(matrix: Floats, ids: AnyArray, distance: Distance) -> dict[str, Any]:
    """For NPZ."""
    made_by = {"measure": distance.name, "metric": distance.metric}
    return {"matrix": matrix, "ids": ids, **made_by, "approximate": distance.approximate}
