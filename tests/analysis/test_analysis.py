import dataclasses
import subprocess
import sys

import numpy as np
import pytest

import milviz
from milviz import Analysis, DataError
from milviz.datasets import make_survival
from milviz.runtime.paths import ROOT


def cohort(seed):
    bags = make_survival(60, 8, effect=5, random_state=seed)
    return bags.replace(instance_metadata={"blur": np.random.default_rng(seed).random(480)})


CHOSEN = milviz.select(cohort(0), {"age": (50, None)}, instances={"blur": (None, 0.8)})
QUICK = {"repeats": 1, "folds": 3}


def test_it_evaluates_as_evaluate_does_and_is_frozen():
    analysis = Analysis(CHOSEN, "summary_ridge", within="site", n_jobs=1, **QUICK)
    expected = milviz.evaluate(CHOSEN, "summary_ridge", within="site", **QUICK)
    assert (analysis.evaluate().scores == expected.scores).all()
    with pytest.raises(dataclasses.FrozenInstanceError):
        analysis.within = None


def test_a_saved_one_predicts_exactly_the_same_in_a_new_process(tmp_path):
    analysis = Analysis(CHOSEN, "auto", within="site", random_state=3)
    analysis.save(tmp_path / "study.milviz")
    cohort(1).save(tmp_path / "new.npz")
    code = (
        "import milviz, numpy, sys; folder = sys.argv[1]\n"
        "analysis = milviz.Analysis.load(folder + '/study.milviz')\n"
        "numpy.save(folder + '/risks.npy', analysis.predict(folder + '/new.npz').scores)"
    )
    subprocess.run([sys.executable, "-c", code, tmp_path], cwd=ROOT, check=True)
    assert (np.load(tmp_path / "risks.npy") == analysis.predict(cohort(1)).scores).all()


def test_new_bags_lose_the_same_instances_and_those_outside_the_selection_are_named():
    new = cohort(1)
    prediction = Analysis(CHOSEN, "summary_ridge").predict(new)
    assert prediction.bags.n_instances == (new.instance_metadata["blur"] <= 0.8).sum()
    young = new.ids[new.metadata["age"] < 50][0]
    assert f"The analysis is of age from 50, unlike {young}" in prediction.notes[-1]


def test_the_description_has_the_counts_the_steps_the_result_and_the_versions():
    analysis = Analysis(CHOSEN, "summary_ridge", within="site", columns=["age"], **QUICK)
    text = analysis.describe()
    for words in (
        f"{len(CHOSEN)} bags, with {CHOSEN.n_instances} instances",
        "age from 50; instances with blur up to 0.8",
        f"{CHOSEN.events.sum()} events",
        "only compared within a site",
        "3-fold cross-validation, once (seed 0)",
        f"C-index was {analysis.evaluate().score:.2f}",
        analysis.added_value().sentence,
        f"milviz {milviz.__version__}",
        f"NumPy {np.__version__}",
    ):
        assert words in text


def test_another_version_says_so():
    result = Analysis(CHOSEN, "summary_ridge", version="0.2.9", **QUICK).evaluate()
    assert "made with milviz 0.2.9" in result.notes[-1]


def test_what_cannot_be_kept_or_opened_is_refused(tmp_path):
    with pytest.raises(DataError, match="have names"):
        Analysis(CHOSEN, milviz.classifiers.SummaryRidgeRegressor()).save(tmp_path / "a.milviz")
    with pytest.raises(DataError, match="needs a seed"):
        Analysis(CHOSEN, random_state=None)
    CHOSEN.save(tmp_path / "bags.npz")
    with pytest.raises(DataError, match="does not hold milviz analysis"):
        Analysis.load(tmp_path / "bags.npz")


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_relabelled_analysis_is_not_tested_on_the_files_own_label():
    known, new = (milviz.datasets.make_survival(random_state=seed).to_frame() for seed in (0, 1))
    analysis = milviz.Analysis(milviz.relabel(milviz.load(known), "age"), "summary_ridge")
    prediction = analysis.predict(new)
    assert prediction.test is None
    assert "is not the analysis's" in prediction.notes[-1]
