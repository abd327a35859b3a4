import json

import pandas as pd
import pytest

import milviz
from milviz.cli import main

QUICK = ["--repeats", "2", "--folds", "3"]


def test_it_ranks_methods_and_gives_a_verdict(capsys):
    methods = ["bag_size", "simple_mil", "mean_min+knnd", "auto"]
    assert main(["evaluate", "musk1", "--method", *methods, *QUICK]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert lines[0] == "Positive class: 1 (47 of 92 bags)."
    assert lines[4].startswith("auto") and "kernel_svm" in lines[4]
    assert lines[7].startswith("bag_size")
    assert "(concept)" in lines[-1]


def test_json_and_saved_scores_equal_the_librarys(tmp_path, capsys):
    bags = milviz.make_three_class(12, spread=3, random_state=0)
    bags = bags.replace(ids=[f"b{n}" for n in range(36)], groups=[n // 2 for n in range(36)])
    bags.save(tmp_path / "bags.npz")
    flags = "-m emd+knn --positive 2 --seed 4 --metric cosine --scaling once --representatives 5"
    output = ["--json", "-o", str(tmp_path / "scores.csv")]
    assert main(["evaluate", str(tmp_path / "bags.npz"), *flags.split(), *QUICK, *output]) == 0
    expected = milviz.evaluate(
        bags, "emd+knn", 2, 2, 3, 4, metric="cosine", standardize="once", n_representatives=5
    )
    report, saved = json.loads(capsys.readouterr().out), pd.read_csv(tmp_path / "scores.csv")
    assert (report["positive"], report["grouped"], report["scaling"]) == (2, True, "once")
    assert report["results"][0]["auc"] == expected.auc
    assert saved["bag"].tolist() == bags.ids.tolist() * 2
    assert saved["score"].tolist() == pytest.approx(expected.scores.ravel())


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["-m", "mils"], "Did you mean miles?"),
        (["--folds", "60"], "fewer bags than folds"),
        (["--positive", "7"], "The classes are: 0, 1"),
        (["-o", "no/such/folder.csv"], "a folder that exists"),
    ],
)
def test_mistakes_get_a_line_and_no_traceback(flags, message, capsys):
    assert main(["evaluate", "musk1", *flags]) == 1
    assert message in capsys.readouterr().err


def test_it_will_not_write_over_the_data(tmp_path, capsys):
    path = tmp_path / "bags.npz"
    milviz.make_three_class(random_state=0).save(path)
    assert main(["evaluate", str(path), "-o", str(path)]) == 1
    assert len(milviz.load(path)) == 150
