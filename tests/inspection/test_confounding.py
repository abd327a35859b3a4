import numpy as np
import pytest

from milviz import Bags
from milviz.datasets import check_health
from milviz.inspection.confounding import confounders
from tests.inspection.cohort import cohort

pytestmark = pytest.mark.filterwarnings("error")


def warning(bags):
    [found] = [each for each in check_health(bags) if each.check == "confounded_columns"]
    return f"{found.fact} {found.meaning}" if found.is_warning else None


@pytest.mark.parametrize("seed", range(3))
def test_a_site_that_goes_with_both_is_named_with_a_remedy(seed):
    assert confounders(cohort(seed)) == ["site"]
    assert "hold it out" in warning(cohort(seed))


@pytest.mark.parametrize(
    "effects", [{"link": 0}, {"site_effect": 0, "label_effect": 3}], ids=["features", "label"]
)
def test_a_site_that_goes_with_only_one_of_them_is_seldom_named(effects):
    assert sum(bool(confounders(cohort(seed, **effects))) for seed in range(20)) <= 2


def test_a_site_that_settles_the_label_is_the_worst_case_and_not_a_blind_spot():
    assert "can hardly tell its effect from the label's" in warning(cohort(link=1))


def test_numeric_labels_and_columns_with_gaps_and_the_strongest_first():
    bags = cohort()
    random, is_leeds = np.random.default_rng(0), bags.metadata["site"] == "Leeds"
    year = np.where(np.arange(90) < 5, np.nan, is_leeds + 0.25 * random.normal(size=90))
    bags = bags.replace(
        labels=2 * is_leeds + random.normal(size=90), metadata={"year": year, **bags.metadata}
    )
    assert confounders(bags) == ["site", "year"]


def test_a_column_of_patients_is_their_group_and_no_confounder():
    bags, patients = cohort(count=20, label_effect=0)[np.arange(80) // 4], np.arange(80) // 4
    jitter = np.random.default_rng(0).normal(0, 0.1, bags.instances.shape)
    bags = bags.replace(instances=bags.instances + jitter, metadata={"patient": patients})
    assert confounders(bags) == []
    assert confounders(bags.replace(groups=np.arange(80))) == ["patient"]


def two_sites(tumours_from_b, normals_from_b, seed=0, shift=2, stretch=1):
    """Ten tumour and ten normal patients with three slides each. Only the site has an effect."""
    random = np.random.default_rng(seed)
    from_b = np.r_[np.arange(10) < tumours_from_b, np.arange(10) < normals_from_b].repeat(3)
    arrays = random.normal(size=(60, 12, 5)) + 0.5 * random.normal(size=(20, 1, 5)).repeat(3, 0)
    arrays[from_b] = stretch * arrays[from_b] + shift
    labels, metadata = np.repeat(["tumour", "normal"], 30), {"site": np.where(from_b, "B", "A")}
    return Bags(arrays, labels, groups=np.arange(60) // 3, metadata=metadata)


@pytest.mark.parametrize("normals_from_b", [0, 1, 2, 3, 4, 5])
def test_a_site_that_can_do_harm_is_named_though_few_patients_give_no_small_p(normals_from_b):
    assert all(confounders(two_sites(8, normals_from_b, seed)) == ["site"] for seed in range(3))


def test_a_large_effect_is_named_whatever_the_label():
    balanced = two_sites(5, 5)
    assert confounders(balanced) == []
    assert "site has a large effect" in warning(balanced) and "adds little" in warning(balanced)
    assert "site has a large effect" in warning(balanced.replace(labels=None))


def test_numbered_hospitals_are_named_even_where_they_are_the_groups():
    random, hospitals = np.random.default_rng(0), np.arange(90) % 15
    arrays = random.normal(size=(90, 8, 5)) + random.normal(size=(15, 1, 5))[hospitals]
    bags = Bags(arrays, random.permutation(90) % 2, metadata={"hospital": 2001 + hospitals})
    assert "The column hospital" in warning(bags)
    assert "hospital has a large effect" in warning(bags.replace(groups=hospitals))


def test_a_site_that_changes_only_the_spread_is_named():
    assert "between bag spreads" in warning(two_sites(8, 2, shift=0, stretch=2))


def test_nothing_to_find_without_labels_or_metadata():
    assert confounders(cohort().replace(labels=None)) == []
    assert confounders(cohort().replace(metadata=None)) == []
