"""A column's role and type can be changed for any data, and the change holds everywhere."""

import numpy as np
import pytest

import milviz
from tests.ui.app import assert_healthy, choose, open_page, run_shown_python
from tests.ui.test_own_files import bags, drop
from tests.ui.test_shell import address, go_to

pytestmark = pytest.mark.filterwarnings("ignore::milviz.datasets.loading.DataNote")

MOODS = ("sad", "glad")
TABLE = "bag,label,ward,mood,u,v\n" + "".join(
    f"b{row // 2},{row // 2 % 3},{row // 6 + 7},{MOODS[row // 12]},{row}.5,{row * 7 % 24}.25\n"
    for row in range(24)
)


def on_the_table():
    app = drop(open_page("data"), {"cells.csv": TABLE})
    choose(app, view="columns")
    return app.run()


def on_ready_made_bags():
    metadata = {"ward": np.arange(12) // 3 + 7, "mood": ["sad"] * 6 + ["glad"] * 6}
    made = milviz.Bags(np.arange(48.0).reshape(12, 2, 2), np.arange(12) % 3, metadata=metadata)
    return open_page("data", upload=made, view="columns")


@pytest.fixture(params=[on_the_table, on_ready_made_bags])
def app(request):
    return request.param()


def test_a_type_and_an_order_hold_on_another_page(app):
    assert app.selectbox("Type of label").value == "category"
    app.selectbox("Type of label").select("number").run()
    app.selectbox("Type of mood").select("ordered").run()
    app.multiselect("Order of mood").unselect("glad").run()
    go_to(app, "dissimilarity")
    assert_healthy(app)
    assert (bags(app).label_type, bags(app).types["mood"].order) == ("number", ("sad", "glad"))


def test_a_column_becomes_the_group_or_the_label_and_metadata_again(app):
    app.selectbox("Role of ward").select("group").run()
    assert len(set(bags(app).groups)) == 4
    app.selectbox("Role of ward").select("metadata").run()
    assert bags(app).groups is None
    app.selectbox("Role of mood").select("label").run()
    assert bags(app).classes.tolist() == ["glad", "sad"]
    assert app.selectbox("Role of mood").value == "label"
    app.selectbox("Role of label").select("label").run()
    assert bags(app).classes.tolist() == [0, 1, 2]
    assert_healthy(app)


def test_a_type_that_does_not_fit_says_why_and_changes_nothing(app):
    app.selectbox("Type of mood").select("number").run()
    assert "mood cannot be a number" in "".join(each.value for each in (*app.error, *app.warning))
    assert bags(app).types["mood"] == "category"


def test_a_tables_column_becomes_a_feature_or_is_left_out():
    app = on_the_table()
    app.selectbox("Role of v").select("ignore").run()
    assert bags(app).feature_names.tolist() == ["u"]
    app.selectbox("Role of v").select("metadata").run()
    assert app.selectbox("Type of v").value == "number"
    app.selectbox("Role of mood").select("keep").run()
    assert any("mood" in name for name in bags(app).feature_names)


def test_the_address_and_the_script_carry_a_change_to_bundled_data():
    app = open_page("data", data="sites", view="columns")
    app.selectbox("Type of site").select("ordered").run()
    app.selectbox("Role of site").select("group").run()
    reloaded = open_page("data", **address(app))
    for found in (bags(reloaded), run_shown_python(reloaded)["bags"]):
        assert found.types["site"].order == ("A", "B", "C", "D")
        assert found.groups.tolist() == found.metadata["site"].tolist()
