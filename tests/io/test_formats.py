"""What is particular to each format."""

import re
import subprocess
import sys
from datetime import time, timedelta
from pathlib import Path

import h5py
import numpy as np
import openpyxl
import pytest
import scipy.io

import milviz
from milviz import DataError
from milviz.io.options import Question
from tests.io.writers import (
    WRITERS,
    assert_same,
    cells,
    example,
    hdf5,
    load,
    load_folder,
    load_text,
    written,
    zipped,
)

BAGS = example()
MULTI_LABEL = """\
% a comment
@relation 'two songs'
@attribute id {'a 1', b, c, unused}
@attribute bag relational
  @attribute 'pitch (Hz)' real
  @attribute shape {flat, 'rising'}
@end bag
@attribute wren {0,1}
@attribute robin {0,1}
@data
'a 1','1.5,flat\\n2.5,\\'rising\\',',1,0,{2}
b,"3.5,flat
4.5,flat",0,0
c,"5.5,rising",0,1
"""


def load_mat(tmp_path, **variables):
    return load_text(tmp_path, written(scipy.io.savemat, variables), "bags.mat")


def test_multi_label_arff_with_quotes_weights_and_nominal_features(tmp_path):
    with pytest.raises(DataError, match="Candidates: wren and robin"):
        load_text(tmp_path, MULTI_LABEL)
    bags = load_text(tmp_path, MULTI_LABEL, label="robin")
    assert (bags.ids.tolist(), bags.labels.tolist()) == (["a 1", "b", "c"], [0, 0, 1])
    assert bags.feature_names.tolist() == ["pitch (Hz)", "shape=flat", "shape=rising"]
    assert bags[0].tolist() == [[1.5, 1, 0], [2.5, 0, 1]]
    assert bags.sizes.tolist() == [2, 2, 1]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("5.5", "?", r"row 1 of the bag on line 14, column pitch \(Hz\)"),
        ("5.5,rising", "5.5", "line 14, instance 1: 1 values for 2 attributes"),
        ("5.5,rising", "", "line 14: the bag has no instances"),
        ("@data", "", "line 11: expected @attribute"),
        ('",0,1', '",0,7', "line 14: 7 is not declared for robin, which has 0 and 1"),
    ],
)
def test_faults_in_arff_have_a_place(tmp_path, old, new, message):
    with pytest.raises(DataError, match=message):
        load_text(tmp_path, MULTI_LABEL.replace(old, new), label="wren")


def test_arff_with_comments_and_tabs_as_weka_reads_it(tmp_path):
    text = MULTI_LABEL.replace("@data", "@data% rows").replace("robin {0,1}", "robin {0,1} % {2}")
    text = text.replace('",0,0', "\",0,0 % it's, say, 50%").replace(
        'c,"5.5,rising",0,1', 'c\t"5.5,rising"\t0 1'
    )
    clean = load_text(tmp_path, MULTI_LABEL, label="robin")
    assert_same(load_text(tmp_path, text, label="robin"), clean)


def test_sparse_flat_arff(tmp_path):
    head = "@relation s\n@attribute bag {a,b}\n@attribute u real\n@attribute v real\n"
    bags = load_text(tmp_path, head + "@attribute class {n,p}\n@data\n{1 2}\n{2 5}\n{0 b, 3 p}")
    assert [bag.tolist() for bag in bags] == [[[2, 0], [0, 5]], [[0, 0]]]
    assert bags.labels.tolist() == ["n", "p"]


def test_c45_takes_names_from_its_names_file(tmp_path):
    names = "0,1. | classes\nimage: a,b.\nblob: 7,8,9.\nred: continuous.\nblue: continuous.\n"
    (tmp_path / "sival.names").write_text(names)
    data = "a,7,0.5,1,0.\na,9,1.5,3,1. | the apple\nb,8,2.5,2,0.\n"
    bags = load_text(tmp_path, data, "sival.data")
    assert bags.feature_names.tolist() == ["red", "blue"]
    assert (bags.labels.tolist(), bags.instance_labels.tolist()) == ([1, 0], [0, 1, 0])


def test_svmlight_is_sparse_and_may_have_counts_or_query_ids(tmp_path):
    bags = load_text(tmp_path, "# made up\n3 4\n0:a:-1 2:5\n1:b:+1\n2:a:-1 1:1 3:2 # last\n")
    assert [bag.tolist() for bag in bags] == [[[0, 5, 0, 0], [1, 0, 2, 0]], [[0, 0, 0, 0]]]
    assert bags.labels.tolist() == [-1, 1]
    assert load_text(tmp_path, "1 qid:7 0:2 1:3\n0 qid:8 1:4\n").ids.tolist() == ["7", "8"]
    with pytest.raises(DataError, match="line 2: expected index:value, not x"):
        load_text(tmp_path, "0:a:1 1:5\n1:a:1 x\n")


def test_matlab_layouts(tmp_path):
    structs = np.array(list(zip(BAGS, BAGS.labels, strict=True)), [("X", "O"), ("label", "O")])
    for variables in (
        {"bags": cells(list(BAGS)).T, "labels": BAGS.labels, "notes": "made up"},
        {"anything": cells(BAGS.labels, list(BAGS))},
        {"data": cells(list(BAGS), BAGS.labels).T},
        {"data": cells([bag.T for bag in BAGS], BAGS.labels)},
        {"bags": structs},
        {"set": {"X": BAGS.instances.T, "bag_id": BAGS.bag_of_instance, "y": BAGS.labels}},
        {"features": BAGS.instances, "sizes": BAGS.sizes, "labels": BAGS.labels},
        {"instances": BAGS.instances, "offsets": BAGS.offsets, "labels": BAGS.labels},
    ):
        assert_same(load_mat(tmp_path, **variables), BAGS, ids=False)
    with pytest.raises(DataError, match=r"holds u \(1, 3\) and v .* Save features"):
        load_mat(tmp_path, u=[1, 2, 3], v="text")


@pytest.mark.parametrize("only_first", [False, True])
def test_the_last_column_of_a_cell_is_no_feature_if_it_holds_labels(tmp_path, only_first):
    marks = BAGS.labels[BAGS.bag_of_instance]
    if only_first:
        marks = marks * np.isin(np.arange(BAGS.n_instances), BAGS.offsets)
    marked = BAGS.replace(instances=np.column_stack([BAGS.instances, marks]))
    bags = load_mat(tmp_path, data=cells(list(marked), BAGS.labels))
    assert_same(bags, BAGS, ids=False)
    assert "last column" in bags.notes[0]
    assert (bags.instance_labels is not None) == only_first


def test_labels_for_numbered_bags_follow_the_numbers(tmp_path):
    content = written(np.savez, X=np.eye(3) / 2, bag=[1, 0, 1], labels=["zero", "one"])
    bags = load_text(tmp_path, content, "bags.npz")
    assert (bags.ids.tolist(), bags.labels.tolist()) == (["1", "0"], ["one", "zero"])


def test_one_hdf5_file_with_a_group_a_bag(tmp_path):
    members = {f"{name}/features": bag for name, bag in zip(BAGS.ids, BAGS, strict=True)}
    members |= {f"{name}/label": label for name, label in zip(BAGS.ids, BAGS.labels, strict=True)}
    assert_same(load_text(tmp_path, hdf5(**members), "all.h5"), BAGS)


@pytest.mark.parametrize("told_by", ["ids", "order", "nothing"])
@pytest.mark.parametrize("group", ["", "bags/"])
def test_hdf5_arrays_get_their_own_labels(tmp_path, told_by, group):
    names, tracks = ["tumour", "normal", "other"], told_by == "order"

    def write(stream):
        with h5py.File(stream, "w", track_order=tracks, userblock_size=1024) as file:
            holder = file.create_group(group, track_order=tracks) if group else file
            holder.update({name: BAGS[at] for at, name in enumerate(names)})
            file["labels"] = [7, 8, 9]
            if told_by == "ids":
                file["bag_ids"] = names

    if told_by == "nothing":
        with pytest.raises(Question, match="By name: normal, other and tumour") as raised:
            load_text(tmp_path, written(write), "bags.h5")
        assert (raised.value.option, raised.value.choices) == ("label_order", ["name", "file"])
        bags = load(tmp_path / "bags.h5", label_order="name")
        assert (bags.ids.tolist(), bags.sizes.tolist()) == (sorted(names), [2, 4, 3])
    order = "file" if told_by == "nothing" else None
    bags = load_text(tmp_path, written(write), "bags.h5", label_order=order)
    assert (bags.ids.tolist(), bags.labels.tolist(), bags.notes) == (names, [7, 8, 9], ())
    assert bags.sizes.tolist() == [3, 2, 4]


def test_ids_that_do_not_fit_the_arrays_are_refused(tmp_path):
    content = hdf5(a=BAGS[0], b=BAGS[1], bag_ids=["a", "c"], labels=[0, 1])
    with pytest.raises(DataError, match="differ in b and c"):
        load_text(tmp_path, content, "bags.h5")


def test_one_slide_is_one_bag(tmp_path):
    bags = load_text(tmp_path, hdf5(features=BAGS[0], coords=np.eye(3, 2)), "s1.h5")
    assert (bags.ids.tolist(), bags.sizes.tolist()) == (["s1"], [3])
    assert bags.coordinates.tolist() == np.eye(3, 2).tolist()


def test_arrays_that_count_up_in_the_file_need_no_question(tmp_path):
    members = {f"bag_{n}": np.full((2, 2), n + 0.5) for n in range(12)}
    bags = load_text(tmp_path, hdf5(**members, labels=np.arange(12) * 1.5), "bags.h5")
    assert (bags.labels / 1.5 + 0.5).tolist() == bags.instances[::2, 0].tolist()


def test_a_list_for_stacked_bags_whose_ids_are_not_sorted_is_asked_about(tmp_path):
    content = written(np.savez, X=np.eye(3) / 2, bag=["z", "a", "z"], labels=["one", "two"])
    with pytest.raises(Question, match=r"By name: a and z\. By file: z and a"):
        load_text(tmp_path, content, "bags.npz")
    assert load(tmp_path / "bags.npz", label_order="name").labels.tolist() == ["two", "one"]


def test_matlab_coordinates_with_an_instance_a_column(tmp_path):
    places = [np.arange(2.0 * len(bag)).reshape(2, -1) for bag in BAGS]
    bags = load_mat(tmp_path, bags=cells(list(BAGS)), coords=cells(places), labels=BAGS.labels)
    np.testing.assert_array_equal(bags.coordinates, np.hstack(places).T)


def test_sound_hdf5_files_are_not_called_damaged(tmp_path):
    (path := tmp_path / "bags.h5").write_bytes(WRITERS["stacked.h5"](BAGS))
    with h5py.File(path, "a") as file:
        nameless = file.create_dataset(None, data=[1, 2])
        file["kept"] = nameless
        file["folds"] = np.array([nameless.ref, h5py.Reference()], h5py.ref_dtype)
        file.create_dataset("made", data=[1]).attrs["MATLAB_object_decode"] = 3
    assert_same(load(path), BAGS)
    with h5py.File(path, "a") as file:
        file["labels"].attrs["MATLAB_object_decode"] = 3
    with pytest.raises(DataError, match="labels and made as a MATLAB object"):
        load(path)
    with h5py.File(path, "w") as file:
        packed = file.create_dataset(
            "X", (2, 2), "f4", compression=32015, allow_unknown_filter=True
        )
        packed.id.write_direct_chunk((0, 0), b"packed")
    with pytest.raises(DataError, match="filter zstd, which milviz lacks"):
        load(path)


@pytest.mark.parametrize(
    ("attributes", "rows", "labels", "features"),
    [
        (
            ["class {0,1}", "bag relational", "u real\n@end bag"],
            '0,"1\\n2"\n1,"3"\n0,"4"',
            [0, 1, 0],
            ["u"],
        ),
        (
            ["id {a,b,c}", "hue {r,g}", "u real", "size {1,2,3}", "class {0,1}"],
            "a,r,0.5,1,0\na,g,1.5,3,0\nb,r,2.5,2,1\nc,r,3.5,2,1",
            [0, 1, 1],
            ["hue=r", "hue=g", "u", "size=1", "size=2", "size=3"],
        ),
    ],
)
def test_arff_is_read_as_its_header_says(tmp_path, attributes, rows, labels, features):
    head = "".join(f"@attribute {each}\n" for each in attributes)
    bags = load_text(tmp_path, f"@relation r\n{head}@data\n{rows}")
    assert (bags.labels.tolist(), bags.feature_names.tolist()) == (labels, features)


def test_the_cells_of_a_workbook_keep_their_types(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["bag", "label", "lasted", "at"])
    for n, bag in enumerate((1.125, 1.125, 2.375, 2.375)):
        book.active.append([bag, n // 2, timedelta(hours=30 * n + 0.5), time(1, 5 - n % 3)])
    bags = load_text(tmp_path, written(book.save), "bags.xlsx")
    assert (bags.ids.tolist(), bags[0].tolist()) == (
        ["1.125", "2.375"],
        [[1800, 3900], [109800, 3840]],
    )
    book.copy_worksheet(book.active).title = "Again"
    with pytest.raises(Question, match="Sheet and Again"):
        load_text(tmp_path, written(book.save), "bags.xlsx")


STRICT = {"[Content_Types].xml": "", "xl/workbook.xml": '<w xmlns="http://purl.oclc.org/ooxml/x"/>'}


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.zarr/X/0.0": "0", "a.zarr/.zgroup": "{}"}, "Zarr.*write_h5ad"),
        ({"zarr.json": "{}", "X/c/0": "0"}, "Zarr"),
        ({"a.sdf": "x", "b.sdf": "x"}, "SDF.* RDKit"),
        ({"a.txt": "water\n\n\n  1  0  0  0  0  0  0  0  0  0999 V2000\n"}, "SDF"),
        ({"a.h5": hdf5(**{"obs/i": [1], "mod/rna/X": [1]})}, "MuData.*write_h5ad"),
        ({"a.mat": "# Created by Octave 9\n# name: X\n"}, "Octave.* save"),
        ({"a.xlsx": zipped(STRICT)}, "Strict.* save it as"),
        ({"a.pt": "x"}, r"\.float\(\)\.numpy"),
    ],
)
def test_formats_that_are_not_read_are_named_with_the_way_to_convert(tmp_path, files, message):
    with pytest.raises(DataError, match=message):
        load_folder(tmp_path, files)


def test_a_table_of_text_that_is_called_xls_is_read(tmp_path):
    assert_same(load_text(tmp_path, WRITERS["tabs.tsv"](BAGS), "bags.xls"), BAGS)


def test_wrong_sources():
    with pytest.raises(DataError, match=r"Did you mean musk1\?"):
        load("Musk1")
    with pytest.raises(DataError, match=r"use milviz\.Bags"):
        load([np.eye(2)])
    with pytest.raises(DataError, match=r"no columns to choose from\. Leave out label"):
        load("musk1", label="f1")
    with pytest.raises(DataError, match="Choose from: error, drop_rows"):
        load("musk1", missing="drop")


def test_a_bundled_set_needs_only_numpy():
    script = (
        "import sys, milviz.datasets as d; d.load('musk1'); "
        "print({'pandas', 'pyarrow', 'scipy', 'h5py', 'pooch', 'sklearn'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


@pytest.mark.filterwarnings("ignore::milviz.datasets.DataNote")
def test_the_examples_in_the_docs(tmp_path, monkeypatch):
    """Each example is of the same two bags, and ends by naming its file or by loading it."""
    page = (Path(__file__).parents[2] / "docs/formats.md").read_text(encoding="utf-8")
    examples = page[page.index("## Formats") : page.index("## Columns")]
    texts = re.findall(r"`(\S+)`:\n\n```text\n(.*?)```", examples, re.DOTALL)
    scripts = re.findall(r"```python\n(.*?)```", examples, re.DOTALL)
    assert len(texts) + len(scripts) == examples.count("```") // 2 >= 5
    monkeypatch.chdir(tmp_path)
    found = [load_text(tmp_path, text, name) for name, text in texts]
    variables = {"milviz": milviz}
    for script in scripts:
        exec(script, variables)
        found.append(variables.pop("bags"))
    for bags in found:
        assert [bag.tolist() for bag in bags] == [[[0.5, 2], [1.5, 7]], [[2.5, 4], [3.5, 1]]]
        assert bags.labels.tolist() == [1, 0]
