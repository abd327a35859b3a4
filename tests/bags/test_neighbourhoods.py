"""Neighbours are the nearest others in one image, and new bags get the same or a refusal."""

import numpy as np
import pandas as pd
import pytest

import milviz
from benchmarks.simulation.statistics.neighbourhoods import SMALLER, tissue
from milviz import Bags, DataError, neighbourhoods
from milviz.cli import main

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def cells(seed=0, types=("B", "NK", "T")):
    random, bag = np.random.default_rng(seed), np.repeat(np.arange(12), 30)
    table = pd.DataFrame({"bag": [f"p{seed}-{n:02}" for n in bag], "label": bag % 2})
    table["x"], table["y"] = random.uniform(0, 500, (2, len(bag)))
    table["CD3"], table["CD8"] = random.normal(size=(2, len(bag)))
    table["ROI"] = random.choice(["left", "right"], len(bag), p=[0.8, 0.2])
    return table.assign(phenotype=random.choice(types, len(bag)))


def slowly(table, values, k, axes=("x", "y"), within=("bag", "ROI")):
    means = np.full(values.shape, np.nan)
    for _, image in table.dropna(subset=list(axes)).groupby(list(within)):
        for row in image.index if len(image) > 1 else ():
            others = image.drop(index=row)[list(axes)]
            gaps = np.square(others - image.loc[row, list(axes)].astype(float)).sum(axis=1)
            means[row] = values.loc[gaps.nsmallest(k).index].mean()
    return means


def added(bags, width=2):
    values = (
        bags.instances if bags.imputed is None else np.where(bags.imputed, np.nan, bags.instances)
    )
    return values[:, width:]


def test_shares_are_those_of_the_nearest_others_in_the_same_image():
    table = cells()[:90]
    bags, types = milviz.load(table), pd.get_dummies(table.phenotype)
    niches = neighbourhoods(bags, 7, of="phenotype")
    np.testing.assert_allclose(added(niches), slowly(table, types, 7))
    np.testing.assert_array_equal(niches.instances[:, :2], bags.instances)
    assert "with the same ROI" in niches.notes[-1]
    assert "fewer neighbours in" in niches.notes[-1]
    whole = neighbourhoods(bags, 7, of="phenotype", image="")
    np.testing.assert_allclose(added(whole), slowly(table, types, 7, within=["bag"]))


def test_depth_counts_and_what_is_missing_stays_missing():
    table = cells()[:90].assign(**{"Centroid Z": np.random.default_rng(1).uniform(0, 500, 90)})
    table.loc[3, "Centroid Z"] = table.loc[5, "CD3"] = np.nan
    table.loc[7, "ROI"] = "alone"
    niches = neighbourhoods(milviz.load(table, missing="impute"), 4)
    expected = slowly(table, table[["CD3", "CD8"]], 4, ("x", "y", "Centroid Z"))
    np.testing.assert_allclose(added(niches), expected)
    assert np.argwhere(niches.imputed).tolist() == [[3, 2], [3, 3], [5, 0], [7, 2], [7, 3]]
    assert "missing for 2 instances" in niches.notes[-1]


def test_an_instance_is_not_its_own_neighbour_and_row_order_settles_no_tie():
    piled = Bags([np.eye(4)], coordinates=np.zeros((4, 2)))
    assert not np.diag(added(neighbourhoods(piled, 2), 4)).any()
    grid, order = np.argwhere(np.ones((6, 6))), np.random.default_rng(0).permutation(36)
    one, other = (Bags([np.eye(36)[at]], coordinates=grid[at]) for at in (slice(None), order))
    np.testing.assert_array_equal(neighbourhoods(one)[0][order], neighbourhoods(other)[0])


def test_what_has_no_neighbourhoods_is_refused_by_name():
    bags = milviz.load(cells())
    unplaced = np.where(bags.bag_of_instance[:, None] == 1, np.nan, bags.coordinates)
    for given, options, message in (
        (bags.replace(coordinates=None), {}, "need coordinates"),
        (bags.replace(coordinates=unplaced), {}, "coordinates in p0-01"),
        (bags, {"of": "type"}, "need type, which the instances lack.*phenotype"),
        (bags, {"z": "ROI"}, "does not hold numbers"),
        (neighbourhoods(bags), {}, "already"),
    ):
        with pytest.raises(DataError, match=message):
            neighbourhoods(given, **options)


def test_new_bags_and_a_saved_analysis_get_the_same_neighbourhoods(tmp_path):
    def prepared(table):
        sharp = milviz.select(milviz.load(table), instances={"CD3": (-1, None)})
        return milviz.select(neighbourhoods(sharp, 5, "phenotype"), instances={"CD8": (None, 1)})

    milviz.Analysis(prepared(cells()), "lda_mean").save(tmp_path / "a.milviz")
    analysis, new = milviz.Analysis.load(tmp_path / "a.milviz"), cells(1)
    expected = analysis.fit().predict_proba(prepared(new))
    for given in (new, milviz.load(new), milviz.load(new, like=analysis.bags), prepared(new)):
        np.testing.assert_allclose(analysis.predict(given).probabilities, expected)
    with pytest.raises(DataError, match="new bags were made with"):
        analysis.predict(neighbourhoods(milviz.load(new), 5, "phenotype"))
    with pytest.raises(DataError, match="need ROI"):
        analysis.predict(new.drop(columns="ROI"))
    with pytest.raises(DataError, match="lack features"):
        analysis.fit().predict(milviz.load(new))
    other = milviz.load(cells(2, ("B", "Treg")), like=analysis.bags)
    assert other.feature_names.tolist() == analysis.bags.feature_names.tolist()
    assert not other.instances[:, 3:].any()
    assert "no Treg" in other.notes[-1]


def test_the_command_line_adds_them_to_known_and_new_bags(tmp_path):
    for seed in (0, 1):
        cells(seed).to_csv(tmp_path / f"{seed}.csv", index=False)
    files = [str(tmp_path / name) for name in ("0.csv", "1.csv", "out.csv")]
    flags = ["--neighbourhoods", "5", "--of", "phenotype", "-m", "lda_mean", "-o", files[2]]
    assert main(["predict", *files[:2], *flags]) == 0
    known, new = (neighbourhoods(milviz.load(each), 5, "phenotype") for each in files[:2])
    expected = milviz.fit(known, "lda_mean").predict_proba(new).max(axis=1)
    np.testing.assert_allclose(pd.read_csv(files[2]).probability, expected, rtol=1e-5)


def test_new_bags_are_projected_before_they_get_neighbourhoods():
    known = neighbourhoods(milviz.load(cells(), components=1))
    analysis, new = milviz.Analysis(known, "lda_mean"), cells(1)
    expected = neighbourhoods(milviz.load(new, like=milviz.load(cells(), components=1)))
    for given in (new, milviz.load(new)):
        np.testing.assert_allclose(analysis.predict(given).bags.instances, expected.instances)


def test_small_bags_have_no_niche_of_their_own_by_luck():
    niches = neighbourhoods(tissue(SMALLER, 13, is_planted=False), of="phenotype")
    assert not len(milviz.instance_kinds(niches, random_state=13).differing)
    # In this draw, a test that counts every cell as a piece of evidence is fooled.
    assert len(milviz.instance_kinds(niches.replace(selections=()), random_state=13).differing)
