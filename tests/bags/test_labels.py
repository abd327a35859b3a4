import numpy as np
import pytest

from milviz import Bags, DataError
from milviz.bags.labels import classes_of, positive_class, positive_is_arbitrary


@pytest.mark.parametrize(
    ("positive", "negative"),
    [
        ("mutant", "wildtype"),
        ("KRAS_mut", "KRAS_WT"),
        ("BRAF V600E", "Wild-type"),
        ("affected", "unaffected"),
        ("methylated", "unmethylated"),
        ("responder", "nonresponder"),
        ("symptomatic", "asymptomatic"),
        ("Lung adenocarcinoma", "Normal adjacent tissue"),
        ("Primary Tumor", "SolidTissueNormal"),
        ("tumour", "tumour-adjacent normal"),
        ("defect", "sound"),
        ("defective", "defect-free"),
        ("Non-small cell carcinoma", "normal"),
        ("abnormal", "normal"),
        ("HER2+", "HER2-"),
        ("case", "matched control"),
        ("COVID", "healthy donor"),
        ("cancer", "fibrosis"),
    ],
)
def test_words_within_a_label_choose_the_positive_class(positive, negative):
    labels = np.array([negative, positive])
    assert positive_class(labels) == positive
    assert not positive_is_arbitrary(labels)


def test_without_such_words_the_choice_is_known_to_be_alphabetical():
    assert positive_class(np.array(["cat", "dog"])) == "dog"
    assert positive_is_arbitrary(np.array(["cat", "dog"]))
    assert not positive_is_arbitrary(np.array([0, 1]))


def test_of_several_classes_a_control_is_passed_over():
    assert positive_class(np.array(["Control", "Crohn", "UC"])) == "Crohn"
    assert positive_class(np.array(["0", "1", "2"])) == "0"


RANDOM = np.random.default_rng(0)


@pytest.mark.parametrize(
    ("labels", "numeric"),
    [
        (RANDOM.normal(size=6), True),
        (RANDOM.normal(6, 1, 120).round(1), True),
        (RANDOM.normal(50, 15, 600).astype(int), True),
        (np.arange(40), True),
        (np.arange(1000) % 500, False),
        (101 + np.arange(200) % 20, False),
        (np.tile([0.5, 1.0, 1.5], 10), False),
        (np.array([0.25, 7.5]), False),
        (np.arange(40).astype(str), False),
    ],
)
def test_measured_values_are_told_from_codes_of_classes(labels, numeric):
    assert (Bags(np.zeros((len(labels), 1, 1)), labels).label_type == "number") is numeric


def test_continuous_labels_are_no_classes():
    with pytest.raises(DataError, match="continuous, with 5 different numbers"):
        classes_of(Bags(np.zeros((5, 1, 1)), RANDOM.normal(size=5)))
