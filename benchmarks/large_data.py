"""The large-bag data: bags of Fashion-MNIST pictures, a few of which decide."""

import gzip
import os
from pathlib import Path

import numpy as np

from milviz import Bags

FOLDER = Path(os.environ.get("FASHION_MNIST", "/usr/share/datasets/fashion-mnist"))
"""Where Debian's dataset-fashion-mnist puts the four files."""
PRODUCTS = {"trousers": 1, "handbags": 8, "ankle boots": 9}


def boot_bags(witnesses: float = 0.02, seed: int = 0, product: str = "ankle boots") -> Bags:
    """100 bags of 300 to 700 pictures, none used twice. Every other bag has a few of a product."""
    pictures = np.concatenate([_read(f"{part}-images-idx3", 16) for part in ("train", "t10k")])
    products = np.concatenate([_read(f"{part}-labels-idx1", 8) for part in ("train", "t10k")])
    random = np.random.default_rng(seed)
    stock = [random.permutation(np.flatnonzero(products == kind)).tolist() for kind in range(10)]
    rows = []
    for number, size in enumerate(random.integers(300, 701, 100)):
        few = round(witnesses * size) * (number % 2)
        others = random.multinomial(size - few, random.dirichlet(np.full(9, 3)))
        counts = np.insert(others, PRODUCTS[product], few)
        rows.append([stock[kind].pop() for kind, count in enumerate(counts) for _ in range(count)])
    order = np.concatenate([random.permutation(each) for each in rows])
    images = pictures.reshape(-1, 28, 28)[order]
    return Bags.from_instances(
        images.reshape(len(order), -1) / np.float32(255),
        list(map(len, rows)),
        labels=np.arange(100) % 2,
        instance_labels=(products[order] == PRODUCTS[product]).astype(int),
        thumbnails=images,
        dtype=np.float32,
    )


def _read(name: str, header: int) -> np.ndarray:
    return np.frombuffer(gzip.decompress((FOLDER / f"{name}-ubyte.gz").read_bytes())[header:], "u1")
