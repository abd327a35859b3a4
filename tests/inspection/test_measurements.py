import numpy as np
import pandas as pd
import pytest
from scipy import stats

import milviz
from milviz import Bags
from milviz.inspection.standard_scores import _trends

ILL = np.arange(30) % 3 == 0


def typed(labels, seed=0, features=3, **details):
    """Bags of 3 to 60 instances of two types."""
    random = np.random.default_rng(seed)
    arrays = [random.normal(size=(random.integers(3, 60), features)) for _ in labels]
    types = random.choice(["B", "T"], sum(map(len, arrays)))
    return Bags(arrays, labels, instance_metadata={"type": types}, **details)


def raised(bags, by_bag, among=True):
    instances = bags.instances.copy()
    instances[:, 0] += np.asarray(by_bag)[bags.bag_of_instance] * among
    return bags.replace(instances=instances)


def first_row(bags, **keywords):
    row = milviz.feature_differences(bags, **keywords).to_frame().iloc[0]
    return [row.effect, row.low, row.high]


def test_among_types_the_effect_and_interval_are_welchs_on_the_patients_who_have_the_type():
    bags = typed(ILL)
    types = np.where(bags.bag_of_instance < 7, "B", bags.instance_metadata["type"])
    bags = raised(bags.replace(instance_metadata={"type": types}), 2 * ILL, types == "T")
    table = milviz.feature_differences(bags, among="type").to_frame().set_index(["type", "feature"])
    assert table.index[table.p < 0.05].tolist() == [("T", "f1")] and len(table) == 6
    own = types == "T"
    means = pd.Series(bags.instances[own, 0]).groupby(bags.bag_of_instance[own]).mean()
    ill, well = means[ILL[means.index]], means[~ILL[means.index]]
    interval = stats.ttest_ind(ill, well, equal_var=False).confidence_interval()
    assert table.loc[("T", "f1"), ["effect", "low", "high", "patients"]].tolist() == pytest.approx(
        [ill.mean() - well.mean(), *interval, len(means)]
    )


def test_a_patient_with_a_bag_in_each_class_is_their_own_control():
    after, patients = np.arange(30) % 2, np.arange(30) // 2
    bags = raised(typed(after, groups=patients), after + 10 * patients)
    means = bags.statistic("mean")[:, 0]
    interval = stats.ttest_rel(means[1::2], means[::2]).confidence_interval()
    assert first_row(bags)[1:] == pytest.approx(interval)
    assert milviz.feature_differences(bags).differing.tolist() == [0]


def test_a_numbers_effect_is_the_slope_for_one_sd():
    ages = np.linspace(20, 80, 30)
    bags = raised(typed(ages), -ages / 30)
    slope = stats.linregress(stats.zscore(ages), bags.statistic("mean")[:, 0]).slope
    assert first_row(bags)[0] == pytest.approx(slope)


def test_of_three_classes_the_clearest_pair_is_named():
    classes = np.arange(30) % 3
    bags = raised(typed(np.array(list("abc"))[classes]), np.array([0, -2, 1])[classes])
    row = milviz.feature_differences(bags).to_frame().iloc[0]
    assert row.comparing == "c against b" and row.low < 3 < row.high
    assert row.effect == pytest.approx(row["mean in c"] - row["mean in b"])


def test_within_sites_the_effect_is_free_of_them():
    sites, ill = np.arange(61) // 30, np.r_[np.arange(30) < 6, np.arange(30) < 24, True]
    bags = raised(typed(ill, metadata={"site": sites}), 5 * sites + ill)
    effect, low, high = first_row(bags, within="site")
    design = np.c_[ill, np.eye(3)[sites]]
    assert effect == pytest.approx(np.linalg.lstsq(design, bags.statistic("mean"))[0][0, 0])
    assert high - low < 0.5 and first_row(bags)[1] > 2
    assert first_row(bags[:60], within="site") == pytest.approx([effect, low, high])


def test_classes_that_share_no_site_are_not_compared():
    classes = np.arange(32) % 4
    bags = raised(typed(classes, metadata={"site": classes // 2}), 9 * (classes // 2))
    assert set(milviz.feature_differences(bags, within="site").sides[:, 0]) in ({0, 1}, {2, 3})


def test_a_type_of_one_class_alone_and_a_constant_have_no_finding():
    bags = typed(ILL)
    types = np.where(ILL[bags.bag_of_instance], bags.instance_metadata["type"], "B")
    instances = np.c_[bags.instances, np.full(len(types), 0.1), np.zeros(len(types))]
    bags = bags.replace(instances=instances, instance_metadata={"type": types})
    table = milviz.feature_differences(bags, "type").to_frame().set_index(["type", "feature"])
    assert table.loc["T"].effect.isna().all() and (table.loc["T"].p == 1).all()
    assert table.loc["B"].p.tolist()[3:] == [1, 1]


def test_filled_cells_do_not_count():
    bags = typed(ILL)
    gaps = (ILL[bags.bag_of_instance] & (np.arange(bags.n_instances) % 2 == 0))[:, None] & [1, 0, 0]
    filled = bags.replace(instances=np.where(gaps, 50, bags.instances), imputed=gaps > 0)
    assert not len(milviz.feature_differences(filled).differing)


def test_one_of_thousands_of_features_is_found_whatever_its_units():
    bags = raised(typed(ILL, features=2000), 2 * ILL)
    bags = bags.replace(instances=1e6 + bags.instances * np.logspace(1, 9, 2000))
    assert milviz.feature_differences(bags, permutations=199).differing.tolist() == [0]


def test_the_score_of_a_trend_is_that_of_the_plain_formula():
    random = np.random.default_rng(0)
    values, weights, numbers = random.normal(size=20), random.random(20) * 9, random.normal(size=20)
    values, x = (each - np.average(each, weights=weights) for each in (values, numbers))
    score, spread = weights * x @ values, weights * x @ x
    residual = np.square(weights * x * (values - score / spread * x)).sum()
    assert residual > spread
    assert _trends(values[:, None], weights[:, None], numbers[None]) == pytest.approx(
        score**2 / residual
    )
