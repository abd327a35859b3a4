"""Pretrained networks on real photographs and reviews: what they find, and what loading costs.

It needs ``milviz[pretrained]``, and MILVIZ_SAMPLES with ``tiles``, ``tile_masks`` and ``insects``
in ``pictures``, and ``text/amazon_cells_labelled.txt``. To run one table alone:
``python -m benchmarks.pretrained accuracy``, or ``speed``.
"""

import os
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd
from PIL import Image

import milviz
from benchmarks.measuring import print_table, seconds
from milviz.arrays import Floats
from milviz.datasets.loading import DataNote
from milviz.io.features.pretrained.models import PICTURE_MODEL, TEXT_MODEL, is_installed
from milviz.io.features.pretrained.store import STORE_VARIABLE
from milviz.plots.thumbnails import grid_cells

SEEDS = (0, 1, 2)
BAGS, REVIEWS, COMPLAINTS = 120, 5, 2


def review_bags(samples: Path, seed: int) -> pd.DataFrame:
    """Every other bag has two complaints among its five reviews. No review is in two bags."""
    lines = (samples / "text" / "amazon_cells_labelled.txt").read_text().splitlines()
    random = np.random.default_rng(seed)
    complaints, praise = (
        list(random.permutation(sorted({line[:-2] for line in lines if line.endswith(mark)})))
        for mark in "01"
    )
    rows = [
        (bag, bag % 2, (complaints if bag % 2 and place < COMPLAINTS else praise).pop())
        for bag in range(BAGS)
        for place in range(REVIEWS)
    ]
    return pd.DataFrame(rows, columns=["bag", "label", "review"])


def on_the_defect(bags: milviz.Bags, scores: Floats, masks: Path) -> float:
    """The share of defective tiles whose highest patch overlaps the outline of the defect."""
    hits = []
    for position, name in enumerate(bags.ids):
        if (path := masks / f"{name}.png").exists():
            cells = grid_cells(bags, position)
            assert cells is not None
            mask = np.asarray(Image.open(path).convert("L")) > 127
            cell = cells[scores[bags.rows(position)].argmax()]
            size = mask.shape[::-1] / (cells.max(axis=0) + 1)
            (left, top), (right, bottom) = np.round([cell * size, (cell + 1) * size]).astype(int)
            hits.append(mask[top:bottom, left:right].any())
    return float(np.mean(hits))


def _figures(samples: Path, pictures: str | None, text: str | None) -> Iterator[list[float]]:
    evaluate = partial(milviz.evaluate, method="attention", folds=5, repeats=1)
    tiles = milviz.load(samples / "pictures" / "tiles", pretrained=pictures)
    results = [evaluate(tiles, random_state=seed, positive="defect") for seed in SEEDS]
    yield [each.score for each in results]
    masks = samples / "pictures" / "tile_masks"
    yield [on_the_defect(tiles, np.asarray(each.instance_scores), masks) for each in results]
    insects = milviz.load(samples / "pictures" / "insects", pretrained=pictures)
    yield [evaluate(insects, random_state=seed).score for seed in SEEDS]
    read = partial(milviz.load, text="review", pretrained=text)
    yield [evaluate(read(review_bags(samples, seed)), random_state=seed).score for seed in SEEDS]


def accuracy(samples: Path) -> None:
    titles = ("tiles: AUC", "tiles: top patch on the defect", "ants and bees: AUC", "reviews: AUC")
    columns = [
        [f"{np.mean(each):.3f} ({min(each):.2f} to {max(each):.2f})" for each in figures]
        for figures in (_figures(samples, None, None), _figures(samples, PICTURE_MODEL, TEXT_MODEL))
    ]
    print_table(("mean of 3 seeds", "built-in", "pretrained"), zip(titles, *columns, strict=True))


def _timed(load: Callable[[], object]) -> tuple[float, float]:
    """The seconds that ``load`` takes, and those of them inside the network's forward passes."""
    hooks: Any = import_module("torch.nn.modules.module")
    started: list[float] = []
    passes: list[float] = []

    def leave(*_: object) -> None:
        taken = time.perf_counter() - started.pop()
        if not started:
            passes.append(taken)

    with (
        hooks.register_module_forward_pre_hook(lambda *_: started.append(time.perf_counter())),
        hooks.register_module_forward_hook(leave),
    ):
        start = time.perf_counter()
        load()
        return time.perf_counter() - start, sum(passes)


def _speed_rows(samples: Path) -> Iterator[tuple[str, ...]]:
    pictures = partial(milviz.load, pretrained=PICTURE_MODEL)
    text = partial(milviz.load, text="review", pretrained=TEXT_MODEL)
    loads = {
        "160 tiles, with the start of the runtime": partial(pictures, samples / "pictures/tiles"),
        "153 ants and bees": partial(pictures, samples / "pictures/insects"),
        "600 reviews, with the start of the model": partial(text, review_bags(samples, 0)),
        "600 reviews": partial(text, review_bags(samples, 0)),
    }
    for title, load in loads.items():
        with (
            tempfile.TemporaryDirectory() as empty,
            patch.dict(os.environ, {STORE_VARIABLE: empty}),
        ):
            (taken, passes), (again, _) = _timed(load), _timed(load)
        yield title, seconds(taken), seconds(passes), f"{taken / passes:.2f}×", seconds(again)


def speed(samples: Path) -> None:
    print_table(("data", "loading", "forward passes", "ratio", "again"), _speed_rows(samples))


def main(*tables: str) -> None:
    if not (is_installed() and (samples := os.environ.get("MILVIZ_SAMPLES"))):
        print("This needs milviz[pretrained] and MILVIZ_SAMPLES.\n")
        return
    with warnings.catch_warnings(action="ignore", category=DataNote):
        for table in tables or ("speed", "accuracy"):
            {"speed": speed, "accuracy": accuracy}[table](Path(samples))


if __name__ == "__main__":
    main(*sys.argv[1:])
