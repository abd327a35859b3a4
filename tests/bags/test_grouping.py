import numpy as np
import pytest

import milviz
from benchmarks.simulation.cohorts import COHORTS, Cohort
from milviz import Bags, DataError
from milviz.bags.grouping import grouping, original_bags

PATIENTS = COHORTS["several bags a patient"].draw(0)
CODES = np.unique(PATIENTS.metadata["MRN"], return_inverse=True)[1]


def partition(groups):
    return {frozenset(np.flatnonzero(groups == each)) for each in np.unique(groups)}


@pytest.mark.parametrize("name", ["MRN", "mouse_id", "Tiernummer", "x"])
@pytest.mark.parametrize("values", [CODES, CODES + 2001.0, np.char.add("Q", CODES.astype(str))])
def test_a_patient_column_is_found_whatever_it_is_called(name, values):
    found = grouping(PATIENTS.replace(metadata={"sex": CODES % 2, name: values}))
    assert found.column == name and partition(found.groups) == partition(CODES)


def test_meaningless_labels_score_nothing_and_the_result_says_why():
    bags = Cohort(40, bags_a_patient=(5, 5), individuality=3).draw(0)
    kept, leaked = (
        milviz.evaluate(each, "mean_min+knnd", repeats=1)
        for each in (bags, bags.replace(groups=bags.ids))
    )
    assert kept.interval[0] < 0.5 and leaked.auc > 0.95
    assert "same MRN" in repr(kept) and not leaked.notes


def test_the_patient_is_preferred_to_the_slide():
    slides = 2 * CODES + np.arange(len(CODES)) % 2
    assert (
        grouping(PATIENTS.replace(metadata={"slide_id": slides, "who_id": CODES})).column
        == "who_id"
    )


def test_a_bag_with_no_patient_stands_alone_and_one_mixed_patient_does_no_harm():
    labels, codes = PATIENTS.labels.copy(), CODES.astype(str)
    labels[0], codes[1:3] = next(each for each in labels if each != labels[0]), ""
    groups = grouping(PATIENTS.replace(labels=labels, metadata={"who": codes})).groups
    assert groups[1] != groups[2] and partition(groups[3:]) == partition(CODES[3:])


def test_columns_that_only_go_with_the_label_are_no_patients():
    for seed in range(30):
        random = np.random.default_rng(seed)
        labels = np.arange(120) % 2
        metadata = {
            "age": (60 + 10 * labels + random.normal(0, 8, 120)).round(),
            "weight": random.normal(70, 10, 120).round(1),
            "grade": 2 * labels + random.integers(2, size=120),
            "hospital": random.integers(2001, 2016, 120),
            "in words": np.array(["well", "ill"])[labels],
        }
        assert grouping(Bags(random.random((120, 1, 2)), labels, metadata=metadata)).groups is None


def test_copies_in_any_order_share_a_fold_and_join_their_groups():
    bags = COHORTS["40 bags"].draw(0)
    twice = Bags([*bags, *(bag[::-1] for bag in bags)], np.tile(bags.labels, 2))
    assert original_bags(twice).tolist() == [*range(40)] * 2
    folds = milviz.evaluate(twice, "lda_mean", repeats=2).folds
    assert (folds[:, :40] == folds[:, 40:]).all()
    chained = grouping(
        twice.replace(groups=np.r_[np.arange(40) // 2, (np.arange(40) + 1) // 2 + 40])
    )
    assert len(set(chained.groups)) == 1


def test_few_patients_get_fewer_folds_or_a_message():
    mice = np.arange(48) // 8
    bags = Bags(np.random.default_rng(0).random((48, 2, 2)), mice < 3, metadata={"mouse": mice})
    assert milviz.evaluate(bags, "lda_mean", repeats=1).n_folds == 3
    with pytest.raises(DataError, match=r"same mouse.*make each its own group"):
        milviz.evaluate(bags, "lda_mean", labels=mice < 1)


def test_a_numeric_label_in_other_units_is_no_patient():
    ages = np.random.default_rng(0).integers(30, 90, 200)
    assert grouping(Bags(np.eye(200)[:, None], ages, metadata={"born": 2026 - ages})).groups is None
