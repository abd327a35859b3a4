import numpy as np
import pytest

import milviz
from milviz import Bags
from milviz.evaluation.cost import estimate_evaluation
from milviz.evaluation.plan import Plan, on_measure, quick_plan


def test_small_data_gets_the_papers_protocol_and_larger_data_fewer_repeats():
    usual = ("knnd", "knn", "kernel_svm", "miles")
    assert quick_plan(milviz.load("musk1"), "binary") == Plan(usual, 5, 10)
    for name in ("musk2", "corel20"):
        plan = quick_plan(milviz.load(name), "binary")
        assert (plan.methods, plan.repeats) == (usual, 1)


@pytest.mark.parametrize(
    ("task", "labels"), [("binary", 2), ("multiclass", 4), ("regression", 100)]
)
def test_large_bags_get_methods_that_need_no_matrix_and_finish_in_seconds(task, labels):
    instances = np.zeros((100_000, 64), np.float32)
    bags = Bags.from_instances(instances, [1000] * 100, labels=np.arange(100) % labels)
    plan = quick_plan(bags, task)
    assert plan.methods and all(on_measure(name, "emd") == name for name in plan.methods)
    cost = estimate_evaluation(bags, plan.methods, plan.repeats, plan.folds, n_jobs=1, task=task)
    assert cost.seconds < 20


def test_a_cohort_of_many_instances_does_not_open_with_a_method_that_pairs_them_for_each_class():
    bags = Bags(np.zeros((630, 38, 14)), np.arange(630) % 3)
    assert quick_plan(bags, "multiclass").methods == ("knnd", "knn", "kernel_svm", "attention")


def test_classes_multiply_only_the_work_that_is_done_for_each():
    bags = Bags(np.zeros((1500, 3, 8)), np.arange(1500) % 500)

    def growth(method):
        one, every = (
            estimate_evaluation(bags, [method], 1, 1, task=task).seconds
            for task in ("binary", "multiclass")
        )
        return every / one

    assert growth("milboost") == pytest.approx(500)
    assert growth("attention") == growth("mean_min+knnd") == 1
