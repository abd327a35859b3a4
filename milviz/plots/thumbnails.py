"""Instances' thumbnails as pictures that a figure or a table can embed."""

import base64
import io

import numpy as np
from PIL import Image

from milviz.arrays import AnyArray

_PIXELS = 64


def thumbnail_strip(thumbnails: AnyArray) -> str:
    """A data address for (count, height, width) grey images side by side, as dark ink on white."""
    grey = thumbnails.astype(float) - thumbnails.min()
    ink = 255 - (255 * grey / (grey.max() or 1)).astype(np.uint8)
    # Enlarged here, since a browser would blur the pixels.
    zoom = max(1, _PIXELS // max(ink.shape[1:]))
    large = ink.repeat(zoom, axis=1).repeat(zoom, axis=2)
    framed = np.pad(large, ((0, 0), (2, 2), (2, 2)), constant_values=160)
    return data_address(Image.fromarray(np.hstack(list(framed))))


def data_address(image: Image.Image) -> str:
    file = io.BytesIO()
    image.save(file, "PNG", compress_level=1)
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"
