import numpy as np
import pytest
from sklearn import metrics

import milviz
from benchmarks.simulation.cohorts import Cohort
from milviz import DataError
from milviz.bags.sites import without_sites

BAGS = Cohort(120, sites=(0.25,) * 4, site_shift=1, site_link=0.5).draw(0, 0.6)
SITES = BAGS.metadata["site"]
QUICK = {"repeats": 1, "folds": 3}


def test_every_site_gets_the_same_mean_and_spread_whatever_the_labels():
    stretched = BAGS.replace(
        instances=BAGS.instances * (1 + (SITES == "Oslo"))[BAGS.bag_of_instance, None]
    )
    adjusted = without_sites(stretched, "site")
    each = [adjusted[site == SITES].instances for site in set(SITES)]
    for statistic in (np.mean, np.std):
        assert np.ptp([statistic(one, axis=0) for one in each], axis=0).max() < 1e-9
    assert (
        without_sites(stretched.replace(labels=None), "site").instances == adjusted.instances
    ).all()


def test_only_bags_of_one_site_and_one_fold_are_compared():
    result = milviz.evaluate(BAGS, "lda_mean", within="site", **QUICK)
    positive, scores, by_fold = result.is_positive, result.scores[0], []
    for fold in result.folds[0] == np.arange(3)[:, None]:
        pairs = np.outer(fold & positive, fold & ~positive) & (SITES[:, None] == SITES)
        by_fold.append((scores[:, None] > scores)[pairs].mean())
    assert result.fold_aucs[0] == pytest.approx(by_fold) and result.auc == pytest.approx(
        np.mean(by_fold)
    )
    curve = milviz.plots.roc_figure(result).data[-1]
    assert np.trapezoid(curve.y, curve.x) == pytest.approx(result.auc)
    assert milviz.evaluate(BAGS, "column:site", within="site", **QUICK).auc == 0.5


def test_a_number_is_scored_against_its_own_sites_mean():
    bags = Cohort(90, (), sites=(0.5, 0.5), site_shift=2, site_link=0.8).draw(0, 0)
    mixed, within = (
        milviz.evaluate(bags, "summary_ridge", within=w, **QUICK) for w in (None, "site")
    )
    frame = within.to_frame()
    centred = frame[["label", "predicted"]] - frame.groupby("within")[
        ["label", "predicted"]
    ].transform("mean")
    assert within.r2 == pytest.approx(metrics.r2_score(centred.label, centred.predicted))
    assert mixed.r2 > 0.4 and within.r2 < 0.05


@pytest.mark.parametrize("standardize", [True, False])
def test_nothing_of_a_test_bag_reaches_the_adjustment(standardize):
    split = np.where(np.arange(120) % 3, "train", "test")
    bags = BAGS.replace(metadata={"site": SITES, "split": split})
    changed = bags.replace(instances=bags.instances + 50 * (bags.bag_of_instance == 0)[:, None])
    options = {"hold_out": "split", "within": "site", "standardize": standardize}
    before, after = (milviz.evaluate(each, "mean_min+knn", **options) for each in (bags, changed))
    assert after.scores[0, 3::3] == pytest.approx(before.scores[0, 3::3])


def test_a_new_site_is_scaled_by_its_own_bags_if_it_has_enough_and_this_is_said():
    known, new = BAGS[SITES != "Lima"], BAGS[SITES == "Lima"]
    model, moved = (
        milviz.fit(known, "lda_mean", within="site"),
        new.replace(instances=3 * new.instances + 7),
    )
    assert model.predict_proba(moved) == pytest.approx(model.predict_proba(new))
    assert (
        "scaled by its own bags, without their labels: Lima"
        in milviz.predict(model, known, new).notes[-1]
    )
    assert "was not adjusted: Lima" in milviz.predict(model, known, new[:2]).notes[-1]
    assert (
        "its own bags" in milviz.evaluate(BAGS, "lda_mean", hold_out="site", within="site").notes[0]
    )
    with pytest.raises(DataError, match="no metadata column 'site'"):
        model.predict(new.replace(metadata={}))


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (BAGS.labels, "No site in any fold has test bags that differ"),
        (np.linspace(0, 1, 120), "measured"),
    ],
)
def test_a_column_that_cannot_be_worked_within_is_refused(values, message):
    with pytest.raises(DataError, match=message):
        milviz.evaluate(BAGS.replace(metadata={"site": values}), "lda_mean", within="site")


def test_whole_ages_are_no_sites():
    with pytest.raises(DataError, match="age holds measured values"):
        milviz.evaluate(BAGS, "lda_mean", within="age")
