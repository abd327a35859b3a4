"""A picture as a bag: a grid of patches, each with its features, its place and a thumbnail."""

import math
from dataclasses import dataclass

import numpy as np
from PIL import Image

from milviz.arrays import AnyArray, Floats, Ints
from milviz.io.features.appearance import APPEARANCE, appearance
from milviz.io.features.own import own_features
from milviz.io.features.pretrained.describing import feature_names, patch_features
from milviz.io.files import File
from milviz.io.formats.pixels import pages_of
from milviz.io.options import PATCH_SIZE, PATCHES, Options
from milviz.runtime.limits import Budget, check_decoded

PICTURES = (
    ".jpg",
    ".jpeg",
    ".jfif",
    ".png",
    ".tif",
    ".tiff",
    ".bmp",
    ".gif",
    ".webp",
    ".ppm",
    ".pgm",
)
# A picture's thumbnails together have about this many pixels, however many patches there are.
_THUMBNAIL_PIXELS = PATCHES * PATCH_SIZE**2
_BYTES_A_VALUE_IN_WORK = 48


@dataclass(frozen=True)
class Patches:
    """``corners`` are each patch's left and top, in pixels, with the upright pages side by side."""

    features: AnyArray
    feature_names: list[str] | None
    corners: Floats
    pages: Ints
    thumbnails: AnyArray


def read_picture(file: File, options: Options) -> Patches:
    """Row by row. All pictures are cut alike whatever their size, so a small copy matches."""
    count, side = options.patch_count, options.patch_size or PATCH_SIZE
    shown = max(4, math.isqrt(_THUMBNAIL_PIXELS // count))
    work = 1 if options.features else _BYTES_A_VALUE_IN_WORK
    check_decoded(3 * count * side**2 * work, f"The patches of {file.name}")

    def needed(width: int, height: int) -> int:
        # A network's cells are seldom wider than the usual patch.
        cell = PATCH_SIZE if options.pretrained else 2 * max(side, shown)
        return cell * max(_grid(width, height, count))

    features, thumbnails, budget = list[AnyArray](), list[AnyArray](), Budget(file.name)
    for image, size in pages_of(file, options, needed):
        if not features:
            (width, height), (across, down) = size, _grid(*size, count)
        thumbnails.append(_cut(image, across, down, shown))
        if options.pretrained:
            features.append(patch_features(image, across, down, options))
        else:
            patches = thumbnails[-1].copy() if shown == side else _cut(image, across, down, side)
            own = options.features
            features.append(own_features(own, patches, file.name) if own else appearance(patches))
        budget.spend(features[-1].nbytes + thumbnails[-1].nbytes)
    pages, places = np.divmod(np.arange(len(features) * across * down), across * down)
    below, beside = np.divmod(pages, math.isqrt(len(features) - 1) + 1)
    rows, columns = np.divmod(places, across)
    left, top = (columns + beside * across) * width / across, (rows + below * down) * height / down
    names = None if options.features else list(APPEARANCE)
    if options.pretrained:
        names = feature_names(options, features[0].shape[1])
    corners = np.column_stack([left, top])
    return Patches(np.vstack(features), names, corners, pages + 1, np.concatenate(thumbnails))


def _grid(width: int, height: int, count: int) -> tuple[int, int]:
    """About ``count`` patches that are about square."""
    across, down = (math.sqrt(count * ratio) for ratio in (width / height, height / width))
    return min(count, max(1, round(across))), min(count, max(1, round(down)))


def _cut(image: Image.Image, across: int, down: int, side: int) -> AnyArray:
    pixels = np.asarray(image.resize((across * side, down * side), Image.Resampling.BICUBIC))
    grid = pixels.reshape(down, side, across, side, 3).swapaxes(1, 2)
    return grid.copy().reshape(-1, side, side, 3)
