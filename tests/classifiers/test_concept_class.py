"""Where only the alphabet would choose the positive class, the training bags do."""

import numpy as np
import pytest
from sklearn.pipeline import make_pipeline

import milviz
from milviz import Bags
from milviz.classifiers import METHODS, BagScaler, SimpleMIL

ONE_SIDED = [name for name, row in METHODS.items() if row.build().one_sided]


def tiles(fault, seed=0):
    arrays = np.random.default_rng(seed).normal(size=(48, 8, 3))
    arrays[::2, 0] = 5 + 0.2 * arrays[::2, 0]
    return Bags(arrays, [fault, "ok"] * 24)


def auc(bags, method, positive=None):
    return milviz.evaluate(bags, method, positive, repeats=1, folds=2, n_jobs=1).auc


@pytest.mark.parametrize("method", [*ONE_SIDED, make_pipeline(BagScaler(), SimpleMIL())], ids=str)
def test_the_name_of_the_class_with_the_concept_does_not_matter(method):
    assert auc(tiles("dent"), method) == auc(tiles("scratch"), method) > 0.9


def test_a_named_class_is_obeyed():
    assert auc(tiles("dent"), "simple_mil", "ok") < 0.8


def test_the_result_says_which_class_was_chosen_and_keeps_its_own_signs():
    result = milviz.evaluate(bags := tiles("dent"), "simple_mil", repeats=1, folds=2)
    assert result.positive == "ok" and (result.predictions == bags.labels).mean() > 0.9
    assert "2 of 2 folds, simple_mil found the telling instances in class dent" in result.notes[0]
    assert result.instance_scores[bags.rows(0)].argmin() == 0


@pytest.mark.parametrize("fit", [SimpleMIL().fit, lambda bags: milviz.fit(bags, "simple_mil")])
def test_a_fitted_model_points_at_the_concept(fit):
    model, new = fit(tiles("dent")), tiles("dent", 1)
    assert model.score(new, new.labels) > 0.9
    assert model.instance_scores(new[:1]).argmax() == 0
    assert ((model.decision_function(new) > 0) == (model.predict(new) == "ok")).all()
