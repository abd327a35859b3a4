"""A regression's errors in the label's own unit, and an interval for each new bag."""

import numpy as np
import pytest
from sklearn.metrics import mean_absolute_error, root_mean_squared_error

import milviz
from milviz.classifiers.calibration import conformal_margin
from milviz.report.ranking import ranking_table

KNOWN, NEW = (milviz.datasets.make_dose(random_state=seed)[:40] for seed in (0, 1))


def test_rmse_and_mae_are_scikit_learns_and_stand_beside_the_baselines():
    results = milviz.compare(KNOWN, ["summary_ridge", "mean"], repeats=2, folds=4)
    table = ranking_table(results.values())
    for row, result in enumerate(results.values()):
        pairs = np.tile(KNOWN.labels, 2), result.scores.ravel()
        assert result.rmse == pytest.approx(root_mean_squared_error(*pairs))
        assert result.mae == pytest.approx(mean_absolute_error(*pairs))
        shown = [float(table[name][row]) for name in ("RMSE", "MAE")]
        assert shown == pytest.approx([result.rmse, result.mae], rel=0.005)


def test_the_margin_is_a_rank_of_the_errors_in_which_a_patient_counts_once():
    for count, rank in ((19, 19), (38, 38), (39, 38), (99, 95)):
        assert conformal_margin(-np.arange(1.0, count + 1), np.arange(count)) == rank
    errors, patients = np.r_[np.zeros(500), 1:39], np.r_[np.zeros(500, int), 1:39]
    assert conformal_margin(errors, patients) == 37


def test_the_table_has_the_intervals_and_the_summary_counts_the_labels_in_them():
    prediction = milviz.predict(model := milviz.fit(KNOWN, "summary_ridge"), KNOWN, NEW)
    table = prediction.to_frame()
    assert list(table)[:5] == ["bag", "predicted", "low", "high", "label"]
    np.testing.assert_allclose(table.low, model.predict(NEW) - model.margin_)
    inside = table.label.between(table.low, table.high).sum()
    assert f"{inside} labels between low and high" in prediction.summary()


def test_too_few_patients_give_no_interval_and_an_unknown_site_a_caution():
    few = KNOWN.replace(groups=np.arange(40) % 18)
    prediction = milviz.predict(milviz.fit(few, "summary_ridge"), few, NEW)
    assert "low" not in prediction.columns()
    assert "Intervals need 19 known bags, or groups." in prediction.cautions()
    known = KNOWN.replace(metadata={"site": ["Oslo", "Pune"] * 20})
    model = milviz.fit(known, "summary_ridge", within="site")
    for site, is_doubted in (("Lima", True), ("Oslo", False)):
        cautions = milviz.predict(
            model, known, NEW.replace(metadata={"site": [site] * 40})
        ).cautions()
        assert (f"No known bag has the site {site}" in " ".join(cautions)) == is_doubted
