"""The features of a picture or of sentences: from the store, or else from the network."""

import hashlib
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from milviz.arrays import AnyArray
from milviz.errors import DataError, decoding
from milviz.io.features.pretrained.models import folder_of, is_installed
from milviz.io.features.pretrained.store import DiskStore
from milviz.io.options import Options
from milviz.runtime.limits import check_cells
from milviz.runtime.parallel import Progress, reporting

# Raise it when a change here or in ``networks`` alters features, so that stored ones lapse.
_RECIPE = 1
_SENTENCES_A_BATCH = 32
# A network uses all cores, and a tokenizer serves one thread at a time.
_turn = threading.Lock()


def patch_features(image: Image.Image, across: int, down: int, options: Options) -> AnyArray:
    """A row for each cell of the grid, in reading order. The options are ``pinned``."""
    content = f"{image.size} {across} {down} ".encode() + image.tobytes()
    [features] = _stored([content], "pictures", options, lambda run, _: [run(image, across, down)])
    return features.reshape(across * down, -1)


def sentence_features(
    sentences: Sequence[str], name: str, options: Options, progress: Progress | None
) -> AnyArray:
    """A row for each sentence. The options are ``pinned``."""
    # Sentences of like length need the least padding, and the slowest go first.
    order = np.argsort([-len(sentence) for sentence in sentences], kind="stable")
    features = np.empty((0, 0), np.float32)
    for start in reporting(range(0, len(order), _SENTENCES_A_BATCH), progress):
        rows = order[start : start + _SENTENCES_A_BATCH]
        contents = [sentences[row].encode(errors="replace") for row in rows]
        batch = _stored(
            contents, "text", options, lambda run, new: run(list(map(bytes.decode, new)))
        )
        if not start:
            check_cells(len(order), len(batch[0]), name, options.value_bytes)
            features = np.empty((len(order), len(batch[0])), np.float32)
        features[rows] = batch
    return features


def feature_names(options: Options, count: int) -> list[str]:
    """They name the model, so that no other's pass for them. A folder may yet be renamed."""
    name, revision = options.pretrained or "", options.revision or ""
    model = f"network {revision[:6]}" if Path(name).is_absolute() else name.rpartition("/")[2]
    return [f"{model} {number + 1}" for number in range(count)]


@contextmanager
def network_progress(options: Options) -> Iterator[Progress | None]:
    """A bar in a terminal or a notebook, if a network is to take more than a moment."""
    if not (options.pretrained and is_installed()):
        yield None
        return
    from tqdm.auto import tqdm

    look = "{l_bar}{bar}| {remaining} left"
    with tqdm(desc="Features", total=1, bar_format=look, delay=1, leave=False, disable=None) as bar:
        yield lambda share: bar.update(share - bar.n)


def _stored(
    contents: list[bytes], kind: str, options: Options, compute: Callable[[Any, list[bytes]], Any]
) -> list[AnyArray]:
    """``compute`` gets the network, and the contents whose features the store lacks."""
    lead = f"{_RECIPE} {options.revision} {kind} ".encode()
    keys = [hashlib.sha256(lead + content).digest() for content in contents]
    store = options.store or DiskStore(str(options.revision))
    found = store.read(keys)
    if new := {key: each for key, each in zip(keys, contents, strict=True) if key not in found}:
        with _turn, decoding(str(options.pretrained), f"a network for {kind} that milviz can run"):
            arrays = compute(_network(options.pretrained, options.revision, kind), [*new.values()])
        if not np.isfinite(arrays).all():
            raise DataError(f"{options.pretrained} gives features that are no numbers.")
        computed = {key: array.tobytes() for key, array in zip(new, arrays, strict=True)}
        store.write(computed)
        found |= computed
    return [np.frombuffer(found[key], np.float32) for key in keys]


@lru_cache(maxsize=2)
def _network(name: str, revision: str, kind: str) -> Any:
    from milviz.io.features.pretrained.networks import PictureNetwork, TextNetwork

    return (TextNetwork if kind == "text" else PictureNetwork)(folder_of(name, revision), name)
