import json

import numpy as np
import pytest

import milviz
from milviz.inspection.instances import instance_table
from tests.inspection.test_confounding import two_sites
from tests.inspection.test_kinds import cells
from tests.ui.app import assert_healthy, figures, open_page, run_shown_python
from tests.ui.test_dissimilarity_page import ODD_DATA, drawn

ILL = np.arange(20) % 2
BAGS = cells(np.array(["healthy", "tumour"])[ILL], 2 * ILL, size=16)
BAGS = BAGS.replace(
    coordinates=np.tile(np.argwhere(np.ones((4, 4))), (20, 1)),
    instance_metadata={
        **BAGS.instance_metadata,
        "theirs": np.where(np.arange(320) == 40, 9, np.nan),
    },
)


@pytest.fixture(autouse=True)
def scripts_load_the_upload(monkeypatch):
    load = milviz.load
    monkeypatch.setattr(milviz, "load", lambda name: BAGS if name == "mine.npz" else load(name))


def text_of(app):
    return " ".join(each.value for each in app.markdown)


@pytest.mark.parametrize("by", ["kind", "score", "column:label", "column:type"])
def test_the_script_gives_the_map_in_every_colouring(by):
    app = open_page("instances", upload=BAGS, map=by, by="")
    assert_healthy(app)
    assert drawn(run_shown_python(app)["figure"]) == drawn(figures(app)[1])
    assert "differs between the classes" in text_of(app) and "have type blast" in text_of(app)


def test_the_page_opens_on_the_users_own_types():
    app = open_page("instances", upload=BAGS)
    assert "1 of the 5 types in type differs" in text_of(app) and "**blast.**" in text_of(app)
    assert app.dataframe[-1].value.iloc[0].tolist()[:2] == ["blast", 0.001]
    assert drawn(run_shown_python(app)["shares"]) == drawn(figures(app)[0])
    found = text_of(app.selectbox(key="by").select("").run())
    assert "kinds of instance differs" in found and ": high e" in found and "Other seeds" in found


def test_with_neighbourhoods_the_page_opens_on_niches():
    app = open_page("instances", upload=BAGS, around="of_type")
    assert_healthy(app)
    assert "kinds of instance" in text_of(app) and "types in type" not in text_of(app)


def test_measurements_among_each_type():
    app = open_page("instances", upload=BAGS, view="measurements")
    assert "1 of the 5 features differs" in text_of(app)
    table = app.selectbox(key="among").select("type").run().dataframe[0].value
    assert len(table) == 25 and "None of the 25 pairs of a feature and a type" in text_of(app)
    found = run_shown_python(app)["differences"]
    np.testing.assert_array_equal(found.effect[found.ranked], table.effect)


def test_the_most_telling_instances_are_the_planted_ones_and_the_table_places_them():
    app = open_page("instances", upload=BAGS, view="telling")
    script = run_shown_python(app)
    top = np.argsort(-script["scores"])[:15]
    assert (BAGS.instance_metadata["type"][top] == "blast").all()
    assert drawn(script["top"])[0]["x"] == drawn(figures(app)[1])[0]["x"]
    assert "speaks for class tumour" in text_of(app)
    table = instance_table(BAGS, script["kinds"], script["scores"])
    row = {title: values[22].item() for title, values in table.items()}
    kind, score = BAGS.instance_metadata["type"][22], script["scores"][22]
    place = {"bag": "1", "bag label": "tumour", "source row": 22, "x": 1, "y": 2}
    known = {title: values[22].item() for title, values in BAGS.instance_metadata.items()}
    assert row.items() >= {**place, "kind": kind, "score": score, "type": known["type"]}.items()


def test_a_users_own_scores_are_drawn_at_their_coordinates():
    app = open_page("instances", upload=BAGS, view="bag", scores="column:theirs")
    assert_healthy(app)
    assert "**Bag 2**" in text_of(app) and "your column theirs" in text_of(app)
    assert json.loads(figures(app)[0])["data"][0]["marker"]["cmax"] == 9


def test_scores_from_a_method_at_chance_come_with_a_warning():
    noise = BAGS.replace(labels=np.arange(20) // 2 % 2)
    assert "no better than luck" in text_of(open_page("instances", upload=noise, view="telling"))


@pytest.mark.parametrize("view", ["kinds", "measurements", "telling", "bag"])
@pytest.mark.parametrize("name", ODD_DATA)
def test_odd_data_draws_or_says_why_not(name, view):
    app = open_page("instances", upload=ODD_DATA[name], view=view)
    assert_healthy(app)
    if view == "measurements":
        assert figures(app) or "No test is made" in text_of(app)
    elif view == "kinds" or name == "numeric label":
        assert figures(app)
    else:
        [reason] = (each.value for each in app.info)
        assert "needs bags of two classes" in reason or "fewer bags than folds" in reason


@pytest.mark.parametrize("view", ["kinds", "telling", "bag"])
def test_the_warning_of_a_confounder_stands_beside_the_result(view):
    app = open_page("instances", upload=two_sites(8, 2), view=view)
    assert not app.warning and "within='site'" in app.code[0].value
    [warning] = next(each for each in app.button if "off" in each.label).click().run().warning
    assert "site goes with both the label and the features" in warning.value


def test_one_kind_is_not_said_to_be_tested():
    assert "All instances are of one kind" in text_of(open_page("instances", upload=BAGS, kinds=1))
