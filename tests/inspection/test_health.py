import tracemalloc

import numpy as np
import pytest
from scipy.stats import mannwhitneyu, spearmanr
from sklearn.metrics import roc_auc_score

from milviz import Bags, select
from milviz.datasets import check_health
from milviz.inspection.columns import find_column
from milviz.inspection.confounding import confounders
from milviz.inspection.separation import strongest_link, variance_explained
from milviz.inspection.shuffles import Units
from tests.io.writers import example

pytestmark = pytest.mark.filterwarnings("error")

HEALTHY = example(sizes=[3, 3, 4, 4, 5, 5] * 5, n_features=4)
LABELS = HEALTHY.labels[HEALTHY.bag_of_instance]


def warnings_of(bags):
    return {
        each.check: f"{each.fact} {each.meaning}" for each in check_health(bags) if each.is_warning
    }


def with_feature(values):
    instances = HEALTHY.instances.copy()
    instances[:, 2] = values
    return HEALTHY.replace(instances=instances)


def with_bag(bag, label=0):
    return Bags([*HEALTHY, bag], [*HEALTHY.labels, label], [*HEALTHY.ids, "new"])


@pytest.mark.parametrize("seed", range(10))
def test_healthy_bags_get_no_warning(seed):
    assert warnings_of(example(seed, HEALTHY.sizes, 50)) == {}


@pytest.mark.parametrize(
    ("bags", "check", "words"),
    [
        (HEALTHY.replace(labels=None), "class_balance", "no labels"),
        (HEALTHY.replace(labels=[1] * 30), "class_balance", "one class"),
        (HEALTHY.replace(labels=[1] * 6 + [0] * 24), "class_balance", "right 80% of the time"),
        (with_bag(np.random.default_rng(1).normal(size=(90, 4))), "bag_sizes", "3 to 90"),
        (with_bag(np.ones((1, 4))), "one_instance_bags", "1 bag: new"),
        (with_feature(0.1), "constant_features", "1 constant feature: f3"),
        (with_feature(HEALTHY.instances[:, 2] * 1e4), "feature_scales", "(f3). Unscaled"),
        (with_bag([[0.0, 1, 2, 3], [-0.0, 1, 2, 3]]), "duplicate_instances", "within its own bag"),
        (with_bag([HEALTHY[0][0], [1, 2, 3, 4]]), "duplicate_instances", "2 bags share"),
        (example(sizes=[3, 6] * 15), "size_predicts_label", "AUC 1.00"),
        (with_feature(LABELS + HEALTHY.instances[:, 2] / 9), "feature_gives_label_away", "f3"),
    ],
)
def test_each_planted_fault_is_found_and_nothing_else(bags, check, words):
    found = warnings_of(bags)
    assert list(found) == [check]
    assert words in found[check]


def test_duplicate_bags_in_any_order_and_with_clashing_labels():
    found = warnings_of(with_bag(HEALTHY[2][::-1], label=1))["duplicate_bags"]
    assert "new = m3" in found
    assert "labels differ" in found


def test_swapped_features_are_not_duplicates():
    assert "duplicate_instances" not in warnings_of([[[1, 2], [2, 1]], [[-1, -2], [1, -2]]])


def test_a_leak_among_three_classes():
    bags = HEALTHY.replace(labels=np.arange(30) // 10)
    leak = bags.labels[bags.bag_of_instance, None] * [0, 0, 0, 20]
    assert (
        "f4"
        in warnings_of(bags.replace(instances=bags.instances + leak))["feature_gives_label_away"]
    )


def finding(bags, check):
    return next(each for each in check_health(bags) if each.check == check)


def test_a_feature_that_gives_away_one_class_of_three():
    labels = np.array(list("abc"))[np.arange(30) // 10]
    bags = with_feature(HEALTHY.instances[:, 2] + 20 * (labels == "b")[HEALTHY.bag_of_instance])
    found = warnings_of(bags.replace(labels=labels))["feature_gives_label_away"]
    assert "f3: its bag mean predicts class b with AUC 1.00" in found
    assert "chance" not in found


def test_a_feature_that_separates_four_and_four_bags_is_named_and_may_be_chance():
    arrays = np.random.default_rng(0).normal(size=(8, 3, 4))
    arrays[4:, :, 2] += 20
    bags = Bags(arrays, [0] * 4 + [1] * 4)
    found = warnings_of(bags)["feature_gives_label_away"]
    assert "f3: its bag mean predicts the label with AUC 1.00" in found
    assert "may be chance" in found


def test_a_class_of_one_bag_does_not_hide_a_leak():
    bags = with_feature(20 * LABELS + HEALTHY.instances[:, 2])
    found = warnings_of(bags.replace(labels=[2, *bags.labels[1:]]))["feature_gives_label_away"]
    assert "f3: its bag mean predicts class 1" in found


def test_the_best_feature_is_named_with_its_auc_when_nothing_leaks():
    aucs = {
        (f"f{at + 1}", name): 0.5 + abs(roc_auc_score(HEALTHY.labels, values[:, at]) - 0.5)
        for name, summary in {"mean": np.mean, "maximum": np.max, "minimum": np.min}.items()
        for values in [np.array([summary(bag, axis=0) for bag in HEALTHY])]
        for at in range(4)
    }
    feature, summary = max(aucs, key=aucs.get)
    assert finding(HEALTHY, "feature_gives_label_away").fact.endswith(
        f"{feature}: its bag {summary} predicts the label with AUC {max(aucs.values()):.2f}."
    )


def test_a_numeric_label_is_not_taken_for_classes():
    labels = np.random.default_rng(0).normal(6, 1, 30)
    bags = HEALTHY.replace(labels=labels)
    assert warnings_of(bags) == {}
    assert not [each for each in check_health(bags) if "class" in each.fact]
    rho = spearmanr(bags.sizes, labels).statistic
    assert f"{rho:.2f}".replace("-", "−") in finding(bags, "size_predicts_label").fact
    leaky = with_feature(-labels[bags.bag_of_instance]).replace(labels=labels)
    assert "rank correlation of −1.00" in warnings_of(leaky)["feature_gives_label_away"]
    assert "m1 alone" in warnings_of(bags.replace(labels=[999, *labels[1:]]))["label_values"]


def test_copies_are_said_to_stay_together_unless_they_are_a_common_value():
    assert "no split parts them" in warnings_of(with_bag(HEALTHY[2]))["duplicate_bags"]
    assert "a split may part them" in warnings_of(HEALTHY[[0, 1] * 10])["duplicate_bags"]


def test_long_class_names_keep_their_counts():
    bags = HEALTHY.replace(labels=np.array(["x" * 60, "y" * 60])[HEALTHY.labels])
    assert finding(bags, "class_balance").fact.count(" has 15") == 2


def test_the_findings_are_a_list_and_a_table():
    findings = check_health(with_feature(0.1))
    assert isinstance(findings, list) and repr(findings).startswith("1 warning from 10 checks")
    assert findings.to_frame().query("is_warning").check.tolist() == ["constant_features"]


def test_the_smallest_data_has_a_report():
    assert set(warnings_of([[[1.0]]])) == {
        "class_balance",
        "constant_features",
        "one_instance_bags",
    }


def test_the_rank_test_allows_for_ties():
    values, labels = np.r_[[1] * 10, [0] * 30], np.arange(40) // 20
    label = find_column(Bags(np.zeros((40, 1, 1)), labels))
    link = strongest_link(values[:, None], label, Units(labels, None), 0.7)
    assert link.strength == 0.75
    assert link.p_value == pytest.approx(mannwhitneyu(values[:20], values[20:]).pvalue)


def test_larger_bags_reach_further_and_that_is_no_leak():
    assert list(warnings_of(example(sizes=[3, 300] * 15))) == ["size_predicts_label"]


def test_patients_and_not_their_bags_are_counted():
    patients = np.arange(8).repeat(6)
    sizes = np.array([4, 7, 6, 9, 8, 5, 3, 10])[patients]
    bags = example(sizes=sizes).replace(labels=patients % 2, metadata={"MRN": 7000 + patients})
    assert "same MRN" in finding(bags, "groups").fact and "8 groups" in finding(bags, "groups").fact
    assert "AUC 0.81, which may be chance" in finding(bags, "size_predicts_label").fact
    assert "A class of 4 groups" in warnings_of(bags)["class_balance"]


def test_variance_explained_is_the_squared_correlation_for_two_classes():
    means = np.array([bag.mean(axis=0) for bag in HEALTHY])
    expected = [np.corrcoef(column, HEALTHY.labels)[0, 1] ** 2 for column in means.T]
    np.testing.assert_allclose(variance_explained(HEALTHY), expected)


def test_the_report_takes_much_less_memory_than_the_data():
    bags = example(sizes=[500] * 40, n_features=200)
    tracemalloc.start()
    check_health(bags)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < bags.instances.nbytes / 4


def test_without_the_bags_that_a_finding_names_it_is_not_found():
    random = np.random.default_rng(0)
    sites = np.repeat(["A", "B", "C"], [30, 28, 2])
    arrays = [random.normal(3 * (site == "A"), size=(5, 2)) for site in sites]
    arrays[7], arrays[9] = arrays[3], arrays[9][:1]
    labels = np.r_[500, random.normal(size=59)]
    bags = Bags(arrays, labels, [f"b{n}" for n in range(60)], metadata={"site": sites})
    named = {each.check: each.ids for each in check_health(bags) if each.ids}
    assert named == {
        "confounded_columns": ("b58", "b59"),
        "duplicate_bags": ("b7",),
        "label_values": ("b0",),
        "one_instance_bags": ("b9",),
    }
    rest = select(bags, without=sum(named.values(), ()))
    assert not any(each.ids for each in check_health(rest))


def test_sites_that_differ_only_in_follow_up_are_no_confounder():
    random, site = np.random.default_rng(0), np.arange(160) % 2
    ends, followed = random.exponential(1, 160), np.where(site, 3, 0.3) * random.uniform(1, 2, 160)
    arrays = random.normal(size=(160, 5, 3)) + 3 * site[:, None, None]
    as_exact = Bags(arrays, np.minimum(ends, followed), metadata={"site": site})
    bags = as_exact.replace(events=ends <= followed)
    assert (confounders(as_exact), confounders(bags)) == (["site"], [])
    facts = {each.check: each.fact for each in check_health(bags)}
    assert f"{bags.events.sum()} events among 160 bags" in facts["label_values"]
    censored = int(bags.events.argmin())
    assert find_column(bags).text(censored) == f"{bags.labels[censored]:.4g} (censored)"
