"""Stand-ins for a pretrained network and for the hub, so that most tests need not import torch."""

import os
import zlib
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from milviz.io.features.pretrained import describing
from milviz.io.features.pretrained.models import is_installed
from milviz.io.features.pretrained.store import STORE_VARIABLE
from tests.io.photographs import photographs

REVIEWS = pd.DataFrame(
    [
        (
            f"shop{bag}",
            bag % 2,
            f"No. {bag}{place} was {('fine', 'broken')[bag % 2]}{'!' * place}",
        )
        for bag in range(8)
        for place in range(10)
    ],
    columns=["bag", "label", "review"],
)


@pytest.fixture
def extra(tmp_path, monkeypatch):
    """The extra is installed, and no features are cached."""
    if not is_installed():
        reason = "install milviz[pretrained], with make pretrained"
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)
    monkeypatch.setenv(STORE_VARIABLE, str(tmp_path / "cache"))


def model_folder(path, weights="first"):
    path.mkdir(parents=True, exist_ok=True)
    (path / "model.safetensors").write_text(weights)
    return str(path)


def photo_folder(path, count=3):
    for name, content in photographs(count).items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(content)
    return path


def of_sentence(sentence):
    return np.random.default_rng(zlib.crc32(sentence.encode())).random(6, np.float32)


@pytest.fixture
def network(extra, tmp_path, monkeypatch):
    """A model's ``folder``, and all that its network has ``seen``. A patch is its mean colour."""
    seen = []

    def of_picture(image, across, down):
        seen.append(image.size)
        colours = np.asarray(image.resize((across, down), Image.Resampling.BOX), np.float32)
        return np.concatenate([colours, np.sqrt(colours)], axis=2).reshape(-1, 6)

    def of_text(sentences):
        seen.extend(sentences)
        return np.array(list(map(of_sentence, sentences)))

    kinds = {"pictures": of_picture, "text": of_text}
    monkeypatch.setattr(describing, "_network", lambda name, revision, kind: kinds[kind])
    return SimpleNamespace(folder=model_folder(tmp_path / "model"), seen=seen)


@pytest.fixture
def hub(network, tmp_path, monkeypatch):
    """It lists its ``downloads``. ``newest`` is the revision of every model, and ``held`` ours."""
    import huggingface_hub

    state = SimpleNamespace(downloads=[], newest="a" * 40, held={})

    def tree(name, revision):
        if (name, revision) not in state.held:
            raise huggingface_hub.errors.CachedRepoTreeNotFoundError(name)

    def snapshot(name, revision, allow_patterns, local_files_only=False):
        if not local_files_only:
            state.downloads.append((name, commit := revision or state.newest))
            folder = model_folder(tmp_path / "hub" / name / commit)
            state.held[name, revision] = state.held[name, commit] = folder
        return state.held[name, revision]

    monkeypatch.setattr(huggingface_hub, "get_cached_repo_tree", tree)
    monkeypatch.setattr(huggingface_hub, "snapshot_download", snapshot)
    return state
