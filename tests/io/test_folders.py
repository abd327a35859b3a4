"""Folders with a file for each bag, as the field's tools write them."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.dataset
import pytest

import milviz
from milviz import DataError
from milviz.io.options import Question
from tests.io.writers import (
    WRITERS,
    assert_same,
    bag_files,
    example,
    frame,
    hdf5,
    load,
    load_folder,
    load_text,
    written,
    zipped,
)

BAGS = example()
SLIDES = {name: content for name, content in bag_files(BAGS, "h5").items() if ".h5" in name}
POSITIONS = np.array([[0, 256], [256, 512], [512, 0]])


def table(header, row):
    """A CSV file with a row for each of the bags m1 to m6."""
    return header + "\n" + "".join(f"{row(n)}\n" for n in range(1, 7))


def test_a_folder_of_slides(tmp_path):
    files = bag_files(BAGS, "h5") | {"pt_files/m1.pt": "x", ".DS_Store": "x"}
    files["slides.csv"] = re.sub(r"(m\d)", r"\1.svs", files["slides.csv"]) + "case 9,m9.svs,1\n"
    bags = load_folder(tmp_path, files)
    assert_same(bags, BAGS)
    assert bags.groups.tolist() == [f"case {number}" for number in (0, 0, 1, 1, 2, 2)]
    assert bags.coordinates[bags.rows(1)].tolist() == [[0, 1], [2, 3]]
    assert bags.notes == (
        "Did not use 1 file: pt_files/m1.pt.",
        "slides.csv lists 1 bag with no file: m9.svs.",
    )


@pytest.mark.parametrize("header", ["", "name,verdict\n"])
def test_a_table_of_labels_with_only_words(tmp_path, header):
    rows = "".join(f"m{n + 1},{'ab'[n % 2]}\n" for n in range(6))
    bags = load_folder(tmp_path, bag_files(BAGS, "npy") | {"slides.csv": header + rows})
    assert bags.labels.tolist() == list("ababab")


def test_csv_bags_with_headers_in_different_orders(tmp_path):
    files = {"1.csv": "tile_id,u,v\n1,0.5,2\n2,1.5,3\n", "2.csv": "v,u,tile_id\n4,2.5,1\n"}
    bags = load_folder(tmp_path, files | {"labels.csv": "bag,label\n2,1\n1,0\n"})
    assert bags.instances.tolist() == [[0.5, 2], [1.5, 3], [2.5, 4]]
    assert (bags.labels.tolist(), bags.instance_names.tolist()) == ([0, 1], ["1", "2", "1"])


def test_folders_name_the_classes_if_no_table_does(tmp_path):
    files = {f"{'ab'[n % 2]}/{n}.npy": written(np.save, bag) for n, bag in enumerate(BAGS)}
    assert load_folder(tmp_path, files).labels.tolist() == list("aaabbb")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"bags/m7.h5": hdf5(features=np.ones((2, 3)))}, "no label, in bag m7"),
        ({"bags/m2.h5": hdf5(features=np.ones((2, 5)))}, "m2.h5 has 5 features"),
        ({"bags/m2.h5": hdf5(features=[[1, np.nan, 2]])}, "row 1 of bags/m2.h5, column f2"),
        (
            {"bags/m2.h5": hdf5(features=np.ones((2, 3)), coords=[[1, 2]])},
            "2 instances, but coords",
        ),
        ({"slides.csv": "slide_id,label\nm1,0\nm1,1\n"}, "m1 twice"),
        ({"slides.csv": "slide_id,label\nx,0\ny,1\n"}, "No column of slides.csv names"),
    ],
)
def test_faults_in_a_folder_name_the_file(tmp_path, change, message):
    with pytest.raises(DataError, match=message):
        load_text(tmp_path, zipped(bag_files(BAGS, "h5") | change), "slides.zip")


def test_a_zip_of_one_table_and_a_zip_of_several_sets(tmp_path):
    one = {"a/bags.csv": WRITERS["comma.csv"](BAGS), "README.txt": "hi", "__MACOSX/._a.csv": "x"}
    assert_same(load_text(tmp_path, zipped(one), "one.zip"), BAGS)
    for name in ("flat.arff", "comma.csv"):
        two = dict.fromkeys([f"train_{name}", f"test_{name}"], WRITERS[name](BAGS))
        with pytest.raises(DataError, match="several data sets"):
            load_text(tmp_path, zipped(two), "two.zip")


def test_clam_with_its_log_patches_and_splits(tmp_path):
    files = SLIDES | {
        "study.csv": table("case_id,slide_id,subtype", lambda n: f"p{n // 2},m{n},{(n - 1) % 2}"),
        "process_list_autogen.csv": table(
            "slide_id,process,status", lambda n: f"m{n}.svs,0,{'processed' if n < 5 else 'tbp'}"
        ),
        "splits_0.csv": ",train,val,test\n0,m1,m5,m6\n1,m2,,\n2,m3,,\n3,m4,,\n",
        "splits_0_bool.csv": table(",train,val,test", lambda n: f"m{n},{n < 5},{n == 5},{n == 6}"),
        "splits_0_descriptor.csv": ",train,val,test\nnormal,2,1,0\ntumour,2,0,1\n",
    }
    files |= {f"patches/{name}.h5": hdf5(coords=POSITIONS) for name in (*BAGS.ids, "m7")}
    bags = load_folder(tmp_path, files)
    assert_same(bags, BAGS)
    assert list(bags.metadata) == ["split"]
    assert bags.metadata["split"].tolist() == ["train"] * 4 + ["val", "test"]
    (tmp_path / "study.csv").unlink()
    assert load_folder(tmp_path, {}).labels is None


def test_trident_with_two_encoders_and_slide_vectors(tmp_path):
    files = {"labels.csv": table("slide_id,label", lambda n: f"m{n},{(n - 1) % 2}")}
    for name, bag in zip(BAGS.ids, BAGS, strict=True):
        coords = np.ones((len(bag), 2))
        files[f"20x/patches/{name}_patches.h5"] = hdf5(coords=coords)
        files[f"20x/features_uni/{name}.h5"] = hdf5(features=bag)
        files[f"20x/features_conch/{name}.h5"] = hdf5(features=-bag, coords=coords)
        files[f"20x/slide_features_titan/{name}.h5"] = hdf5(features=bag[0], coords=coords)
    with pytest.raises(Question) as raised:
        load_folder(tmp_path, files)
    assert raised.value.option == "embedding"
    assert raised.value.choices == ["20x/features_conch", "20x/features_uni"]
    for embedding in ("20x/features_uni", "features_uni", "uni"):
        bags = load_folder(tmp_path, {}, embedding=embedding)
        assert_same(bags, BAGS)
        assert bags.coordinates.shape == (16, 2)
        assert "Left out 20x/slide_features_titan" in bags.notes[0]


def test_torchmil_has_instance_labels_coordinates_and_a_split(tmp_path):
    bags = load_text(tmp_path, WRITERS["torchmil.zip"](BAGS), "set.zip")
    assert bags.instance_labels[:5].tolist() == [0, 0, 0, 1, 0]
    assert (bags.coordinates.shape, bags.metadata["split"][0]) == ((16, 2), "train")


def test_classes_that_number_their_files_alike_are_not_sets_of_features(tmp_path):
    paths = [f"{'ab'[n // 3]}/{n % 3}" for n in range(6)]
    files = {f"{path}.npy": written(np.save, bag) for path, bag in zip(paths, BAGS, strict=True)}
    assert load_folder(tmp_path, files).labels.tolist() == list("aaabbb")
    listing = table("path,label", lambda n: f"data/{paths[n - 1]}.npy,{(n - 1) % 2}")
    assert_same(load_folder(tmp_path, {"list.csv": listing}), BAGS, ids=False)


@pytest.mark.parametrize("patient", ["P{}", "{}"])
def test_a_slide_table_and_a_clinical_table_are_joined(tmp_path, patient):
    """Patients 1, 2 and 3 must not be taken for the slides of those numbers."""
    files = {f"{at + 1}.npy": written(np.save, bag) for at, bag in enumerate(BAGS)}
    files["slide.csv"] = table("PATIENT,FILENAME", lambda n: f"{patient.format((n + 1) // 2)},{n}")
    rows = ((3, "no,,A"), (1, "yes,61.5,A"), (2, "no,70,B"), (9, "no,50,C"))
    files["clini.csv"] = "Patient,status,age,site\n" + "".join(
        f"{patient.format(n)},{r}\n" for n, r in rows
    )
    with pytest.raises(Question, match="Candidates: status and site"):
        load_folder(tmp_path, files)
    bags = load_folder(tmp_path, {}, label="status")
    assert (bags.labels.tolist(), len(set(bags.groups))) == (["yes"] * 2 + ["no"] * 4, 3)
    np.testing.assert_equal(bags.metadata["age"], [61.5, 61.5, 70, 70, np.nan, np.nan])
    merged = load_folder(tmp_path, {}, label="status", bag="PATIENT")
    assert (merged.sizes.tolist(), merged.metadata["site"].tolist()) == ([5, 6, 5], list("ABA"))


def test_tables_that_disagree_on_the_labels_are_asked_about(tmp_path):
    files = {
        "first.csv": table("slide,label", lambda n: f"m{n},{(n - 1) % 2}"),
        "second.csv": table("slide,label", lambda n: f"m{n},{int(n > 3)}"),
    }
    with pytest.raises(Question) as raised:
        load_folder(tmp_path, SLIDES | files)
    assert raised.value.choices == ["label (first.csv)", "label (second.csv)"]
    assert_same(load_folder(tmp_path, {}, label="label (first.csv)"), BAGS)


def test_tables_that_each_list_some_bags_add_up(tmp_path):
    files = {"train.csv": "id,label\nm1,0\nm2,1\nm3,0\nm4,1\n", "test.csv": "id,label\nm5,0\nm6,1"}
    assert_same(load_folder(tmp_path, SLIDES | files), BAGS)


def test_ids_that_a_spreadsheet_changed_find_their_files(tmp_path):
    files = {f"{name}.npy": written(np.save, BAGS[0]) for name in ("007", "101", "A1")}
    bags = load_folder(tmp_path, files | {"labels.csv": "id,label\nA1,x\n101.0,y\n7,z\n"})
    assert dict(zip(bags.ids, bags.labels, strict=True)) == {"007": "z", "101": "y", "A1": "x"}


@pytest.mark.parametrize(("suffix", "empty"), [("h5", hdf5(features=np.ones((0, 3)))), ("csv", "")])
def test_a_slide_with_no_tiles_is_left_out(tmp_path, suffix, empty):
    bags = load_folder(tmp_path, bag_files(BAGS, suffix) | {f"bags/m6.{suffix}": empty})
    assert_same(bags, BAGS[:5])
    assert bags.notes == (f"Left out 1 file with no instances: bags/m6.{suffix}.",)


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["a.index.npz", "a.pt", "b.index.npz", "b.pt"], "a.pt is a pickle"),
        (["a.npz", "a.pt", "b.npz", "b.pt"], "a.pt is a pickle"),
        (["a.index.npz", "b.index.npz"], "positions of tiles, but no features"),
        (["a.fcs", "b.fcs"], r"a\.fcs is flow cytometry data.* Export"),
    ],
)
def test_folders_with_no_features_that_can_be_read(tmp_path, names, message):
    files = dict.fromkeys(names, written(np.savez, POSITIONS))
    with pytest.raises(DataError, match=message):
        load_folder(tmp_path, files | {"labels.csv": "file,label,age\na,1,50\nb,0,60\n"})


def arrays(*paths):
    return {f"{path}.npy": written(np.save, BAGS[at % 6]) for at, path in enumerate(paths)}


def by_id(bags, values):
    return dict(zip(bags.ids.tolist(), values.tolist(), strict=True))


@pytest.mark.parametrize(
    ("path", "groups"),
    [
        ("{kind}/{year}/{n}", None),
        ("{kind}/{split}/{n}", None),
        ("set/{split}/images/{kind}/{n}", None),
        ("{kind}/patient{who}/{n}", 4),
        ("patient{who}/{kind}/{n}", 4),
        ("{kind}/{name}/{year}/{n}", 4),
        ("{kind}/case_{who}_{n}", 4),
    ],
)
def test_the_class_and_the_patient_at_any_level(tmp_path, path, groups):
    def parts(n):
        details = {"year": 2023 + n % 2, "split": ("train", "test")[n % 2], "who": n // 2}
        return {"kind": ("ant", "bee")[n // 4], "name": "wxyz"[n // 2], "n": n, **details}

    bags = load_folder(tmp_path, arrays(*(path.format(**parts(n)) for n in range(8))))
    assert [label for _, label in sorted(by_id(bags, bags.labels).items())] == ["ant"] * 4 + [
        "bee"
    ] * 4
    assert (bags.groups is not None and len(set(bags.groups))) == (groups or False)
    assert ("split" in bags.metadata) == ("split" in path)


def test_two_levels_that_may_be_the_class_are_asked_about(tmp_path):
    paths = [f"{site}/{kind}/{site}{kind}{n}" for site in "NS" for kind in "xy" for n in (1, 2)]
    with pytest.raises(Question, match=r"folder 1 \(N and S\) and folder 2") as raised:
        load_folder(tmp_path, arrays(*paths))
    assert raised.value.choices == ["folder 1", "folder 2"]
    bags = load(tmp_path, label="folder 2", group="folder 1")
    assert (bags.labels.tolist(), bags.groups.tolist()) == (list("xxyyxxyy"), list("NNNNSSSS"))


@pytest.mark.parametrize("path", ["AB-0{who}-01Z.{n}", "AB-0{who}/slide{n}"])
@pytest.mark.parametrize("title", ["bcr_patient_barcode", "animal"])
def test_a_table_of_patients_whose_ids_start_the_paths(tmp_path, path, title):
    files = arrays(*(path.format(who=n // 2, n=n) for n in range(6)))
    rows = f"{title},label\nab-02,x\nAB-01,y\nAB-00,x\nAB-0,z\n"
    bags = load_folder(tmp_path, files | {"clinical.csv": rows})
    assert (bags.labels.tolist(), len(set(bags.groups))) == (list("xxyyxx"), 3)


def test_a_slide_that_is_not_listed_takes_no_label_from_one_that_starts_its_name(tmp_path):
    files = arrays("s1", "s1_b", "s2") | {"labels.csv": "slide,label\ns1,x\ns2,y\n"}
    with pytest.raises(DataError, match="no label, in bag s1_b"):
        load_folder(tmp_path, files)


def test_rows_of_patients_among_those_of_their_slides(tmp_path):
    rows = "patient,stage\na.zip,N0\na_0.tif,x\na_1.tif,x\nb.zip,N1\nb_0.tif,y\nb_1.tif,x\n"
    bags = load_folder(tmp_path, arrays("a_0", "a_1", "b_0", "b_1") | {"stages.csv": rows})
    assert (bags.labels.tolist(), bags.groups.tolist()) == (
        list("xxyx"),
        ["a.zip"] * 2 + ["b.zip"] * 2,
    )


@pytest.mark.parametrize("title", ["MRN", "ear_tag"])
@pytest.mark.parametrize("is_one_file", [False, True])
def test_a_clinical_table_is_joined_by_numbers_under_any_name(tmp_path, title, is_one_file):
    rows = [f"m{n + 1},{700 + 37 * (n // 2)}" for n in range(6)]
    cells = [f"{row},{n}.5,{k}.25" for n, row in enumerate(rows) for k in (3, 1)]
    files = SLIDES | {"slides.csv": "\n".join([f"slide,{title}", *rows])}
    if is_one_file:
        files = {"cells.csv": "\n".join([f"slide,{title},area,ratio", *cells])}
    bags = load_folder(tmp_path, files | {"clinical.csv": f"{title},label\n737,y\n700,x\n774,z\n"})
    assert bags.labels.tolist() == list("xxyyzz")


def test_a_patient_may_have_a_row_for_each_treatment(tmp_path):
    rows = "".join(f"c{n},{'xy'[n % 2]},{drug},{n + 50}\n" for n in range(3) for drug in "ab")
    files = SLIDES | {
        "slides.csv": table("slide,case_submitter_id", lambda n: f"m{n},c{(n - 1) // 2}"),
        "clinical.csv": "case_submitter_id,status,drug,age\n" + rows,
    }
    bags = load_folder(tmp_path, files, label="status")
    assert (bags.labels.tolist(), len(set(bags.groups))) == (list("xxyyxx"), 3)
    assert list(bags.metadata) == ["age"]
    with pytest.raises(DataError, match="c0 twice, with different values of drug"):
        load(tmp_path, label="drug")


LISTS = {
    "side by side": {
        "fold.csv": ",train_path,train_label,test_label,test_path\n0,m1.pt,0,1,m4.pt\n"
        "1,m2.pt,1,0,m5.pt\n2,m3.pt,0,,\n3,m6.pt,1,,\n"
    },
    "a table each": {
        "train.csv": "id,label\nM1,0\nM2,1\nM3,0\nM6,1\n",
        "test.csv.zip": zipped({"test.csv": "id,label\nm4,1\nm5,0\n"}),
    },
}


@pytest.mark.parametrize("layout", LISTS)
def test_each_split_keeps_its_own_labels(tmp_path, layout):
    bags = load_folder(tmp_path, SLIDES | LISTS[layout])
    assert_same(bags, BAGS)
    assert bags.metadata["split"].tolist() == ["train"] * 3 + ["test"] * 2 + ["train"]


def test_other_lists_side_by_side_are_refused(tmp_path):
    rows = "slide a,label a,slide b,label b\nm1,0,m4,1\nm2,1,m5,0\nm3,0,m6,1\n"
    with pytest.raises(DataError, match="side by side, in slide a and slide b"):
        load_folder(tmp_path, SLIDES | {"lists.csv": rows}, label="label b", labelled=True)


@pytest.mark.parametrize("where", ["{}/labels/", "{}/labels.csv", "{}.csv"])
def test_splits_that_number_their_bags_alike(tmp_path, where):
    files = {}
    for split, labels in (("train", (0, 1)), ("test", (1, 0))):
        files |= arrays(f"{split}/features/b0", f"{split}/features/b1")
        if where.endswith("/"):
            files |= {f"{split}/labels/b{n}.npy": written(np.save, labels[n]) for n in (0, 1)}
        else:
            files[where.format(split)] = f"id,label\nb0,{labels[0]}\nb1,{labels[1]}\n"
    bags = load_folder(tmp_path, files)
    assert (bags.labels.tolist(), bags.metadata["split"][0]) == ([1, 0, 0, 1], "test")
    assert load(tmp_path, embedding="test/features").labels.tolist() == [1, 0]


def test_each_size_of_patch_has_its_own_coordinates(tmp_path):
    files = {}
    for size in (256, 512):
        files |= arrays(f"patches_{size}/features/a", f"patches_{size}/features/b")
        for name, bag in zip("ab", BAGS, strict=False):
            files[f"patches_{size}/coords/{name}.npy"] = written(
                np.save, np.full((len(bag), 2), size)
            )
    for size in (256, 512):
        assert set(load_folder(tmp_path, files, embedding=str(size)).coordinates.flat) == {size}


def test_two_extractors_in_a_folder_called_features(tmp_path):
    files = {"labels.csv": table("slide,label", lambda n: f"m{n},{(n - 1) % 2}")}
    for name, bag in zip(BAGS.ids, BAGS, strict=True):
        files[f"features/uni-12ab/{name}.h5"] = hdf5(patch_embeddings=bag)
        files[f"features/conch-34cd/{name}.h5"] = hdf5(feats=-bag)
    with pytest.raises(Question, match="conch-34cd and features/uni-12ab"):
        load_folder(tmp_path, files)
    assert_same(load(tmp_path, embedding="uni"), BAGS)


@pytest.mark.parametrize("labels", ["010101", "ababab"])
def test_a_table_of_labels_with_no_header_beside_one_of_instances(tmp_path, labels):
    cells = frame(BAGS).drop(columns="label").to_csv(index=False)
    rows = "".join(f"m{n + 1},{label}\n" for n, label in enumerate(labels))
    bags = load_folder(tmp_path, {"cells.csv": cells, "train.csv": rows})
    assert "".join(map(str, bags.labels)) == labels


@pytest.mark.parametrize("partitions", [["label"], ["label", "bag"], []])
def test_a_parquet_data_set_is_one_table(tmp_path, partitions):
    rows = frame(BAGS).replace({"bag": {"m1": "m 1/x"}})
    table = pa.Table.from_pandas(rows, preserve_index=False)
    sizes = {"max_rows_per_file": 5, "max_rows_per_group": 5, "use_threads": False}
    hive = {"partitioning": partitions, "partitioning_flavor": "hive"} if partitions else {}
    pyarrow.dataset.write_dataset(table, tmp_path / "set", format="parquet", **sizes, **hive)
    bags = load(tmp_path / "set")
    assert by_id(bags, bags.labels) == dict(zip(rows["bag"], rows["label"], strict=True))
    np.testing.assert_array_equal(bags[bags.ids.tolist().index("m3")], BAGS[2])


def test_patients_that_number_their_files_alike_are_not_sets_of_features(tmp_path):
    files = arrays(*(f"features/{who}/{n}" for who in "abc" for n in (1, 2)))
    bags = load_folder(tmp_path, files | {"clinical.csv": "patient,label\na,0\nb,1\nc,0\n"})
    assert (bags.labels.tolist(), bags.groups.tolist()) == ([0, 0, 1, 1, 0, 0], list("aabbcc"))


def test_two_files_of_labels_for_one_bag_are_not_chosen_between(tmp_path):
    files = arrays("features/a", "features/b")
    for rater, label in (("one", 0), ("two", 1)):
        files |= {f"{rater}/labels/{name}.npy": written(np.save, label) for name in "ab"}
    with pytest.raises(DataError, match=r"Either one/labels/a\.npy or two/labels/a\.npy"):
        load_folder(tmp_path, files)
    assert load(tmp_path, skip="one/labels/*").labels.tolist() == [1, 1]


def test_a_second_folder_must_have_the_first_ones_extractor(tmp_path):
    first = load_folder(tmp_path / "first", arrays("features_uni/a", "features_uni/b"))
    load_folder(tmp_path / "second", arrays("features_conch/a", "features_conch/b"))
    with pytest.raises(Question, match="no features called features_uni"):
        milviz.load(tmp_path / "second", like=first)


def test_a_level_of_one_folder_for_each_bag_is_there_only_if_chosen(tmp_path):
    bags = load_folder(tmp_path, arrays("x/a/1", "x/b/2", "y/c/3", "y/d/4"))
    assert (bags.labels.tolist(), dict(bags.metadata)) == (list("xxyy"), {})
    assert load(tmp_path, bag="folder 2").ids.tolist() == list("abcd")
