import lifelines
import numpy as np
import pytest
from lifelines.statistics import logrank_test
from lifelines.utils import concordance_index

import milviz
from milviz import Bags, DataError
from milviz.bags.targets import Target, target_of
from milviz.datasets import make_survival

BAGS = make_survival(90, 10, effect=5, random_state=0)
TIED = BAGS.replace(labels=np.ceil(BAGS.labels / 6), events=BAGS.events)
QUICK = {"repeats": 1, "folds": 3}


@pytest.mark.parametrize("bags", [BAGS, TIED])
def test_the_c_index_is_the_mean_of_lifelines_in_each_fold(bags):
    result = milviz.evaluate(bags, "mean_min+knnd", repeats=2, folds=3)
    expected = [
        concordance_index(bags.labels[folds == n], -scores[folds == n], bags.events[folds == n])
        for scores, folds in zip(result.scores, result.folds, strict=True)
        for n in range(3)
    ]
    assert result.task == "survival" and result.c_index == pytest.approx(np.mean(expected))


def test_methods_learn_martingale_residuals_and_influences_are_the_jackknifes():
    target = target_of(TIED)
    hazard = lifelines.NelsonAalenFitter(nelson_aalen_smoothing=False).fit(TIED.labels, TIED.events)
    assert target.y == pytest.approx(TIED.events - hazard.predict(TIED.labels).to_numpy())
    scores, folds = np.random.default_rng(0).normal(size=(1, 90)), np.zeros((1, 90), int)
    slow = Target.influence(target, scores, folds)
    assert target.influence(scores, folds) == pytest.approx(slow, abs=0.1 * np.abs(slow).max())


def test_the_curves_the_numbers_at_risk_and_the_log_rank_test_are_lifelines():
    result = milviz.evaluate(TIED, "summary_ridge", **QUICK)
    groups, figure = milviz.risk_groups(result), milviz.plots.survival_figure(result)
    for at, members in enumerate(groups.sides.values()):
        expected = lifelines.KaplanMeierFitter().fit(groups.times[members], groups.events[members])
        low, high, curve, _, at_risk = figure.data[5 * at : 5 * at + 5]
        assert curve.y == pytest.approx(expected.survival_function_.iloc[:, 0].to_numpy())
        inside = (curve.y > 0) & (curve.y < 1)
        assert np.c_[low.y, high.y][inside] == pytest.approx(
            expected.confidence_interval_.to_numpy()[inside]
        )
        assert list(map(int, at_risk.text)) == [
            (groups.times[members] >= x).sum() for x in at_risk.x
        ]
    high = groups.is_high
    test = logrank_test(
        groups.times[high], groups.times[~high], groups.events[high], groups.events[~high]
    )
    assert (
        groups.log_rank == pytest.approx(np.sqrt(test.test_statistic))
        and test.p_value < groups.p < 0.01
    )


def test_a_patient_with_several_bags_is_at_risk_once():
    thrice = BAGS[np.arange(270) % 90].replace(ids=np.arange(270), groups=np.arange(270) % 90)
    assert len(milviz.risk_groups(milviz.evaluate(thrice, "summary_ridge", **QUICK)).times) == 90


@pytest.mark.parametrize(
    "name", ["auto", "attention", "kinds", "trees", "summary_ridge", "emd+ridge"]
)
def test_a_method_finds_the_risk_and_nothing_of_a_test_bag_reaches_its_fit(name):
    bags = BAGS.replace(metadata={"split": np.where(np.arange(90) % 2, "train", "test")})
    first = np.arange(90) == 0
    changed = bags.replace(labels=np.where(first, 999, bags.labels), events=bags.events ^ first)
    before, after = (milviz.evaluate(each, name, hold_out="split") for each in (bags, changed))
    assert before.score > 0.62 and (after.scores[0, ::2] == before.scores[0, ::2]).all()


def test_columns_sites_and_new_bags_take_it():
    assert (
        milviz.evaluate(make_survival(400, 1, 0, random_state=0), "column:stage", **QUICK).score
        > 0.55
    )
    held = milviz.evaluate(BAGS, "summary_ridge", hold_out="site", within="site")
    assert min(held.held_out_scores.values()) > 0.6
    new = make_survival(60, 10, effect=5, random_state=1)
    prediction = milviz.predict(milviz.fit(BAGS, "summary_ridge"), BAGS, new)
    risks = prediction.to_frame()["risk"]
    assert prediction.test.score == pytest.approx(concordance_index(new.labels, -risks, new.events))


def test_events_follow_their_times(tmp_path):
    BAGS[5:].save(tmp_path / "bags.npz")
    assert (milviz.load(tmp_path / "bags.npz").events == BAGS.events[5:]).all()
    assert BAGS.replace(labels=BAGS.labels / 12).events is not None
    assert (
        milviz.relabel(BAGS, "age").events
        is BAGS.replace(labels=BAGS.metadata["age"]).events
        is None
    )


@pytest.mark.parametrize(
    ("times", "events", "message"),
    [
        ([1, 2, 3, 4], [1, 2, 2, 1], "True or 1 for an event.*1 and 2"),
        ([1, -2, 3, 4], [1, 0, 0, 1], "Bag 1 has the time -2"),
        (["a", "b", "a", "b"], [1, 0, 0, 1], "need a time"),
        ([1, 2, 3, 4], [0, 0, 0, 1], "No event comes before"),
        ([1, 2, 3, 4], [1, 1, 0, 1], "Use at most 2 folds"),
    ],
)
def test_what_is_no_survival_data_is_named(times, events, message):
    with pytest.raises(DataError, match=message):
        milviz.evaluate(
            Bags(np.arange(4.0).reshape(4, 1, 1), times, events=events), "summary_ridge"
        )


def test_censored_times_are_never_regressed_on():
    with pytest.raises(DataError, match="censored"):
        milviz.evaluate(BAGS, "summary_ridge", task="regression")


@pytest.mark.parametrize(
    ("column", "title"), [("os_months", "Time (os_months)"), ("OS.time", "OS.time"), ("", "Time")]
)
def test_the_axis_of_the_curves_names_the_column(column, title):
    result = milviz.evaluate(BAGS.replace(label_name=column), "bag_size", **QUICK)
    assert milviz.plots.survival_figure(result).layout.xaxis.title.text == title
