"""Instance scores can be ranked across bags of any size, and across folds."""

import numpy as np
import pytest

import milviz
from benchmarks.simulation.cohorts import Cohort
from milviz import Bags
from milviz.classifiers import METHODS, SimpleMIL

TELLING = [name for name, row in METHODS.items() if hasattr(row.build(), "instance_scores")]


@pytest.mark.parametrize("name", TELLING)
def test_an_instance_has_one_score_in_a_bag_of_3_and_of_400(name):
    bags = Cohort(12, sizes=(4, 6)).draw(0, signal=1)
    crowd = np.random.default_rng(0).normal(size=(400, 6)) + np.eye(400, 6) * 4
    scores = METHODS[name].build().fit(bags).instance_scores(Bags([crowd[:3], crowd]))
    assert scores[:3] == pytest.approx(scores[3:6], rel=1e-4, abs=1e-6)


def test_no_folds_model_outshouts_the_others():
    class Loud(SimpleMIL):
        def _score_instances(self, bags):
            return (super()._score_instances(bags) + self.intercept_) * np.exp(20 * self.coef_[3])

    bags = Cohort(20).draw(0, signal=1)
    loud, plain = (milviz.evaluate(bags, each(), repeats=1, folds=4) for each in (Loud, SimpleMIL))
    assert loud.instance_scores == pytest.approx(plain.instance_scores)


def test_the_scale_is_that_of_the_training_instances():
    bags = Cohort(20, shares=()).draw(0, signal=1)
    scores = milviz.fit(bags, "attention").instance_scores(bags)
    assert (np.median(scores), scores.std()) == pytest.approx((0, 1))
