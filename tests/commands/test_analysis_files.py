"""From a table of censored times to a saved analysis, its predictions and its report."""

import json
from html import escape

import numpy as np
import pandas as pd
import pytest

import milviz
from milviz.cli import main
from milviz.report import report_html

pytestmark = pytest.mark.filterwarnings("ignore::milviz.datasets.loading.DataNote")
FLAGS = "-m summary_ridge --within site --repeats 1 --folds 4 --seed 3 --added-to age stage"


def write_cohort(path, seed):
    bags = milviz.datasets.make_survival(random_state=seed)
    frame = bags.to_frame().rename(columns={"months": "os_months", "months event": "os_event"})
    frame["Metadata_blur"] = np.arange(len(frame)) % 4
    frame.to_csv(path, index=False)
    return str(path)


@pytest.fixture
def saved(tmp_path, capsys):
    """The file that ``evaluate`` saved, what it printed, and the library's own analysis."""
    table, path = write_cohort(tmp_path / "known.csv", 0), str(tmp_path / "study.milviz")
    bags = milviz.load(table, event="os_event")
    chosen = f"--where age=50.. --instances Metadata_blur=0,1,2 --without {bags.ids[0]}"
    flags = f"--event os_event {chosen} {FLAGS} --json".split()
    assert main(["evaluate", table, *flags, "--save", path]) == 0
    kept = {"instances": {"Metadata_blur": (None, 2)}, "without": bags.ids[:1]}
    bags = milviz.select(bags, {"age": (50, None)}, **kept)
    settings = {"repeats": 1, "folds": 4, "random_state": 3, "columns": ("age", "stage")}
    own = milviz.Analysis(bags, "summary_ridge", within="site", **settings)
    return path, capsys.readouterr(), own


def test_evaluate_gives_the_librarys_answers_and_the_file_gives_them_again(saved, capsys):
    path, printed, own = saved
    report, groups = json.loads(printed.out), milviz.risk_groups(own.evaluate())
    assert report["results"][0]["c_index"] == own.evaluate().score
    assert report["results"][0]["risk_groups"]["log_rank_p"] == groups.p
    assert (report["within"], report["added_value"]["gain"]) == ("site", own.added_value().gain)
    assert "holds the training data" in printed.err
    assert main(["evaluate", path]) == 0
    text = capsys.readouterr().out
    for words in (own.evaluate().score_text, own.added_value().sentence, groups.p_text):
        assert words in text
    assert main(["evaluate", path, "--within", "", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["within"] is None
    assert main(["evaluate", path, "-m", "ridge", "trees", "--save", path + "2.milviz"]) == 1


def test_a_saved_analysis_predicts_is_inspected_and_gives_its_bags(saved, tmp_path, capsys):
    path, _, own = saved
    new, output = write_cohort(tmp_path / "new.csv", 1), tmp_path / "out.csv"
    assert main(["predict", path, new, "-o", str(output)]) == 0
    np.testing.assert_allclose(pd.read_csv(output)["risk"], own.predict(new).to_frame()["risk"])
    capsys.readouterr()
    assert main(["inspect", path, "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["events"] == own.bags.events.sum()
    assert any("training data" in each and "within site" in each for each in report["warnings"])
    np.testing.assert_array_equal(milviz.load(path).instances, own.bags.instances)


def test_the_report_of_an_analysis_shows_its_own_results(saved, tmp_path):
    path, _, own = saved
    assert main(["report", path, "-o", str(tmp_path / "out.html")]) == 0
    page = (tmp_path / "out.html").read_text(encoding="utf-8").partition("<body>")[2]
    assert "Left out" not in page and "High risk" in page
    for words in (own.evaluate().score_text, own.added_value().sentence, "age from 50"):
        assert escape(words) in page
    assert escape(milviz.Analysis.load(path).describe()) in page


def test_the_report_of_plain_bags_takes_a_confounder_out():
    random, site = np.random.default_rng(0), np.arange(60) % 2
    arrays = random.normal(size=(60, 3, 2)) + 3 * site[:, None, None]
    times = random.exponential(np.where(site, 5, 1))
    bags = milviz.Bags(arrays, times, events=np.arange(60) % 5 > 0, metadata={"site": site > 0})
    page = report_html(bags, repeats=1)
    assert "within each site" in page and "so it is taken out" in page
    assert "times with 48 events" in page and "log-rank p" in page
