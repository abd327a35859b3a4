import json

import numpy as np
import pytest

import milviz
from milviz.dissimilarity import MEASURES
from milviz.dissimilarity.geometry import rank_agreement
from milviz.plots.theme import label_name
from milviz.runtime.wording import short
from milviz.ui.text import escape
from tests.dissimilarity.test_approximation import mixtures
from tests.inspection.cohort import cohort
from tests.ui.app import assert_healthy, figures, open_page, run_shown_python


@pytest.mark.parametrize(
    "settings",
    [
        *({"measure": name} for name in MEASURES),
        {"measure": "custom", "symmetric": 0, "o2": "median", "metric": "cosine"},
        {"metric": "manhattan", "standardize": 0, "order": "cluster"},
    ],
    ids=str,
)
def test_the_heading_the_working_and_the_script_agree_on_a_cell(settings):
    app = open_page("dissimilarity", first=3, second=60, **settings)
    assert_healthy(app)
    cell = short(run_shown_python(app)["D"][3, 60], 5)
    assert any(f"bag 4 to bag 61: **{escape(cell)}**" in each.value for each in app.markdown)
    assert cell in figures(app)[1]


def test_the_builder_names_a_preset():
    app = open_page("dissimilarity", measure="custom", o3="max", o5="min")
    assert "This is **Modified Hausdorff**." in [each.value for each in app.caption]
    app.toggle(key="symmetric").set_value(False).run()
    assert "This has no name yet." in [each.value for each in app.caption]


def test_a_chosen_bag_does_not_outlive_its_data():
    app = open_page("dissimilarity", data="elephant", first=150)
    app.selectbox(key="data").set_value("musk1").run()
    assert_healthy(app)
    assert app.selectbox(key="first").value < 92


def drawn(figure):
    return json.loads(figure if isinstance(figure, str) else figure.to_json())["data"]


def test_the_script_gives_the_order_the_second_measure_and_the_map():
    app = open_page("dissimilarity", view="compare", order="cluster", measure2="emd")
    script = run_shown_python(app)
    assert drawn(script["figure"]) == drawn(figures(app)[0])
    assert drawn(script["figure2"]) == drawn(figures(app)[3])
    app = open_page("dissimilarity", view="space", metric="manhattan")
    script = run_shown_python(app)
    assert drawn(script["figure"]) == drawn(figures(app)[0])
    assert drawn(milviz.plots.associations_figure(script["rows"])) == drawn(figures(app)[1])


def test_the_working_says_what_its_cells_are():
    def captions(**settings):
        return " ".join(each.value for each in open_page("dissimilarity", **settings).caption)

    assert "squared Euclidean distances between standardised instances" in captions()
    assert "Manhattan distances between instances" in captions(metric="manhattan", standardize=0)


def test_a_site_is_named_and_colours_the_map_and_orders_the_heatmap():
    app = open_page("dissimilarity", upload=cohort(), view="space", colour_by="site")
    assert any(each.value.startswith("**Site explains") for each in app.markdown)
    assert {trace["name"] for trace in drawn(figures(app)[0])} == {"Leeds", "Oslo", "Pune"}
    app = open_page("dissimilarity", upload=cohort(), order="column:site")
    label, site = (each["text"][0] for each in drawn(figures(app)[0]) if each.get("yaxis") == "y2")
    assert list(zip(site, label, strict=True)) == sorted(zip(site, label, strict=True))


ODD_DATA = {
    "numeric label": cohort(count=30).replace(labels=np.linspace(4, 9, 30)),
    "odd metadata": cohort(count=6).replace(
        metadata={"a;b": [""] * 6, "label": [np.nan] * 6, "x": [np.inf, 1.5, 2, 3, 4, 5]}
    ),
    "one bag": milviz.Bags([[[1.0]]]),
    "identical bags": milviz.Bags(np.ones((3, 2, 3)), [0, 0, 1]),
    "one class": milviz.Bags(np.arange(24.0).reshape(4, 2, 3), ["a"] * 4),
    "a class a bag": milviz.Bags(np.arange(3.0).reshape(3, 1, 1), list("abc"), ["x"] * 3),
    "unlabelled": milviz.make_three_class(4, random_state=0).replace(labels=None),
}


@pytest.mark.parametrize("view", ["heatmap", "compare", "space"])
@pytest.mark.parametrize("name", ODD_DATA)
def test_odd_data_still_draws(name, view):
    app = open_page("dissimilarity", upload=ODD_DATA[name], view=view, measure2="mahalanobis")
    assert_healthy(app)
    assert figures(app)


def test_large_bags_open_on_the_approximation_and_one_button_makes_it_exact(monkeypatch):
    # Small bags stand in for slow ones.
    monkeypatch.setattr("milviz.dissimilarity.Distance.sized_for", lambda own, _: own.approximated)
    bags = mixtures(8)
    monkeypatch.setattr(milviz, "load", lambda _: bags)
    exact = milviz.pairwise(milviz.standardize(bags))
    app = open_page("dissimilarity", upload=bags, first=1, second=6)
    rough, text = run_shown_python(app)["D"], " ".join(each.value for each in app.markdown)
    assert rough[1, 6] != pytest.approx(exact[1, 6], rel=1e-4)
    assert f"with 28 exact pairs is **{rank_agreement(rough, exact):.2f}**" in text
    cell, value = (escape(short(each[1, 6], 5)) for each in (rough, exact))
    assert f"exactly **{value}** (the cell has {cell})" in text
    assert "approximate" in figures(app)[0] and "nearest instance of the other" in figures(app)[1]
    app.button(key="make_exact").click().run()
    assert run_shown_python(app)["D"] == pytest.approx(exact)
    assert "approximate" not in figures(app)[0] and app.query_params["exact"] == "mean_min"
    app.button(key="approximate").click().run()
    assert "approximate" in figures(app)[0]
    space = figures(open_page("dissimilarity", upload=bags, view="space"))
    assert len(space) == 3 and all("approximate" in figure for figure in space)


def test_a_number_is_not_called_a_class():
    bags = ODD_DATA["numeric label"]
    assert (
        open_page("dissimilarity", upload=bags)
        .selectbox(key="first")
        .options[1]
        .endswith("· 4.172")
    )
    assert label_name(bags, 1) == "4.172"


def test_the_report_of_large_bags_is_on_the_approximation(monkeypatch):
    monkeypatch.setattr("milviz.dissimilarity.Distance.sized_for", lambda own, _: own.approximated)
    bags = mixtures(4, size=20).replace(labels=None)
    monkeypatch.setattr(milviz, "load", lambda _: bags)
    app = open_page("data", upload=bags, view="report")
    assert_healthy(app)
    page = run_shown_python(app)["page"]
    assert "<p>Mean of minima, approximate, on " in page and "From an approximate matrix" in page


def test_a_large_pair_shows_the_five_steps_of_a_custom_reduction():
    random = np.random.default_rng(0)
    bags = milviz.Bags([random.normal(size=(150 + k, 2)) for k in range(4)], [0, 0, 1, 1])
    operators = {"o1": "median", "o2": "max", "o3": "mean", "o4": "min", "o5": "sum"}
    settings = {"measure": "custom", "symmetric": 0, "standardize": 0, "first": 0, "second": 1}
    app = open_page("dissimilarity", upload=bags, **settings, **operators)
    assert_healthy(app)
    working, pair = (json.loads(figure) for figure in figures(app)[1:])
    shown = json.dumps(working, ensure_ascii=False).replace("<br>", " ")
    distances = np.square(bags[0][:, None] - bags[1]).sum(axis=2)
    left, right = np.median(distances, axis=0).mean(), distances.max(axis=1).min()
    assert all(f"<b>{step.upper()}</b> {name}" in shown for step, name in operators.items())
    assert all(short(value, 4) in shown for value in (left, right))
    assert f"<b>{short(left + right, 5)}</b>" in shown
    first, second = (each["marker"] for each in pair["data"] if each.get("name", "")[:3] == "bag")
    assert first["color"] != second["color"]
