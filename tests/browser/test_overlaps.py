"""With 20 classes or long names, no legend or label overlaps another, or is cut off."""

from importlib.resources import files
from pathlib import Path

import numpy as np
import pytest

import milviz
from milviz import plots
from milviz.dissimilarity.geometry import classical_mds
from milviz.dissimilarity.ordering import order_bags
from milviz.plots.saving import _fitted
from milviz.plots.theme import TOOLBAR_SCRIPT

OVERLAPS = Path(__file__).with_name("overlaps.js").read_text(encoding="utf-8")
DRAW = """([text, width]) => {
    const plot = document.createElement("div"), { data, layout } = JSON.parse(text);
    document.body.replaceChildren(plot);
    return Plotly.newPlot(plot, data, { ...layout, width, font: { family: "Arial, sans-serif" } });
}"""
# In pixels: half of the app's page, or 100 mm of paper.
WIDTH = 460


def long(word, count):
    return [
        f"{word} {n} of the left upper lobe, poorly differentiated, grade {n}" for n in range(count)
    ]


def cohort(classes):
    random, n = np.random.default_rng(0), 60
    codes = np.arange(n) % len(classes)
    return milviz.Bags(
        random.normal(size=(n, 6, 6)) + codes[:, None, None] / 4,
        np.array(classes)[codes],
        long("Patient", n),
        feature_names=long("Intensity", 6),
        coordinates=random.uniform(0, 500, (6 * n, 2)),
        metadata={long("Hospital", 1)[0]: random.choice(long("Ward", 4), n)},
        instance_metadata={"type": random.choice(classes, 6 * n)},
    )


def figures(bags):
    [site] = bags.metadata
    matrix = milviz.pairwise(bags)
    order = order_bags(matrix, bags, "class")
    results = milviz.compare(bags, ["simple_mil", "lda_mean"], repeats=1, folds=2)
    result, kinds = results["simple_mil"], milviz.instance_kinds(bags, permutations=20)
    one = result.against_rest(bags.classes[0]) if result.positive is None else result
    scores = one.instance_scores
    return {
        "instances": plots.instances_figure(bags, highlight=0),
        "sizes": plots.bag_sizes_figure(bags),
        "features": plots.features_figure(bags),
        "coordinates": plots.coordinates_figure(bags, 0, colour_by="type"),
        "heatmap": plots.heatmap_figure(matrix, bags, order),
        "strips": plots.heatmap_figure(matrix, bags, order, strips=["label", site]),
        "small heatmap": plots.heatmap_figure(matrix[:20, :20], bags[:20]),
        "map": plots.bag_map_figure(classical_mds(matrix), bags),
        "associations": plots.associations_figure(
            milviz.associations(matrix, bags, permutations=20)
        ),
        "roc": plots.roc_figure(result),
        "methods": plots.roc_figure(results),
        "precision": plots.precision_recall_figure(result),
        "confusion": plots.confusion_figure(result),
        "scores": plots.scores_figure(one),
        "instance scores": plots.instance_scores_figure(bags, result, 0),
        "telling": plots.instance_bars_figure(bags, np.argsort(-scores)[:60:3], scores),
        "kinds": plots.kind_shares_figure(bags, kinds),
        "types": plots.kind_shares_figure(bags, milviz.instance_kinds(bags, by="type")),
        "measurements": plots.feature_differences_figure(bags, milviz.feature_differences(bags)),
    }


@pytest.fixture(scope="module")
def blank(browser):
    page = browser.new_page()
    page.add_script_tag(path=files("plotly") / "package_data" / "plotly.min.js")
    yield page
    page.close()


def faults_of(page, figure, width=WIDTH):
    return page.evaluate_handle(DRAW, [figure.to_json(), width]).evaluate(OVERLAPS)


@pytest.mark.parametrize("n_classes", [2, 20])
def test_nothing_overlaps(blank, n_classes):
    drawn = figures(cohort(long("Carcinoma", n_classes)))
    faults = {name: faults_of(blank, figure) for name, figure in drawn.items()}
    assert not {key: found for key, found in faults.items() if found}


def test_one_column_of_paper_has_room_for_the_curves_and_long_titles(blank):
    bags = cohort(long("Carcinoma", 2))
    [site] = bags.metadata
    results = milviz.compare(bags, ["mean_min+knnd", "lda_mean"], repeats=1, folds=2, within=site)
    effects = plots.feature_differences_figure(bags, milviz.feature_differences(bags, within=site))
    blank.add_script_tag(path=TOOLBAR_SCRIPT)
    width = 390
    for figure in (plots.roc_figure(results), effects.update_layout(showlegend=False)):
        by_button = blank.evaluate(f"fitted({figure.to_json()}.layout, {width})")
        assert faults_of(blank, figure, width)
        assert not faults_of(blank, _fitted(figure, width), width)
        assert not faults_of(blank, figure.update_layout(by_button), width)


def test_faults_are_seen(blank):
    figure = plots.theme.new_figure([{"y": [0], "name": "A"}], showlegend=True, legend={"x": 0.5})
    for text in ("One", "Two", "A long way " * 20):
        figure.add_annotation(text=text, showarrow=False, x=0, y=0)
    faults = " ".join(faults_of(blank, figure))
    assert all(each in faults for each in ('"One" overlaps "Two"', "cut off", '"A" covers'))
