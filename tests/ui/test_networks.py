"""The Data page's choice of a pretrained network, and the owner's say in it."""

# ruff: noqa: F401, F811 (imported fixtures)

import os

import numpy as np
import pytest

import milviz
from milviz import DataError
from milviz.cli import main
from milviz.io.features.pretrained import models
from milviz.io.features.pretrained.models import PICTURE_MODEL, TEXT_MODEL
from milviz.io.features.pretrained.store import STORE_VARIABLE
from milviz.io.options import Options
from milviz.ui.cache import RESULTS
from milviz.ui.data.networks import FEATURES, LAUNCHED_VARIABLE, MODELS_VARIABLE, on_this_server
from milviz.ui.settings import FILE_VARIABLE
from tests.io.networks import REVIEWS, extra, hub, network, of_sentence, photo_folder
from tests.io.photographs import photographs
from tests.io.writers import zipped
from tests.ui.app import assert_healthy, open_page
from tests.ui.test_own_files import bags, drop
from tests.ui.test_shell import address, go_to

pytestmark = pytest.mark.filterwarnings("ignore::milviz.datasets.loading.DataNote")

PHOTOS = {"photos.zip": zipped(photographs())}


@pytest.fixture(autouse=True)
def nothing_remembered():
    RESULTS.drop_mentions(FEATURES)


def click(app, label):
    return next(each for each in app.button if each.label == label).click().run()


def test_a_model_is_downloaded_when_it_is_chosen_and_not_by_a_link(hub):
    app = drop(open_page("data"), PHOTOS)
    assert app.selectbox("read_pretrained").options == ["Colour and texture", PICTURE_MODEL]
    assert not hub.downloads
    app.selectbox("read_pretrained").select(PICTURE_MODEL).run()
    assert_healthy(app)
    assert (len(hub.downloads), bags(app).n_features) == (1, 6)
    assert f"pretrained='{PICTURE_MODEL}'" in app.session_state["_dataset"].code

    hub.held.clear()
    linked = drop(open_page("data", **address(app)), PHOTOS)
    assert len(hub.downloads) == 1
    assert bags(click(linked, "Download the model")).fingerprint == bags(app).fingerprint
    assert bags(app.selectbox("read_pretrained").select("").run()).n_features == 25


def test_text_is_read_by_a_network_until_there_is_no_text_column(hub):
    table = REVIEWS.assign(stars=np.arange(80) % 7 / 2).to_csv(index=False)
    app = drop(open_page("data"), {"reviews.csv": table})
    app.selectbox("read_text").select("review").run()
    assert app.selectbox("read_pretrained").options == ["Words", TEXT_MODEL]
    app.selectbox("read_pretrained").select(TEXT_MODEL).run()
    assert np.array_equal(bags(app).instances, list(map(of_sentence, REVIEWS["review"])))
    assert bags(app.selectbox("read_text").select("").run()).feature_names.tolist() == ["stars"]


def test_the_features_of_an_upload_stay_off_the_disk_and_can_be_removed(
    hub, network, tmp_path, monkeypatch
):
    monkeypatch.delenv(STORE_VARIABLE)
    monkeypatch.setattr("pooch.os_cache", lambda _: tmp_path / "cache")
    for count in (6, 6, 12):
        app = drop(open_page("data"), PHOTOS)
        if count == 12:
            drop(click(app, "Remove my files"), PHOTOS)
        app.selectbox("read_pretrained").select(PICTURE_MODEL).run()
        assert len(network.seen) == count
    assert not (tmp_path / "cache").exists()


@pytest.mark.parametrize(
    ("listed", "allowed"),
    [
        (None, {PICTURE_MODEL}),
        ("none", set()),
        ("", set()),
        ("maker/model, mine", {"maker/model", "mine"}),
        ("any", {PICTURE_MODEL, "maker/model"}),
    ],
)
def test_the_owner_decides_which_models_visitors_may_use(tmp_path, monkeypatch, listed, allowed):
    monkeypatch.chdir(tmp_path)
    for folder in ("mine", "private/model"):
        (tmp_path / folder).mkdir(parents=True)
    if listed is not None:
        monkeypatch.setenv(MODELS_VARIABLE, listed)
    names = {name: name for name in (PICTURE_MODEL, "maker/model", "private/model", "any", "none")}
    for name, given in (names | {"mine": tmp_path / "mine", "root": "/"}).items():
        if name in allowed:
            on_this_server(Options(pretrained=given), is_upload=True)
        else:
            with pytest.raises(DataError, match="does not offer"):
                on_this_server(Options(pretrained=given), is_upload=True)


def test_a_link_cannot_name_a_model_that_is_not_offered(hub, network):
    app = drop(open_page("data", data="upload", file="0", read_pretrained=network.folder), PHOTOS)
    assert "does not offer" in app.error[0].value
    assert not hub.downloads and not network.seen


def test_a_saved_analysis_reads_new_bags_by_its_model_if_that_is_offered(
    hub, tmp_path, monkeypatch
):
    known = milviz.load(photo_folder(tmp_path / "photos"), pretrained="maker/model")
    analysis = milviz.Analysis(known, "lda_mean", folds=2, repeats=1)
    analysis.save(path := tmp_path / "study.milviz")
    hub.held.clear()
    app = drop(open_page("data"), {path.name: path.read_bytes()})
    go_to(app, "classify", view="predict")
    assert "does not offer" in drop(app, PHOTOS).error[0].value
    monkeypatch.setenv(MODELS_VARIABLE, "any")
    drop(app, PHOTOS)
    assert len(hub.downloads) == 1
    assert_healthy(click(app, "Download the model"))
    shown = app.dataframe[0].value.set_index("Bag")["Predicted"]
    assert shown[known.ids].tolist() == analysis.predict(known).to_frame()["predicted"].tolist()


def test_the_launcher_reads_its_file_by_the_model_that_it_is_given(network, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", dict(os.environ))
    monkeypatch.setattr("streamlit.web.cli.main", lambda *_, **__: None)
    monkeypatch.setattr("milviz.commands.launch._free_port", lambda _: 8501)
    photos = str(photo_folder(tmp_path / "photos"))
    monkeypatch.setattr("milviz.ui.jobs._QUIET_SECONDS", 0)
    flags = ["--pretrained", network.folder, "--models", "none", "--components", "2"]
    assert main([photos, "--no-browser", *flags]) == 0
    assert_healthy(app := open_page("data", view="file"))
    assert "The 6 features were standardised and reduced to 2" in " ".join(bags(app).notes)
    assert app.selectbox("read_pretrained").options == ["Colour and texture", network.folder]


def test_without_the_extra_the_page_says_what_it_gains_and_how_to_get_it(monkeypatch):
    monkeypatch.setattr(models, "_RUNTIME", ["absent_runtime"])
    app = drop(open_page("data"), PHOTOS)
    assert bags(app).n_features == 25
    assert any("tells far more" in c.value and models.INSTALL in c.value for c in app.caption)
    assert "read_pretrained" not in [each.key for each in app.selectbox]
