from dataclasses import replace

import numpy as np
import pytest

import milviz
from milviz.bags.scaling import Scaling
from milviz.evaluation import mistakes

BAGS = milviz.make_three_class(12, spread=2, random_state=0)


@pytest.fixture(scope="module")
def result():
    return milviz.evaluate(BAGS, "simple_mil", positive=1, repeats=2, folds=3)


def test_the_misclassified_come_first(result):
    wrong = mistakes.misclassified(result)[mistakes.worst_first(result)]
    assert 0 < wrong.sum() < len(BAGS)
    assert wrong[: wrong.sum()].all()


def test_nearest_bags_come_from_the_bags_own_training_fold(result):
    nearest, distances = mistakes.nearest_bags(BAGS, result, 4, "emd", count=5)
    training = result.folds[0] != result.folds[0, 4]
    row = milviz.pairwise(Scaling.fit(BAGS[training]).apply(BAGS), measure="emd")[4]
    assert training[nearest].all()
    assert distances == pytest.approx(row[nearest])
    assert distances == pytest.approx(np.sort(row[training])[:5])


def test_instance_scores_are_checked_against_the_positive_classs_own_instances(result):
    truth = (BAGS.instance_labels == 1) & (BAGS.labels[BAGS.bag_of_instance] == 1)
    perfect, tied = (
        mistakes.check_instance_scores(BAGS, replace(result, instance_scores=scores))
        for scores in (truth * 1.0, truth * 0.0)
    )
    assert perfect == mistakes.InstanceCheck(auc=1, hits=12, bags=12)
    # The positive instance is the first of each bag, which must not win it a tie.
    assert tied == mistakes.InstanceCheck(auc=0.5, hits=0, bags=12)
    assert mistakes.check_instance_scores(BAGS, result).auc > 0.9
    assert mistakes.check_instance_scores(BAGS.replace(instance_labels=None), result) is None


def test_with_all_classes_the_mistakes_are_the_confusion_matrixs():
    result = milviz.evaluate(BAGS, "lda_mean", task="multiclass", repeats=1, folds=3)
    wrong = mistakes.misclassified(result)[mistakes.worst_first(result)]
    assert 0 < wrong.sum() == len(BAGS) - result.confusion.trace()
    assert wrong[: wrong.sum()].all()
    assert [result.against_rest(each).auc for each in result.classes] == list(result.class_aucs)


def test_bags_that_were_never_tested_are_not_judged_and_unused_ones_are_no_neighbours():
    split = np.array(["train", "test", "val"] * 12)
    bags = BAGS.replace(metadata={"split": split})
    result = milviz.evaluate(bags, "simple_mil", positive=1, hold_out="split")
    assert set(split[mistakes.worst_first(result)]) == {"test"}
    assert set(split[mistakes.nearest_bags(bags, result, 1)[0]]) == {"train"}
    assert mistakes.check_instance_scores(bags, result).bags == 4
