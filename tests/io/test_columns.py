"""Guessing which column is what."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest

import milviz
from milviz import DataError
from milviz.io.formats import delimited
from milviz.io.options import Question
from milviz.io.tables import grid, screening
from tests.io.writers import assert_same, example, frame, load, load_text, written

BAGS = example(sizes=[3, 2, 4, 2, 3, 5, 2, 4])
OWNERS = BAGS.bag_of_instance
WITHIN = np.arange(BAGS.n_instances) - BAGS.offsets[OWNERS]
SHUFFLED = np.random.default_rng(0).permutation(BAGS.n_instances)


@pytest.fixture
def table():
    return frame(BAGS)


def headless(tmp_path, table, **options):
    return load_text(tmp_path, table.to_csv(index=False, header=False), **options)


def contents(bags):
    return sorted(
        (sorted(bag.tolist()), label) for bag, label in zip(bags, bags.labels, strict=True)
    )


@pytest.mark.parametrize("numbered", [False, True])
@pytest.mark.parametrize("shuffled", [False, True])
def test_any_order_of_columns_with_no_header(tmp_path, table, numbered, shuffled):
    table["name"] = np.arange(len(table)) if numbered else [f"i{n}" for n in range(len(table))]
    table["bag"] = OWNERS + 1 if numbered else table["bag"]
    table = table.iloc[SHUFFLED] if shuffled else table
    for order in permutations([["bag"], ["label"], ["name"], ["f1", "f2", "f3"]]):
        bags = headless(tmp_path, table[[name for part in order for name in part]])
        assert contents(bags) == contents(BAGS), order
        assert bags.notes[0].startswith("Guessed from the values")


def test_whole_numbered_features_are_not_taken_for_ids(tmp_path):
    musk = milviz.load("musk1")
    table = frame(musk)
    for order in (["label", "bag", *musk.feature_names], [*musk.feature_names, "bag", "label"]):
        assert_same(headless(tmp_path, table[order]), musk)
    assert contents(headless(tmp_path, table.sample(frac=1, random_state=0))) == contents(musk)


def test_many_classes_with_no_header(tmp_path):
    corel = milviz.load("corel10")[::10]
    assert_same(headless(tmp_path, frame(corel)), corel)
    numbered = corel.replace(labels=np.unique(corel.labels, return_inverse=True)[1])
    assert_same(headless(tmp_path, frame(numbered)), numbered)


def test_a_matrix_of_floats_saved_by_numpy(tmp_path):
    matrix = np.column_stack([BAGS.labels[OWNERS], OWNERS + 1, BAGS.instances])
    for name, write in (("m.txt", np.savetxt), ("m.npy", np.save)):
        bags = load_text(tmp_path, written(write, matrix), name)
        assert_same(bags, BAGS, ids=False)
        assert bags.ids[0] == "1"
    assert_same(load(pd.DataFrame(matrix)), BAGS, ids=False)
    assert_same(load_text(tmp_path, pd.DataFrame(matrix).to_csv()), BAGS, ids=False)


@pytest.mark.parametrize(
    "names",
    [
        ("molecule", "active"),
        ("slide_id", "Diagnosis"),
        ("BagID", "y"),
        ("Échantillon", "Résultat"),
        ("patient", "class"),
        ("id", "target"),
    ],
)
def test_other_names(table, names):
    table = table.rename(columns=dict(zip(["bag", "label"], names, strict=True)))
    assert_same(load(table), BAGS)
    assert_same(load(table[table.columns[::-1]]), BAGS.replace(instances=BAGS.instances[:, ::-1]))


def test_a_header_of_numbered_features(tmp_path, table):
    table.columns = ["bag", "label", 0, 1, 2]
    assert_same(load_text(tmp_path, table.to_csv(index=False)), BAGS)


def test_every_role_by_name(table):
    table = table.rename(columns={"bag": "slide", "label": "bag_label"}).assign(
        case_id=OWNERS // 2, tile=WITHIN, instance_label=WITHIN == 0, coord_x=WITHIN, coord_y=2
    )
    bags = load(table)
    assert_same(bags, BAGS)
    assert bags.groups.tolist() == list("00112233")
    assert bags.instance_names[:4].tolist() == list("0120")
    assert bags.instance_labels[:4].tolist() == [1, 0, 0, 1]
    assert bags.coordinates[:2].tolist() == [[0, 2], [1, 2]]
    assert bags.notes == ()


def test_columns_by_name_in_any_case_or_by_number(table):
    table.columns = ["first thing", "second", "f1", "f2", "f3"]
    for bag, label in (("First Thing", "SECOND"), (0, 1), ("1", "2")):
        assert_same(load(table, bag=bag, label=label), BAGS)
    with pytest.raises(DataError, match=r"no column 'third'\. It has: first thing, second, f1"):
        load(table, bag="third")
    with pytest.raises(DataError, match="cannot be the bag and the label"):
        load(table, bag=0, label=0)


@pytest.mark.parametrize(
    ("name", "values", "note"),
    [
        ("Unnamed: 0", np.arange(25), "Left out Unnamed: 0: row numbers"),
        ("spot_id", SHUFFLED * 17 + 1000, "Kept spot_id as metadata: an id"),
        ("Zeile", SHUFFLED + 1, "Left out Zeile: row numbers"),
        ("seq", WITHIN, "Left out seq: row numbers"),
        ("nummer", OWNERS + 1, "Kept nummer as metadata: one value for each bag"),
        ("fold", OWNERS % 3, "Kept fold as metadata: a split"),
        ("f9", BAGS.labels[OWNERS], "Left out f9: a copy of the label"),
        ("f8", 0.5 - 3 * BAGS.labels[OWNERS], "Left out f8: a copy of the label"),
        ("score", 0.5 - 3 * BAGS.labels[OWNERS], "Kept score as metadata: another label"),
        ("Metadata_Time", SHUFFLED / 7, "Kept Metadata_Time as metadata"),
    ],
)
def test_what_is_no_feature_is_set_aside_with_a_note(table, name, values, note):
    table[name] = values
    bags = load(table)
    assert_same(bags, BAGS)
    assert [each[: len(note)] for each in bags.notes] == [note]
    assert (name in {*bags.metadata, *bags.instance_metadata}) == note.startswith("Kept")
    assert load(table, keep=name).feature_names[-1] == name


def test_row_numbers_written_by_pandas(tmp_path, table):
    for header in (True, False):
        assert_same(load_text(tmp_path, table.to_csv(header=header)), BAGS)


def test_a_counter_is_no_feature_even_with_the_name_of_one(table):
    bags = load(table.assign(x=np.arange(len(table))))
    assert (bags.n_features, bags.notes) == (3, ("Left out x: row numbers.",))


def test_text_and_unwanted_columns(table):
    bags = load(table.assign(remark="fine"), ignore=["f2"])
    assert bags.feature_names.tolist() == ["f1", "f3"]
    assert bags.notes == ("Left out f2: as you asked.", "Kept remark as metadata: not numbers.")


def test_ambiguous_bags_list_the_candidates(table):
    table = table.rename(columns={"bag": "molecule"}).assign(image=np.arange(25) // 5)
    with pytest.raises(DataError, match=r"bag column\. Candidates: molecule and image"):
        load(table)
    table = table.rename(columns={"molecule": "left"}).drop(columns="image")
    table["right"] = [f"r{owner % 4}" for owner in OWNERS]
    with pytest.raises(DataError, match="Candidates: left and right"):
        load(table)
    assert_same(load(table, bag="left"), BAGS)


def test_ambiguous_labels_list_the_candidates(table):
    table = table.rename(columns={"label": "toxic"}).assign(sweet=OWNERS // 4)
    with pytest.raises(DataError, match=r"label column\. Candidates: toxic and sweet"):
        load(table)
    bags = load(table, label="toxic")
    assert bags.labels.tolist() == BAGS.labels.tolist()
    assert bags.metadata["sweet"].tolist() == [0] * 4 + [1] * 4
    assert load(table, label="").labels is None


def test_no_bag_column(table):
    with pytest.raises(DataError, match=r"No column looks like the bag column.* label, f1"):
        load(table.drop(columns="bag"))


@pytest.mark.parametrize("classes", [[0, 1], [-1, 1], ["no", "yes"], [0.5, 2.5], ["-", "none"]])
def test_labels_keep_their_values(tmp_path, table, classes):
    table["label"] = np.array(classes)[table["label"]]
    assert load_text(tmp_path, table.to_csv(index=False)).classes.tolist() == classes


def test_labels_may_be_absent(tmp_path, table):
    assert load(table.drop(columns="label")).labels is None
    assert load(table.assign(label=None)).labels is None
    bags = headless(tmp_path, table.drop(columns="label"))
    assert (bags.labels, bags.n_features, len(bags)) == (None, 3, 8)


def test_mixed_zeros_and_ones_are_instance_labels(tmp_path, table):
    table["label"] *= WITHIN == 1
    for bags in (load(table), headless(tmp_path, table)):
        assert_same(bags, BAGS)
        assert bags.instance_labels.tolist() == table["label"].tolist()
        assert "first in bag m2, so it was read as instance labels" in bags.notes[-1]


def test_other_mixtures_name_the_bag(table):
    table.loc[4, "label"] = 2
    with pytest.raises(DataError, match=r"bag m2 has more than one label .* 1 at row 4 and 2 at"):
        load(table)
    with pytest.raises(DataError, match="bag m1 has more than one group"):
        load(frame(BAGS).assign(patient=WITHIN))


def test_a_label_on_the_first_row_of_each_bag_and_in_another_case(table):
    table["label"] = np.where(WITHIN == 0, np.array(["ill", "well"])[table["label"]], "")
    table.loc[5, "label"] = "ILL"
    bags = load(table)
    assert bags.labels.tolist() == ["ill", "well"] * 4
    assert len(bags.notes) == 2


def test_a_bag_with_no_label_is_reported(table):
    table["label"] = table["label"].where(OWNERS != 2)
    with pytest.raises(DataError, match="4 rows with no label, in bag m3"):
        load(table)
    assert "m3" not in load(table, missing="drop_rows").ids


def test_frames_with_an_index_categories_and_vectors(table):
    vectors = table[["bag", "label"]].astype("category").assign(embedding=list(BAGS.instances))
    assert_same(load(vectors.set_index("bag")), BAGS)
    assert_same(load(table.convert_dtypes()), BAGS)
    table["f1"] = table["f1"].astype(object)
    table.loc[2, "f1"] = "oops"
    with pytest.raises(DataError, match=r'row 3, column f1 \("oops"\)'):
        load(table)


def test_load_raises_the_notes_as_warnings(table):
    with pytest.warns(milviz.datasets.DataNote, match="Left out row_id"):
        milviz.load(table.assign(row_id=SHUFFLED))


def test_counts_that_fix_each_other_are_not_taken_for_the_bags(tmp_path, table):
    codes = np.array([22, 27, 3, 40])[WITHIN % 4]
    table = table.assign(bag=OWNERS * 37 + 5, code=codes, flag=1 * (codes > 25), f4=SHUFFLED / 3)
    bags = headless(tmp_path, table[["bag", "code", "flag", "f1", "f4", "label"]])
    assert (bags.sizes.tolist(), bags.n_features) == (BAGS.sizes.tolist(), 4)


def test_instance_labels_beside_a_column_of_words_or_under_any_name(tmp_path):
    bags = example(sizes=[3] * 12)
    marks = bags.labels[bags.bag_of_instance] * (np.arange(36) % 3 == 1)
    table = frame(bags)
    table.insert(2, "remark", "none")
    table.insert(3, "witness", marks)
    for found in (load(table), headless(tmp_path, table)):
        assert_same(found, bags)
        assert found.instance_labels.tolist() == marks.tolist()
    assert load(table, keep="witness").n_features == 4


@pytest.mark.parametrize("holders", [[0, 1], [0]])
def test_a_feature_with_ones_in_negative_bags_is_no_instance_label(tmp_path, table, holders):
    table.insert(2, "flag", np.isin(table["label"], holders) * (WITHIN == 1) * 1)
    bags = headless(tmp_path, table)
    assert (bags.instance_labels, bags.n_features) == (None, 4)


def test_ids_that_a_spreadsheet_changed(tmp_path):
    bags = load_text(tmp_path, "bag,u\n101,0.5\n101.0,1.5\n007,2.5\n7.0,3.5\n")
    assert bags.ids.tolist() == ["101", "007", "7"]
    with pytest.raises(DataError, match=r"rounded the ids 1\.23457E\+11"):
        load_text(tmp_path, "bag,label,u\n1.23457E+11,0,0.5\n1.23458E+11,1,1.5\n")


@pytest.fixture
def slides(table):
    """Two slides, numbered 1 and 2, for each of four patients."""
    numbers = {"patient": [f"P{n}" for n in OWNERS // 2], "slide": OWNERS % 2 + 1}
    return table.drop(columns="bag").assign(label=OWNERS // 2 % 2, **numbers)


def test_slide_numbers_that_repeat_between_patients(slides):
    for options in ({}, {"bag": ["patient", "slide"]}, {"bag": "patient / slide"}):
        bags = load(slides, **options)
        assert bags.sizes.tolist() == BAGS.sizes.tolist()
        assert (bags.ids[:3].tolist(), bags.groups[2]) == (["P0 / 1", "P0 / 2", "P1 / 1"], "P1")
    assert len(load(slides.iloc[SHUFFLED])) == 8
    with pytest.raises(DataError, match="choose several columns that together name a bag"):
        load(slides, bag="slide")


def test_numbers_that_may_repeat_within_another_column_are_asked_about(slides):
    with pytest.raises(Question) as raised:
        load(slides.rename(columns={"patient": "cage"}))
    assert (raised.value.option, raised.value.choices) == ("bag", ["cage / slide", "slide"])


def test_the_patient_as_the_bag_merges_the_slides(slides):
    bags = load(slides, bag="patient")
    assert bags.sizes.tolist() == [5, 6, 8, 6]
    assert bags.instance_metadata["slide"][:5].tolist() == [1, 1, 1, 2, 2]


def test_a_very_wide_table_is_read_as_a_narrow_one_is(tmp_path, monkeypatch):
    counts = np.random.default_rng(0).poisson(3, (25, 30))
    table = pd.concat([frame(BAGS), pd.DataFrame(counts).add_prefix("gene")], axis=1)
    table.insert(15, "age", 40 + 3 * OWNERS)
    table.insert(18, "site", np.where(OWNERS < 3, "north", "south"))
    table.insert(20, "patient", OWNERS // 2)
    text = table.to_csv(index=False, sep=";", decimal=",")
    narrow = load_text(tmp_path, text)
    assert (narrow.n_features, set(narrow.metadata)) == (33, {"age", "site"})
    monkeypatch.setattr(screening, "_MARGIN", 2)
    monkeypatch.setattr(delimited, "_WIDEST", 2)
    monkeypatch.setattr(grid, "_BLOCK_CELLS", 200)
    assert load_text(tmp_path, text).fingerprint == narrow.fingerprint
