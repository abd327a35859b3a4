"""The preview of a file, and the Data page's closer looks."""

import numpy as np
import pytest

from milviz import Bags
from milviz.ui.settings import FILE_VARIABLE
from tests.io.writers import WRITERS, example, frame
from tests.ui.app import assert_healthy, figures, open_page
from tests.ui.test_shell import address

BAGS = example()


@pytest.fixture
def launch(tmp_path, monkeypatch):
    def launched(name, content, **address):
        (tmp_path / name).write_bytes(content)
        monkeypatch.setenv(FILE_VARIABLE, str(tmp_path / name))
        return open_page("data", **address)

    return launched


def current(app):
    return app.session_state["_dataset"]


def test_the_launchers_file_gets_its_questions(launch):
    table = frame(BAGS).rename(columns={"label": "toxic"}).assign(sweet=BAGS.bag_of_instance // 3)
    table.loc[0, "f2"] = None
    app = launch("two.csv", table.to_csv(index=False).encode())
    assert "toxic and sweet" in app.warning[0].value
    app.selectbox("read_label").select("sweet").run()
    assert app.dataframe[0].value.to_numpy().tolist() == [["row 2", "f2", ""]]
    app.radio("read_missing").set_value("drop_rows").run()
    assert_healthy(app)
    assert current(app).bags.labels.tolist() == [0, 0, 0, 1, 1, 1]
    assert current(app).code == "milviz.load('two.csv', label='sweet', missing='drop_rows')"


def test_a_link_carries_the_corrections_of_the_launchers_file(launch):
    app = launch("bags.csv", WRITERS["comma.csv"](BAGS), view="file")
    app.selectbox("read_label").select("").run()
    student = open_page("data", **address(app))
    assert current(student).bags.labels is None
    assert current(open_page("data")).bags.labels is not None


def test_a_correction_that_fails_leaves_the_data(launch):
    app = launch("bags.csv", WRITERS["comma.csv"](BAGS), view="file")
    before = current(app).bags
    app.selectbox("read_label").select("f1").run()
    assert "more than one label" in app.error[0].value
    assert current(app).bags is before
    app.selectbox("read_label").select("").run()
    assert current(app).bags.labels is None


@pytest.mark.parametrize("name", ["sheet.xlsx", "slides.zip", "saved.npz", "cell.mat"])
def test_each_kind_of_file_has_a_preview(launch, name):
    app = launch(name, WRITERS[name](BAGS), view="file")
    assert_healthy(app)
    assert "6 bags, 16 instances, 3 features" in app.success[0].value


def test_an_upload_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setenv("MILVIZ_MAX_UPLOAD_MB", "0.0005")
    app = open_page("data")
    app.file_uploader[0].set_value([("a.csv", WRITERS["comma.csv"](BAGS), "text/csv")]).run()
    assert "the limit is" in app.error[0].value
    assert current(app).bags.name == "musk1"


@pytest.mark.parametrize("bags", [Bags([[[1.0]]]), BAGS.replace(coordinates=np.eye(16, 2))])
def test_the_closer_looks(bags):
    health, features, instances = (
        open_page("data", upload=bags, view=view) for view in ("health", "features", "instances")
    )
    for app in (health, features, instances):
        assert_healthy(app)
    assert any("Class balance" in warning.value for warning in health.warning)
    assert len(figures(features)) == 1
    assert instances.dataframe[0].value["f1"].tolist() == bags[0][:, 0].tolist()
    assert len(figures(instances)) == (bags.coordinates is not None)
