"""A guess must survive the data, and where two readings remain the user is asked."""

import numpy as np
import pandas as pd
import pytest

from milviz import DataError
from milviz.bags.grouping import grouping
from milviz.io.options import Question
from tests.io.writers import load, load_folder, load_text

BAG, WITHIN = np.divmod(np.arange(240), 6)
RANDOM = np.random.default_rng(0)
MARKERS = pd.DataFrame(RANDOM.normal(size=(240, 2)).round(3), columns=["CD3", "CD8"])
PIXELS = RANDOM.uniform(0, 900, size=(2, 240)).round(1)
CELLS = MARKERS.assign(slide=[f"s{n}" for n in BAG], label=BAG // 2 % 2)


def asked(table, **options):
    with pytest.raises(Question) as raised:
        load(table, **options)
    return raised.value


@pytest.mark.parametrize(
    "name", ["{}_position", "Centroid {} µm", "Nuclei_Location_Center_{}", "{}_centroid", "{}"]
)
def test_positions_are_coordinates(name):
    bags = load(CELLS.assign(**{name.format(axis): PIXELS[at] for at, axis in enumerate("XY")}))
    assert bags.feature_names.tolist() == ["CD3", "CD8"]
    np.testing.assert_array_equal(bags.coordinates, PIXELS.T)


def test_a_clock_is_no_feature_but_a_duration_is(tmp_path):
    clock = WITHIN * 3.5 + RANDOM.uniform(size=240)
    tubes = MARKERS.assign(Time=clock).groupby(BAG)
    folder = load_folder(tmp_path, {f"t{n}.csv": rows.to_csv(index=False) for n, rows in tubes})
    assert (folder.n_features, list(folder.instance_metadata)) == (2, ["Time"])
    assert load(CELLS.assign(Time=PIXELS[0])).n_features == 3
    answers = asked(CELLS.assign(tick=clock)).answers.values()
    assert [load(CELLS.assign(tick=clock), **each).n_features for each in answers] == [2, 3]


def test_what_is_constant_within_bags_is_no_feature_even_if_none_is_left():
    table = CELLS.assign(x=PIXELS[0], y=PIXELS[1], weight=BAG * 1.5, f9=BAG % 7 / 3)
    assert list(load(table).metadata) == ["weight", "f9"]
    table["X"] = np.cumsum(1 + WITHIN)  # R's row names, after some rows were dropped
    with pytest.raises(DataError, match=r"no numeric features.*weight.*one value for each bag"):
        load(table.drop(columns=["CD3", "CD8", "f9"]), x="x", y="y")


@pytest.mark.parametrize("rows", [slice(None), RANDOM.permutation(240)[:230]])
def test_a_counter_within_each_id_is_not_the_bag(rows):
    table = MARKERS.assign(ID=[f"v{n}" for n in BAG], Recording=WITHIN + 1, Status=BAG % 2)
    assert len(load(table.iloc[rows], label="Status")) == 40


def test_a_bag_column_in_which_the_label_varies_is_doubted():
    table = CELLS.rename(columns={"slide": "spot_id"}).assign(scan=[f"r{n // 8}" for n in BAG])
    assert asked(table).choices == ["spot_id", "scan"]


@pytest.mark.parametrize(
    ("name", "values", "choices"),
    [
        ("recording", WITHIN % 3 + 1, ["cow", "cow / recording", "recording"]),
        ("set", np.array(["train", "test"])[BAG % 2], ["cow", "set"]),
    ],
)
def test_a_column_that_is_only_called_a_bag_is_doubted(name, values, choices):
    table = CELLS.drop(columns="label").rename(columns={"slide": "cow"})
    assert asked(table.assign(**{name: values})).choices == choices


def test_counters_within_a_bag_are_no_features():
    bags = load(CELLS.assign(session=WITHIN // 2 + 1, trial=WITHIN % 3, spots=PIXELS[0] // 300))
    assert bags.feature_names.tolist() == ["CD3", "CD8", "spots"]


def test_a_cells_class_is_not_the_label():
    table = CELLS.assign(Class=np.array(["Tumor", "Stroma", "Immune"])[WITHIN % 3])
    bags = load(table.rename(columns={"label": "response"}))
    assert (bags.label_name, list(bags.instance_metadata)) == ("response", ["Class"])
    assert asked(table.drop(columns="label")).answers == {"No label": {"label": ""}}


def test_no_column_is_the_label_because_nothing_else_fits():
    table = CELLS.drop(columns="label")
    for name in ("sex", "scaffold"):
        assert load(table.assign(**{name: np.array(["a", "b"])[BAG % 2]})).labels is None
    assert load(table.assign(toxic=BAG % 2)).label_name == "toxic"
    assert asked(table.assign(ring=BAG % 2, potency=BAG / 7)).choices == ["ring"]


@pytest.mark.parametrize(
    ("name", "values", "odd", "wanted"),
    [("site", np.array(["Leeds", "York"])[BAG % 2], "leeds", "Leeds"), ("age", 40 + BAG, 4, 40)],
)
def test_one_odd_cell_is_named_and_outvoted(name, values, odd, wanted):
    table = CELLS.assign(**{name: values})
    table.loc[0, name] = odd
    bags = load(table)
    assert (bags.n_features, bags.metadata[name][0]) == (2, wanted)
    assert f'"{odd}" at row 1' in bags.notes[0]


def test_one_stray_1_does_not_make_its_bag_positive():
    table = CELLS.assign(label=[1, *CELLS["label"][1:]])
    with pytest.raises(DataError, match="1 at row 1 and 0 at row 2"):
        load(table)
    assert load(table, instance_label="label").labels[0] == 1


def test_a_rare_mark_of_instances_is_not_outvoted():
    bags = load(CELLS.assign(quality=["blurred", *["ok"] * 239], spots=[1, *[0] * 239]))
    assert (list(bags.instance_metadata), bags.n_features) == (["quality"], 3)


def test_one_word_does_not_turn_numbers_into_classes():
    table = CELLS.assign(age=np.where(BAG == 3, "90+", 40 + BAG))
    bags = load(table)
    assert (bags.types["age"], np.isnan(bags.metadata["age"]).sum()) == ("number", 1)
    assert '"90+" at row 19' in bags.notes[0]
    assert load(table, types={"age": "category"}).metadata["age"][3] == "90+"
    with pytest.raises(DataError, match=r'row 19, column age \("90\+"\)'):
        load(table, label="age")
    assert load(table, label="age", labelled=True).label_type == "number"


@pytest.mark.parametrize("mark", ["[Not Available]", "'--"])
def test_the_portals_marks_are_missing_values(mark):
    table = CELLS.assign(label=np.array(["ill", "well", mark, "ill"])[BAG % 4], unused=mark)
    bags = load(table, labelled=True)
    assert (len(bags), bags.classes.tolist(), dict(bags.metadata)) == (30, ["ill", "well"], {})


def test_rows_of_comments_above_the_header(tmp_path):
    top = "#Who\tState\tSize\n#STRING\tSTRING\tNUMBER\n#1\t1\t1\n"
    bags = load_text(tmp_path, f"{top}bag\tlabel\tu\na\tx\t0.5\na\tx\t1.5\nb\ty\t2.5\n")
    assert (bags.labels.tolist(), bags.feature_names.tolist()) == (["x", "y"], ["u"])


def test_declared_types_are_obeyed():
    table = CELLS.assign(leiden=pd.Categorical(WITHIN % 5), zone=WITHIN % 3, stage=BAG % 3 + 1)
    bags = load(table, types={"zone": "category", "stage": [3, 2, 1], "label": "number"})
    assert (bags.n_features, list(bags.instance_metadata)) == (2, ["leiden", "zone"])
    assert (bags.types["stage"].order, bags.label_type) == (("3", "2", "1"), "number")


@pytest.mark.parametrize("name", ["mouse_id", "MRN", "Tier"])
def test_the_group_goes_by_structure(name):
    table = CELLS.assign(**{name: 70_000 + BAG // 2})
    bags = load(table)
    assert (len(set(bags.groups)), bags.n_features) == (20, 2)
    assert f"the same {name}" in bags.notes[0]
    assert len(set(grouping(load(table, group="")).groups)) == 40


@pytest.mark.parametrize("name", ["mouse_id", "MRN", "case_submitter_id", "litter_id"])
def test_a_patient_whose_bags_differ_in_label_is_still_the_group(name):
    assert len(set(load(CELLS.assign(label=BAG % 2, **{name: BAG // 2})).groups)) == 20


def test_a_site_or_a_studys_arm_is_no_group():
    others = {"site_id": BAG % 9, "ward": [f"w{n % 9}" for n in BAG], "group": BAG % 2}
    assert load(CELLS.assign(**others)).groups is None


@pytest.mark.parametrize("label", [BAG % 2, BAG // 2 % 2])
@pytest.mark.parametrize("bag", [["sample", "side"], ["side", "sample"]])
def test_the_patient_in_a_bag_of_several_columns_is_the_group(bag, label):
    sides = np.array(["left", "right"])[BAG % 2]
    table = MARKERS.assign(sample=[f"m{n // 2}" for n in BAG], side=sides, label=label)
    assert load(table, bag=bag).groups[:3].tolist() == ["m0", "m0", "m1"]


def test_a_part_of_a_name_can_be_the_bag_or_the_patient():
    files = [f"P{n // 2}_{'LR'[n % 2]}.{at}.wav" for n, at in zip(BAG, WITHIN, strict=True)]
    table = CELLS.drop(columns="slide").assign(file=files)
    for options in ({}, {"bag": "file parts 1-2", "group": "file part 1"}):
        bags = load(table, **options)
        assert (bags.ids[:2].tolist(), bags.groups[:3].tolist()) == (
            ["P0_L", "P0_R"],
            ["P0", "P0", "P1"],
        )
        assert load(table[:12], like=bags).groups.tolist() == ["P0", "P0"]


@pytest.mark.parametrize("names", [("XM", "YM"), ("XMin", "YMin", "XMax", "YMax")])
def test_other_tools_positions_and_parents_are_no_features(names):
    table = CELLS.assign(**{name: PIXELS[at % 2] + at for at, name in enumerate(names)})
    bags = load(table.assign(**{"bbox-2": PIXELS[0], "Parent_Nuclei": PIXELS[1].round()}))
    assert bags.feature_names.tolist() == ["CD3", "CD8"]
    np.testing.assert_array_equal(bags.coordinates[:, 0], PIXELS[0])
    assert load(CELLS.assign(x_min=PIXELS[0] - 450, y_min=PIXELS[1] - 450)).n_features == 4


def test_lone_positions_are_features_unless_categories_describe_the_instances():
    points = CELLS.drop(columns=["CD3", "CD8"]).assign(x=PIXELS[0], y=PIXELS[1])
    assert load(points).feature_names.tolist() == ["x", "y"]
    cells = points.assign(phenotype=np.where(MARKERS.CD3 > 0, "T", "B"))
    assert load(cells, keep=["x", "y"]).feature_names.tolist() == ["x", "y"]
    assert load(cells, keep=["phenotype"]).columns.keys() == load(cells).columns.keys()
    small = cells.assign(x=cells.x / 900, y=cells.y / 900)
    assert load(small.rename(columns={"phenotype": "colour"})).feature_names.tolist() == ["x", "y"]
    named = cells.rename(columns={"x": "Centroid X", "y": "Centroid Y"})
    images = {"ROI": np.where(WITHIN % 2, "a", "b"), "half": [f"h{n // 3}" for n in range(240)]}
    for table in (cells, small, named, cells.assign(z=PIXELS[0]), cells.assign(**images)):
        bags = load(table)
        assert bags.feature_names.tolist() == ["phenotype=B", "phenotype=T"]
        assert bags.instance_metadata["phenotype"].tolist() == cells.phenotype.tolist()
        np.testing.assert_array_equal(bags.coordinates, table.iloc[:, 2:4])
        assert any("phenotype as metadata: no measurement" in note for note in bags.notes)


def test_a_cell_with_no_phenotype_stays_and_a_second_file_gets_the_same_features():
    cells = CELLS.drop(columns=["CD3", "CD8"]).assign(x=PIXELS[0], y=PIXELS[1])
    first = load(cells.assign(phenotype=["B", "T", None] * 80))
    assert first[0][:3].tolist() == [[1, 0], [0, 1], [0, 0]]
    second = load(cells.assign(phenotype=["T", "NK"] * 120), like=first)
    assert second[0][:2].tolist() == [[0, 1], [0, 0]]
    assert second.instance_metadata["phenotype"][1] == "NK"


def test_a_lone_column_of_words_is_the_label_only_if_it_is_named_like_an_outcome():
    table, words = CELLS.drop(columns="label"), np.where(BAG % 2, "a", "b")
    assert list(asked(table.assign(stain=words)).answers) == ["stain", "No label"]
    assert load(table.assign(ER_status=words)).label_name == "ER_status"


def test_a_stray_full_stop_makes_no_class_and_odd_spellings_are_named():
    table = CELLS.assign(label=np.where(BAG % 2, "normal", "tumour"))
    table = table.assign(site=np.where(BAG % 3, "Leeds", "York"), patient="P" + table.slide)
    table.loc[BAG == 0, "label"], table.loc[7, "label"] = "tumour.", "Normal"
    table.loc[BAG == 1, ["site", "patient"]] = "leeds", "ps0"
    bags = load(table)
    assert bags.labels.tolist() == ["tumour", "normal"] * 20
    notes = " ".join(bags.notes)
    assert '"tumour." as "tumour"' in notes
    assert 'site has "leeds" at row 7 and 5 more cells, which is kept apart from "Leeds"' in notes
    assert 'patient has "ps0" at row 7' in notes


def test_an_odd_cell_of_a_joined_table_is_not_placed_in_a_file_of_features(tmp_path):
    files = {f"s{n}.csv": rows.to_csv(index=False) for n, rows in MARKERS.groupby(BAG)}
    rows = [f"s{n},{n % 2},{'90+' if n == 3 else 30 + n}" for n in range(40)]
    bags = load_folder(tmp_path, {**files, "clinic.csv": "\n".join(["slide,label,age", *rows])})
    assert any('"90+" in bag s3.' in note for note in bags.notes)


def test_genotypes_stay_apart_and_a_class_of_one_bag_is_named():
    genotypes = CELLS.assign(label=np.array(["AA", "Aa", "aa"])[BAG % 3])
    first = load(genotypes)
    assert first.classes.tolist() == ["AA", "Aa", "aa"]
    assert load(genotypes[6:18], like=first).labels.tolist() == ["Aa", "aa"]
    doubtful = load(CELLS.assign(label=np.where(BAG == 1, "1?", CELLS.label.astype(str))))
    assert 'label has "1?" at row 7' in doubtful.notes[0]


def test_timestamps_are_not_offered_as_text():
    bags = load(CELLS.assign(seen=pd.date_range("2020-01-01", periods=240, freq="7h")))
    assert not any("words" in note for note in bags.notes)
