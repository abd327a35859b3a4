import base64
import io
import json

import numpy as np
import pytest
from PIL import Image
from streamlit.util import calc_hash

from milviz.datasets.drawn import from_drawing
from milviz.dissimilarity import MEASURES
from milviz.lessons.playground.presets import PRESETS
from tests.ui.app import assert_healthy, open_page, run_shown_python


def sent(app):
    """What the board, its verdict and the matrix were given."""
    return [json.loads(each.proto.json) for each in app.get("bidi_component")]


def test_the_words_the_marks_the_matrix_and_the_script_name_the_same_bags():
    app = open_page("playground", preset="outlier", method="nearest", measure="hausdorff")
    _, verdict, chart = sent(app)
    assert any("**2 of 6 wrong**: A and D." in each.value for each in app.markdown)
    assert (verdict["wrong"], verdict["surface"]) == ([0, 3], None)
    crosses = json.loads(chart["figure"])["data"][-1]
    assert (crosses["y"], crosses["x"]) == ([0, 3], [3, 0])
    assert np.flatnonzero(run_shown_python(app)["wrong"]).tolist() == [0, 3]


def test_the_surface_is_deepest_on_the_concept():
    _, verdict, _ = sent(open_page("playground"))
    image = Image.open(io.BytesIO(base64.b64decode(verdict["surface"].partition(",")[2])))
    depth = np.asarray(image)[..., 3]
    row, column = np.argwhere(depth == depth.max()).mean(axis=0) / len(depth)
    assert (10 * column, 10 - 10 * row) == pytest.approx((7.5, 7.9), abs=0.7)


@pytest.mark.parametrize("points", ["", "0:1,1", "0:1,1;0:2,2;1:3,3"])
def test_too_few_bags_get_advice(points):
    app = open_page("playground", points=points)
    assert_healthy(app)
    assert "two bags of each class" in app.info[0].value
    assert sent(app)[0]["drawing"] == points


@pytest.mark.parametrize(
    "points",
    ["2:1,1", "0:1,11", "0:1,nan", "0:1,1;", "0:1,1;" * 24 + "1:1,1", "0:1,1" + " 1,1" * 200],
    ids=lambda points: points[:12],
)
def test_a_link_with_a_bad_drawing_gets_a_notice_and_the_preset(points):
    app = open_page("playground", points=points)
    assert "is not valid" in app.warning[0].value
    assert sent(app)[0]["drawing"] == PRESETS["concept"].drawing


@pytest.mark.parametrize("page", ["dissimilarity", "classify"])
def test_the_drawing_opens_in_another_page(page):
    points = "0:1,1 2,2;0:1,2;1:8,8;1:9,8 7.5,7"
    app = open_page("playground", points=points, method="nearest", measure="emd")
    app.button(key=f"open_{page}").click().run()
    assert_healthy(app)
    assert app.selectbox(key="measure").value == "emd"
    assert run_shown_python(app)["bags"].fingerprint == from_drawing(points).fingerprint


def test_a_measure_of_ones_own_goes_along():
    app = open_page("playground", measure="custom", o1="max", o3="sum")
    matrix = run_shown_python(app)["matrix"]
    app.button(key="open_dissimilarity").click().run()
    arrays = [each for each in run_shown_python(app).values() if isinstance(each, np.ndarray)]
    assert any(np.array_equal(each, matrix) for each in arrays)


@pytest.mark.parametrize("measure", MEASURES)
def test_every_measure_takes_bags_of_one_point(measure):
    app = open_page("playground", points="0:1,1;0:1,2;1:8,8;1:8,9", method="knnd", measure=measure)
    assert_healthy(app)
    assert len(sent(app)) == 3


@pytest.mark.parametrize("page", ["data", "instances", "prototypes", "classify", "retrieve"])
def test_a_drawing_that_is_handed_in_is_the_data_of_every_page(page):
    drawing = ";".join(f"{k % 2}:{k},{1 + 5 * (k % 2)} {k},3" for k in range(1, 9))
    app = open_page("playground", points=drawing)
    app._page_hash = calc_hash(page)
    assert_healthy(app.run())
    assert app.selectbox(key="data").value == "drawn"
    assert app.query_params["points"] in (drawing, [drawing])
