import re

import numpy as np
import pytest

from milviz import Bags, DataError, plots
from milviz.dissimilarity import explain
from milviz.dissimilarity.geometry import BagMap
from milviz.dissimilarity.ordering import order_bags
from milviz.plots.theme import PALETTE, QUANTITIES, class_styles
from tests.inspection.cohort import cohort

COHORT = cohort()


def figures(bags):
    plane = BagMap(bags.instances[bags.offsets[:-1], :2], (0.5, 0.5))
    return {
        "instances": plots.instances_figure(bags),
        "sizes": plots.bag_sizes_figure(bags),
        "features": plots.features_figure(bags),
        "map": plots.bag_map_figure(plane, bags),
        "heatmap": plots.heatmap_figure(np.eye(len(bags)), bags),
    }


def test_hundreds_of_classes_take_few_traces_and_keep_their_colours():
    bags = Bags(np.random.default_rng(0).normal(size=(500, 2, 3)), np.arange(500) % 250)
    drawn = figures(bags)
    assert max(len(figure.data) for figure in drawn.values()) <= 63
    colours = {at: trace.marker.color for trace in drawn["map"].data for at in trace.customdata}
    assert [colours[at] for at in range(500)] == [PALETTE[label % 9] for label in bags.labels]


def test_a_numeric_label_gets_a_scale_or_quartiles():
    bags = COHORT.replace(labels=np.linspace(4, 9, 90))
    drawn = figures(bags)
    [points] = drawn["map"].data
    np.testing.assert_equal(points.marker.color, bags.labels[points.customdata])
    assert [len(box.x) for box in drawn["sizes"].data] == [23, 22, 22, 23]
    assert sum(style.members for style in class_styles(bags)).tolist() == [1] * 90


def test_no_class_is_drawn_over_all_the_others():
    bags = Bags(np.random.default_rng(0).normal(size=(40, 100, 2)), np.arange(40) // 20)
    traces = plots.instances_figure(bags).data
    on_top = np.concatenate([[trace.name] * len(trace.x) for trace in traces])[-1000:]
    assert (on_top == "Class 0").mean() == pytest.approx(0.5, abs=0.1)
    assert [trace.name for trace in traces if trace.showlegend] == ["Class 0", "Class 1"]


def test_a_column_colours_its_own_points_and_hover_has_the_metadata():
    bags = COHORT.replace(
        metadata={**COHORT.metadata, "site": ["", *COHORT.metadata["site"][1:]]},
        instance_metadata={"cell": ["T", "<B>"] * 360},
    )
    for trace in plots.instances_figure(bags, colour_by="site").data:
        assert all(f"site: {trace.name}<".lower() in text.lower() for text in trace.text)
        assert trace.marker.color not in PALETTE
    cells = plots.instances_figure(bags, colour_by="cell").data
    assert all(text.endswith(f"cell: {trace.name}") for trace in cells for text in trace.text)
    assert sum(len(trace.x) for trace in cells if trace.name == "&lt;B&gt;") == 360
    assert re.search(r"Bag \d+.*label: \w+RCC.*age: \d", cells[0].text[0])
    with pytest.raises(DataError, match=r"no column town\. They have label, site and age"):
        plots.instances_figure(bags, colour_by="town")


def test_colours_follow_the_columns_type():
    grades, days = (
        np.array(["low", "high", "medium"] * 30),
        np.datetime64("2021-01-01") + np.arange(90),
    )
    bags = COHORT.replace(
        labels=grades, metadata={"risk": grades, "scanned": days, "lab": 2001 + np.arange(90) % 15}
    )

    def boxes(by):
        return {box.name: box.marker.color for box in plots.bag_sizes_figure(bags, by=by).data}

    assert list(boxes("risk")) == list(boxes(None)) == ["low", "medium", "high"]
    assert (boxes("risk")["low"], boxes("risk")["high"]) == (QUANTITIES[0], QUANTITIES[-1])
    assert boxes(None)["high"] == PALETTE[0]
    assert len(boxes("lab")) == 15 and next(iter(boxes("scanned"))) == "2021-01-01 to 2021-01-23"
    [points] = plots.instances_figure(bags, colour_by="scanned").data
    assert points.marker.colorbar.ticktext[0].startswith("2021-01-0")
    assert order_bags(np.eye(90), bags, "column:risk")[[0, 30, 60]].tolist() == [0, 2, 1]
    assert plots.heatmap_figure(np.eye(90), bags, strips=["scanned", "risk"]).data


def test_the_features_drawn_are_those_that_go_with_the_column():
    layout = plots.features_figure(COHORT, by="site").layout
    assert {layout[f"xaxis{k}"].title.text for k in ("", 2, 3)} == {"f1", "f2", "f3"}


def test_long_names_are_cut_wherever_they_take_room():
    def long(names):
        return [f"{name}{'-' * 55}{name}" for name in names]

    bags = COHORT[:9].replace(
        labels=long("abcabcabc"), ids=long(range(9)), feature_names=long("uvwxyz")
    )
    why, names = explain(bags[0], bags[1], "mean_min"), tuple(bags.ids[:2])
    drawn = figures(bags) | {"pair": plots.bag_pair_figure(why, names)}
    for name, figure in drawn.items():
        assert "-" * 24 not in f"{figure.layout}{[trace.name for trace in figure.data]}", name
    assert "-" * 24 not in plots.working_figure(why, names).to_json()
