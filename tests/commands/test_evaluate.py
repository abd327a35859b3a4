import io
import json
import os
import sys

import pandas as pd
import pytest

import milviz
from milviz.cli import main
from milviz.commands import evaluate
from tests.inspection.cohort import cohort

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


def test_a_console_that_lacks_a_letter_still_gets_the_table_and_the_file(tmp_path, monkeypatch):
    bags = milviz.make_three_class(6, random_state=0)[:12].replace(labels=["τ"] * 6 + ["a"] * 6)
    bags.save(tmp_path / "bags.npz")
    monkeypatch.setattr(sys, "stdout", console := io.TextIOWrapper(io.BytesIO(), "cp1252"))
    flags = ["-m", "lda_mean", *QUICK, "-o", str(tmp_path / "out.csv")]
    assert main(["evaluate", str(tmp_path / "bags.npz"), *flags]) == 0
    console.seek(0)
    assert "Positive class: \\u03c4" in console.read()
    assert len(pd.read_csv(tmp_path / "out.csv")) == 24


def test_a_folder_that_cannot_be_written_is_found_before_the_work(tmp_path, monkeypatch, capsys):
    def refuse(path, *arguments, **options):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(evaluate, "load_data", lambda _: pytest.fail("The work began."))
    with monkeypatch.context() as read_only:
        # Permissions would not hold back a test that runs as root.
        read_only.setattr(os, "open", refuse)
        assert main(["evaluate", "musk1", "-o", str(tmp_path / "out.csv")]) == 1
    assert "Cannot write" in capsys.readouterr().err


def test_all_classes_with_a_site_held_out(tmp_path, capsys):
    cohort().save(tmp_path / "bags.npz")
    words = ["evaluate", str(tmp_path / "bags.npz"), "-m", "lda_mean", "column:age"]
    assert main([*words, *QUICK]) == 0
    assert capsys.readouterr().out.startswith("All 3 classes")
    words += ["--task", "multiclass", "--hold-out", "site"]
    expected = milviz.evaluate(cohort(), "lda_mean", task="multiclass", hold_out="site")
    assert main(words) == 0
    text = capsys.readouterr().out
    assert expected.score_text in text and "Each site (Leeds, Oslo and Pune) held out" in text
    assert "called pRCC" in text and "more than luck" in text
    assert main([*words, "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["repeats"], report["folds"], report["hold_out"]) == (1, 3, "site")
    assert report["results"][0]["confusion"] == expected.confusion.tolist()
    assert report["results"][0]["interval"] == list(expected.interval)


def test_a_numeric_label_gets_r2_and_spearman(tmp_path, capsys):
    bags = milviz.datasets.make_dose(30, 5, random_state=0)
    bags.save(tmp_path / "bags.npz")
    words = ["evaluate", str(tmp_path / "bags.npz"), "-m", "mean_min+ridge", "mean", *QUICK]
    expected = milviz.evaluate(bags, "mean_min+ridge", repeats=2, folds=3)
    assert main(words) == 0 and expected.score_text in capsys.readouterr().out
    assert main([*words, "--json"]) == 0
    best = json.loads(capsys.readouterr().out)["results"][0]
    assert (best["r2"], best["spearman"]) == (expected.r2, expected.spearman)
