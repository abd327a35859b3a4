import re
from dataclasses import replace

import numpy as np
import pytest

import milviz
from benchmarks.simulation.cohorts import Cohort
from milviz import Bags, plots
from milviz.evaluation.uncertainty import chance_curves
from milviz.plots.theme import class_styles

THREE = milviz.make_three_class(8, spread=3, random_state=0)
QUICK = {"repeats": 2, "folds": 4}


def results_with_curves():
    sites = Cohort(90, sites=(0.4, 0.3, 0.3, 0), site_shift=2, site_link=0.5).draw(0, 0.5)
    return [
        milviz.evaluate(sites, "lda_mean", hold_out="site"),
        milviz.evaluate(sites, "mean_min+knnd", **QUICK),
        milviz.evaluate(THREE, "mean_min+knnd", **QUICK),
    ]


@pytest.mark.parametrize("draw", [plots.roc_figure, plots.precision_recall_figure])
def test_the_area_under_a_curve_is_its_label(draw):
    for result in results_with_curves():
        for curve in (*draw(result).data[1:], draw([result, result]).data[-1]):
            label = float(re.search("<b>(.*)</b>", curve.name)[1])
            assert 100 * np.trapezoid(curve.y, curve.x) == pytest.approx(label, abs=0.051)


def test_a_guess_has_the_average_precision_of_random_scores_in_the_same_folds():
    result = milviz.evaluate(Bags(np.zeros((80, 1, 1)), np.arange(80) < 10), "mean", repeats=1)
    random = np.random.default_rng(0).random((300, 1, 80))
    by_luck = np.mean([replace(result, scores=each).average_precision for each in random])
    assert plots.precision_recall_figure(result).data[0].y[0] == pytest.approx(by_luck, abs=0.02)


def test_the_curves_of_noise_stay_mostly_in_the_chance_band_and_fill_it():
    results = [milviz.evaluate(Cohort(40).draw(seed), "lda_mean", **QUICK) for seed in range(40)]
    rates, low, high = chance_curves(results[0])
    curves = [plots.roc_figure(each, intervals=False).data[-1] for each in results]
    heights = np.array([np.interp(rates + 1e-9, each.x, each.y) for each in curves])
    assert 0.93 < ((low <= heights) & (heights <= high)).mean() < 0.999
    assert np.mean(high - low) < 5 * heights.std(axis=0).mean()


def test_each_class_has_a_curve_in_its_colour_and_a_row_of_counts():
    result = milviz.evaluate(THREE, "lda_mean", task="multiclass", **QUICK)
    curves = plots.roc_figure(result).data[1:]
    assert [each.line.color for each in curves] == [s.colour for s in class_styles(THREE)]
    for curve, auc in zip(curves, result.class_aucs, strict=True):
        assert f"{100 * auc:.1f}" in curve.name
    cells = [[f"<b>{count}</b>" for count in row] for row in result.confusion]
    assert list(map(list, plots.confusion_figure(result).data[0].text)) == cells


def test_hundreds_of_classes_take_a_few_traces():
    bags = Bags(np.random.default_rng(0).normal(size=(400, 1, 2)), np.arange(400) // 2)
    result = milviz.evaluate(bags, "mean_min+knnd", task="multiclass", repeats=1, folds=2)
    assert len(plots.roc_figure(result).data) == 3
    assert len(plots.confusion_figure(result).to_json()) < 300_000


@pytest.mark.parametrize("task", ["binary", "multiclass"])
def test_long_class_names_are_cut_and_stay_distinct(task):
    names = [f"Invasive ductal carcinoma of grade {k}, of the breast, untreated" for k in "123"]
    bags = THREE.replace(labels=np.array(names)[THREE.labels])[: 16 if task == "binary" else 24]
    result = milviz.evaluate(bags, "lda_mean", task=task, **QUICK)
    ticks = plots.confusion_figure(result).layout.yaxis.ticktext
    assert len(set(ticks)) == len(bags.classes)
    assert max(map(len, "<br>".join(ticks).split("<br>"))) <= {"binary": 15, "multiclass": 10}[task]
    if task == "binary":
        figure = plots.scores_figure(result)
        assert len({bar.name for bar in figure.data}) == 2 and len(figure.layout.title.text) < 50


def test_bags_that_were_never_tested_are_not_drawn():
    split = {"split": ["train", "test"] * 12}
    result = milviz.evaluate(THREE.replace(metadata=split), "lda_mean", 0, hold_out="split")
    assert sum(bar.customdata.sum() for bar in plots.scores_figure(result).data) == 12
    assert len(set(plots.roc_figure(result).data[-1].x)) == 9
    numbers = THREE.replace(metadata=split, labels=np.linspace(0, 1, 24))
    result = milviz.evaluate(numbers, "summary_ridge", hold_out="split")
    dots = plots.observed_figure(result).data[-1]
    assert (dots.x == numbers.labels[1::2]).all() and (dots.y == result.scores[0, 1::2]).all()
