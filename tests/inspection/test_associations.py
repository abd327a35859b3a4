import numpy as np
import pytest

import milviz
from milviz import Bags, DataError
from milviz.inspection.associations import association_sentence
from milviz.inspection.permanova import Association
from tests.inspection.cohort import cohort

pytestmark = pytest.mark.filterwarnings("error")


def squares(points):
    return np.square(points[:, None] - points).sum(axis=2)


def rows_of(points, groups=None, permutations=199, **metadata):
    bags = Bags(points[:, None], groups=groups, metadata=metadata)
    rows = milviz.associations(squares(points), bags, permutations=permutations)
    return {row.name: row for row in rows}


def regression_share(points, design):
    design, centred = np.c_[np.ones(len(points)), design], points - points.mean(axis=0)
    return (
        1
        - np.square(points - design @ np.linalg.lstsq(design, points)[0]).sum()
        / np.square(centred).sum()
    )


POINTS = np.random.default_rng(0).normal(size=(120, 3))


@pytest.mark.parametrize("levels", [2, 5, 40])
def test_a_share_is_the_r_squared_of_a_regression_on_the_points(levels):
    codes = np.arange(120) % levels
    row = rows_of(POINTS, batch=codes.astype(str))["batch"]
    assert row.share == pytest.approx(regression_share(POINTS, np.eye(levels)[codes]))
    assert row.chance == pytest.approx((levels - 1) / 119, rel=0.15)


def test_quantities_are_one_term_and_bags_without_a_value_are_left_out():
    age = np.where(np.arange(120) < 20, np.nan, 50 + POINTS[:, 0] + POINTS[::-1, 1])
    site = np.where(np.arange(120) < 20, "", np.where(POINTS[:, 1] > 0, "a", "b"))
    rows = rows_of(POINTS, age=age, site=site)
    assert rows["age"].share == pytest.approx(regression_share(POINTS[20:], age[20:]))
    assert rows["site"].share == pytest.approx(regression_share(POINTS[20:], site[20:] == "a"))
    assert [(row.bags, row.p) for row in rows.values()] == [(100, 1 / 200)] * 2


def test_whole_years_of_age_are_quantities_even_when_each_repeats():
    age = 40 + np.arange(120) % 20
    assert rows_of(POINTS, age=age)["age"].share == pytest.approx(regression_share(POINTS, age))


def test_each_type_of_column_is_tested_as_what_it_is():
    places = np.arange(120) % 15
    points = POINTS + 2 * POINTS[places]
    days = np.datetime64("2021-01-01") + np.arange(120)
    stage = np.array(["I", "II", "III"])[places % 3]
    rows = rows_of(points, hospital=2001 + places, stage=stage, notes=stage + " or so")
    assert rows["hospital"].share == pytest.approx(regression_share(points, np.eye(15)[places]))
    assert rows["stage"].share == pytest.approx(regression_share(points, np.eye(3)[places % 3]))
    assert rows["notes"].untested == "free text"
    in_february = (days.astype("datetime64[M]") == np.datetime64("2021-02"))[:, None]
    assert rows_of(POINTS + 4 * in_february, scanned=days)["scanned"].share > 0.6


def test_the_rows_are_a_list_and_a_table():
    bags = cohort()
    rows = milviz.associations(milviz.pairwise(bags), bags)
    assert isinstance(rows, list) and repr(rows).startswith("Site explains")
    assert rows.to_frame().set_index("name").share.to_dict() == {r.name: r.share for r in rows}


def test_lengths_give_the_same_share_as_their_squares():
    bags = Bags(POINTS[:, None], POINTS[:, 0] > 0)
    [plain] = milviz.associations(np.sqrt(squares(POINTS)), bags, squared=False)
    [squared] = milviz.associations(milviz.pairwise(bags), bags)
    assert plain.share == pytest.approx(squared.share)


def test_names_constants_and_empty_columns_do_not_look_important():
    names = np.arange(120).clip(max=110).astype(str)
    rows = rows_of(POINTS, name=names, same=["x"] * 120, none=[np.nan] * 120, real=POINTS[:, 0])
    assert next(iter(rows)) == "real"
    assert [(row.share, row.p) for row in rows.values() if row.untested] == [(0, 1)] * 3


def test_many_levels_do_not_outrank_a_real_effect():
    rows = rows_of(POINTS, pair=(np.arange(120) // 2).astype(str), side=POINTS[:, 0] > 0)
    assert rows["pair"].share > rows["side"].share
    assert list(rows) == ["side", "pair"]


def grouped_noise(seed, respect_groups=True):
    """Bags are like the others of their group, and no column has any effect."""
    random = np.random.default_rng(seed)
    groups = np.repeat(np.arange(16), random.integers(1, 5, 16))
    points = random.normal(size=(16, 3))[groups] + 0.3 * random.normal(size=(len(groups), 3))
    drifting = random.normal(size=16)[groups] + 0.3 * random.normal(size=len(groups))
    columns = {
        "constant": random.permutation(16)[groups] % 2,
        "drifting": drifting,
        "mostly constant": drifting > 0,
    }
    return rows_of(points, groups if respect_groups else None, 199, **columns)


@pytest.mark.parametrize(("respect_groups", "low", "high"), [(True, 0, 0.11), (False, 0.3, 1)])
def test_false_positives_on_grouped_noise(respect_groups, low, high):
    found = [
        [row.p <= 0.05 for _, row in sorted(grouped_noise(seed, respect_groups).items())]
        for seed in range(200)
    ]
    rates = np.mean(found, axis=0)
    assert ((low < rates) & (rates < high)).all(), rates


def test_an_effect_inside_groups_is_found_and_so_are_the_groups():
    groups, tumour = np.arange(120) // 2, np.arange(120) % 2
    points = 3 * POINTS[groups] + 0.3 * POINTS[::-1] + tumour[:, None]
    rows = rows_of(points, groups, tumour=tumour, patient=groups.astype(str))
    assert rows["tumour"].p == rows["patient"].p == 1 / 200


def test_a_small_class_that_scatters_widely_is_not_taken_for_different():
    few = np.arange(40) < 8
    draws = np.random.default_rng(0).normal(size=(60, 40, 5)) * np.where(few, 4, 1)[:, None]
    rows = [rows_of(points, few=few)["few"] for points in draws]
    assert np.mean([row.p <= 0.05 for row in rows]) <= 0.1
    assert abs(np.mean([row.share - row.chance for row in rows])) < 0.02


def test_a_class_of_small_bags_is_not_taken_for_different():
    sizes, random = np.repeat([50, 4], [45, 15]), np.random.default_rng(0)
    draws = (random.normal(size=(sizes.sum(), 6)) for _ in range(100))
    cohorts = (Bags.from_instances(each, sizes, labels=sizes < 10) for each in draws)
    rows = [
        milviz.associations(milviz.pairwise(bags), bags, permutations=99)[0] for bags in cohorts
    ]
    assert sum(row.p <= 0.05 for row in rows) <= 8


def test_patients_are_found_by_structure():
    patients = np.arange(120) // 6
    points = POINTS[patients] + 0.1 * POINTS
    bags = Bags(points[:, None], patients % 2, metadata={"MRN": 50_000 + 7 * patients})
    p = [
        {row.name: row.p for row in milviz.associations(squares(points), each)}["label"]
        for each in (bags, bags.replace(groups=patients), bags.replace(metadata=None))
    ]
    assert p[0] == p[1] > 0.05 > p[2]


def test_the_planted_site_comes_first():
    bags = cohort()
    rows = milviz.associations(milviz.pairwise(bags), bags)
    assert [row.name for row in rows] == ["site", "label", "age"]
    assert rows[0].p == 0.001 < 0.05 < rows[2].p


def test_a_column_called_label_keeps_a_row_of_its_own():
    bags = Bags(POINTS[:, None], POINTS[:, 0] > 0, metadata={"label": np.arange(120) % 2})
    names = [row.name for row in milviz.associations(squares(POINTS), bags)]
    assert names == ["label", "label (metadata)"]


@pytest.mark.parametrize(
    ("matrix", "words"), [(np.zeros((2, 3)), "there are 120 bags"), (-squares(POINTS), "negative")]
)
def test_what_is_no_matrix_of_these_bags_is_refused(matrix, words):
    with pytest.raises(DataError, match=words):
        milviz.associations(matrix, Bags(POINTS[:, None]))


@pytest.mark.parametrize(
    ("rows", "sentence"),
    [
        (
            [("site", 0.41, 0.001, 0.02), ("label", 0.06, 0.01, 0.01), ("age", 0.01, 0.5, 0.01)],
            "Site explains 41% of the differences between bags, and the label 6%.",
        ),
        (
            [("day", 0.04, 0.03, 0.01), *[(name, 0.01, 0.5, 0.01) for name in "abcd"]],
            "Day explains 4% of the differences between bags (which may be chance).",
        ),
        (
            [("eGFR", 0.6, 0.001, 0.3), ("label", 0.012, 0.3, 0.01)],
            "eGFR explains 60% of the differences between bags (chance alone gives 30%), and the "
            "label 1.2% (which may be chance).",
        ),
    ],
)
def test_the_sentence(rows, sentence):
    assert association_sentence([Association(*row, bags=90) for row in rows]) == sentence


def test_a_share_within_sites_is_the_partial_r2_of_a_regression():
    random = np.random.default_rng(0)
    site = np.arange(60) % 4
    dose = site + random.normal(size=60)
    points = random.normal(size=(60, 3)) + (5 * site + dose)[:, None]
    bags = Bags(points[:, None], metadata={"site": site, "dose": dose, "city": site // 2})
    rows = {row.name: row for row in milviz.associations(squares(points), bags, within="site")}
    sites = np.eye(4)[site]
    alone, both = (regression_share(points, each) for each in (sites, np.c_[sites, dose]))
    assert rows["dose"].share == pytest.approx((both - alone) / (1 - alone))
    assert rows["dose"].p < 0.01
    assert rows["site"].untested == rows["city"].untested == "no variation within sites"
