"""Each view's "Show the Python" runs, and draws the numbers that the page does."""

import json
import re

import plotly.graph_objects as go
import pytest

from milviz.lessons.playground.challenges import CHALLENGES
from milviz.ui.data import report
from milviz.ui.text import escape
from tests.ui.app import assert_healthy, figures, open_page, run_shown_python

SMALL = {"data": "concept", "bags_per_class": 8, "bag_size": 4, "data_seed": 3}
FOLDS = {"methods": "knnd;simple_mil", "repeats": 1, "folds": 2, "seed": 2, "positive": 0}
ENCODER = {"recipe": "paper", "prototypes": 3, "seed": 1}
# The views that are not here, such as Lessons and Papers, have this test beside their others.
VIEWS = {
    "data": (
        {**SMALL, "shrink": "instances", "most": 3, "highlight": 2, "features": 1},
        ["overview", "features"],
    ),
    "dissimilarity": (
        {**SMALL, "measure": "emd", "metric": "manhattan", "order": "cluster"},
        ["heatmap", "compare", "space"],
    ),
    "instances": (
        {**SMALL, "kinds": 4, "kind": 2, "seed": 1, "scores": "simple_mil"},
        ["kinds", "measurements", "telling", "bag"],
    ),
    "classify": (
        {**SMALL, **FOLDS, "threshold": 0.1, "rows": "hausdorff", "columns": "knnd;knn"},
        ["roc", "precision", "threshold", "bag", "grid"],
    ),
    "prototypes": ({**SMALL, **ENCODER}, ["animation", "before_after", "starts"]),
    "retrieve": ({**SMALL, **ENCODER, "k": 3}, ["search", "methods", "distances"]),
}
SURVIVAL = {"data": "survival", "n_bags": 45, "bag_size": 4, "within": "site", "without": '["2"]'}
METHOD = {"methods": "summary_ridge", "repeats": 1, "folds": 2, "added": "age"}
WITHIN = {
    "dissimilarity": (SURVIVAL, ["space"]),
    "instances": (SURVIVAL | {"scores": "kinds"}, ["kinds", "telling"]),
    "classify": (SURVIVAL | METHOD, ["roc", "bag", "added"]),
}


def numbers(figure):
    """Where each trace's marks are. The page may mark a chosen cell or bag on top of them."""
    traces = json.loads(figure)["data"]
    return [[trace.get(axis) for axis in ("x", "y", "z", "values", "source")] for trace in traces]


@pytest.mark.parametrize(
    ("page", "view", "link"),
    [
        (page, view, link)
        for page, (link, views) in (*VIEWS.items(), *WITHIN.items())
        for view in views
    ],
)
def test_each_figure_of_the_script_is_on_the_page(page, view, link):
    app = open_page(page, view=view, **link)
    assert_healthy(app)
    assert not [each.value for each in app.warning if "link" in each.value]
    made = {k: v for k, v in run_shown_python(app).items() if isinstance(v, go.Figure)}
    assert made
    shown = list(map(numbers, figures(app)))
    for name, figure in made.items():
        traces = numbers(figure.to_json())
        assert traces and any(each[: len(traces)] == traces for each in shown), name


@pytest.mark.parametrize("view", CHALLENGES)
def test_a_challenges_script_finds_the_bags_that_the_board_marks(view):
    app = open_page("playground", view=view)
    verdict = json.loads(app.get("bidi_component")[1].proto.json)
    assert run_shown_python(app)["wrong"].nonzero()[0].tolist() == verdict["wrong"]


def test_the_health_script_ends_on_a_finding_of_the_page():
    app = open_page("data", data="sites", view="health")
    fact = escape(run_shown_python(app)["finding"].fact)
    assert any(fact in each.value for each in app.markdown)


def test_the_scripts_of_tables_give_the_pages_rows():
    app = open_page("data", view="instances", bag=5, **SMALL)
    assert app.dataframe[0].value.iloc[:, -2:].to_numpy() == pytest.approx(
        run_shown_python(app)["bags"][5]
    )
    app = open_page("prototypes", view="nearest", **SMALL, **ENCODER)
    assert app.dataframe[0].value["Distance"].tolist() == list(run_shown_python(app)["distances"])


def test_the_reports_script_gives_the_tables_of_the_download(monkeypatch):
    def tables(html):
        return re.findall(r"<table.*?</table>", html, re.DOTALL)

    offered = []
    monkeypatch.setattr(report, "download_file", lambda *details: offered.append(details[-1]()))
    app = open_page("data", view="report", repeats=1, seed=4, measure="hausdorff", **SMALL)
    assert tables(run_shown_python(app)["page"]) == tables(offered[0].decode()) != []
