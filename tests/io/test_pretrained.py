"""Reading through a network: the cache, progress, the schema and downloads. See test_networks."""

# ruff: noqa: F401, F811 (imported fixtures)

import shutil
import sqlite3
import weakref
from contextlib import closing
from fnmatch import fnmatch

import numpy as np
import pandas as pd
import pytest

import milviz
from milviz import DataError
from milviz.cli import main
from milviz.io.features.pretrained import describing, models
from milviz.io.features.pretrained.store import STORE_VARIABLE
from milviz.io.files import files_at
from milviz.io.options import Options, Question
from milviz.plots.data.sentences import are_sentences
from milviz.ui.data.networks import MODELS_VARIABLE
from milviz.ui.data.opening import Opening
from tests.io.networks import (
    REVIEWS,
    extra,
    hub,
    model_folder,
    network,
    of_sentence,
    photo_folder,
)
from tests.io.photographs import meadow

pytestmark = pytest.mark.filterwarnings("ignore::milviz.datasets.loading.DataNote")

NAME = "maker/model"


@pytest.fixture
def photos(tmp_path):
    return photo_folder(tmp_path / "photos")


def test_a_patch_has_the_features_and_the_thumbnail_of_its_place(network, photos):
    bags = milviz.load(photos, pretrained=network.folder)
    assert set(bags.sizes) == {18 * 14}
    assert np.abs(bags.thumbnails.mean(axis=(1, 2)) - bags.instances[:, :3]).mean() < 1.5
    rows = bags.rows(bags.ids.tolist().index("with_ball0"))
    reddest = (bags.instances[rows, 0] - bags.instances[rows, 1]).argmax()
    red, green, _ = meadow([0, 9], True).getpixel(tuple(bags.coordinates[rows][reddest] + 4))
    assert red - green > 150


def test_each_sentence_keeps_its_own_features_through_sorting_and_batches(network):
    bags = milviz.load(REVIEWS, text="review", pretrained=network.folder)
    assert bags.instance_names.tolist() == REVIEWS["review"].tolist()
    assert np.array_equal(bags.instances, list(map(of_sentence, REVIEWS["review"])))
    assert are_sentences(milviz.load(REVIEWS.assign(review="Bad"), like=bags))


def test_features_are_cached_by_content_and_revision(network, photos, tmp_path):
    first = milviz.load(photos, pretrained=network.folder)
    shutil.copytree(photos, tmp_path / "copy")
    meadow(99, False).save(tmp_path / "copy" / "empty" / "empty0.jpg")
    second = milviz.load(tmp_path / "copy", pretrained=network.folder)
    assert len(network.seen) == 6 + 1
    assert np.array_equal(second[1:].instances, first[1:].instances)
    assert not np.array_equal(second[:1].instances, first[:1].instances)
    milviz.load(photos, pretrained=network.folder, patches=12)
    assert len(network.seen) == 7 + 6
    milviz.load(photos, pretrained=model_folder(tmp_path / "model", "trained further"))
    assert len(network.seen) == 13 + 6


@pytest.mark.parametrize("fault", ["values", "file", "folder"])
def test_a_broken_cache_changes_no_feature(network, tmp_path, monkeypatch, fault):
    first = milviz.load(REVIEWS, text="review", pretrained=network.folder)
    [path] = (tmp_path / "cache").iterdir()
    if fault == "values":
        with closing(sqlite3.connect(path)) as database, database:
            database.execute("UPDATE features SET value = zeroblob(24)")
    elif fault == "file":
        path.write_bytes(b"no database" * 100)
    else:
        monkeypatch.setenv(STORE_VARIABLE, str(path / "below a file"))
    again = milviz.load(REVIEWS, text="review", pretrained=network.folder)
    assert np.array_equal(again.instances, first.instances)


@pytest.mark.parametrize("text", [None, "review"])
def test_progress_rises_and_a_stop_keeps_what_is_done(network, photos, monkeypatch, text):
    monkeypatch.setenv(MODELS_VARIABLE, network.folder)
    REVIEWS.to_csv(table := photos.with_name("reviews.csv"), index=False)
    options = Options(pretrained=network.folder, text=text)
    opening = Opening("mine", files_at(table if text else photos), options)
    count = len(REVIEWS) if text else 6

    def stop(share):
        if share > 0.3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        opening.read(stop)
    assert 0.3 * count <= len(network.seen) <= 0.5 * count
    assert opening.read((shares := []).append).bags is not None
    assert len(network.seen) == count
    assert shares == sorted(shares) and shares[-1] == 1


def test_only_one_decoded_picture_is_held_at_a_time(network, photos, monkeypatch):
    pictures, held = [], []

    def run(image, across, down):
        pictures.append(weakref.ref(image))
        held.append(sum(each() is not None for each in pictures))
        return np.full((across * down, 3), len(held), np.float32)

    monkeypatch.setattr(describing, "_network", lambda *_: run)
    milviz.load(photos, pretrained=network.folder)
    assert held == [1] * 6


@pytest.mark.parametrize("text", [None, "review"])
def test_components_are_those_of_the_networks_features(network, photos, tmp_path, text):
    source, given = (REVIEWS if text else photos), {"pretrained": network.folder, "text": text}
    whole, few = milviz.load(source, **given), milviz.load(source, components=2, **given)
    whole.save(tmp_path / "whole.npz")
    expected = milviz.load(tmp_path / "whole.npz", components=2).instances
    assert few.instances == pytest.approx(expected, abs=1e-3)
    assert milviz.load(source, like=few).instances == pytest.approx(few.instances, abs=1e-4)


def test_a_saved_analysis_reads_new_bags_with_its_own_revision(hub, photos, tmp_path):
    bags = milviz.load(photos, pretrained=NAME)
    analysis = milviz.Analysis(bags, "lda_mean", folds=2, repeats=1)
    assert f"{NAME} (revision aaaaaaaaaaaa)" in analysis.describe()
    analysis.save(tmp_path / "study.milviz")
    expected = analysis.predict(bags).scores

    # On a colleague's computer, after the model has changed.
    hub.held, hub.newest = {}, "b" * 40
    saved = milviz.Analysis.load(tmp_path / "study.milviz")
    with pytest.raises(Question, match=f"pretrained='{NAME}'"):
        saved.predict(photos)
    with pytest.raises(DataError, match=f"features are from {NAME}"):
        milviz.load(photos, like=saved.bags, pretrained="other/model")
    assert hub.downloads == [(NAME, "a" * 40)]
    new = milviz.load(photos, like=saved.bags, pretrained=NAME)
    assert hub.downloads == [(NAME, "a" * 40)] * 2
    assert new.schema["options"]["revision"] == "a" * 40
    assert saved.predict(photos).scores == pytest.approx(expected)

    milviz.load(photos, pretrained=NAME).save(tmp_path / "newer.npz")
    with pytest.raises(DataError, match="another revision"):
        saved.predict(tmp_path / "newer.npz")


def test_a_model_is_downloaded_once_and_only_when_it_is_needed(hub, photos):
    milviz.load(photos)
    milviz.load(REVIEWS, text="review")
    with pytest.raises(DataError, match="no pictures or text"):
        milviz.load(REVIEWS.assign(review=np.arange(80) / 7), pretrained=NAME)
    assert not hub.downloads
    for _ in range(2):
        milviz.load(photos, pretrained=NAME)
    assert len(hub.downloads) == 1


@pytest.mark.parametrize(
    "file", ["modeling.py", "pytorch_model.bin", "model.pt", "model.pkl", "2_Dense/weights.bin"]
)
def test_neither_code_nor_pickles_are_among_the_files_that_are_fetched(file):
    assert not any(fnmatch(file, pattern) for pattern in models._FILES)


def test_a_folder_may_move_but_not_change(network, tmp_path):
    first = milviz.load(REVIEWS, text="review", pretrained=network.folder)
    moved = milviz.load(REVIEWS, like=first, pretrained=model_folder(tmp_path / "moved"))
    assert np.array_equal(moved.instances, first.instances)
    model_folder(tmp_path / "model", "trained further")
    with pytest.raises(DataError, match="not those of revision"):
        milviz.load(REVIEWS, like=first)


def test_options_that_contradict_a_network_are_refused(network, photos):
    for given, words in [
        ({"patch_size": 16}, "leave out features and patch_size"),
        ({"features": np.mean}, "leave out features and patch_size"),
        ({"revision": "main"}, "whole hash"),
        ({"like": milviz.load(photos)}, "no network's"),
    ]:
        with pytest.raises(DataError, match=words):
            milviz.load(photos, pretrained=network.folder, **given)
    with pytest.raises(DataError, match="There is no folder"):
        milviz.load(photos, pretrained=photos / "absent")


def test_the_command_predicts_new_pictures_with_the_same_network(network, photos, tmp_path):
    new, out = photo_folder(tmp_path / "new", 4), tmp_path / "out.csv"
    flags = ["--pretrained", network.folder, "-m", "lda_mean", "-o", out]
    assert main(["predict", *map(str, (photos, new, *flags))]) == 0
    assert len(pd.read_csv(out)) == len(network.seen) == 8


def test_without_the_extra_the_error_says_how_to_install_it(photos, monkeypatch):
    monkeypatch.setattr(models, "_RUNTIME", ["absent_runtime"])
    with pytest.raises(DataError, match=r'pip install "\.\[pretrained\]"'):
        milviz.load(photos, pretrained=NAME)
