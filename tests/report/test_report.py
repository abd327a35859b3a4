import numpy as np

import milviz
from milviz.cli import main
from milviz.evaluation.cost import estimate_evaluation
from milviz.report import report_html
from milviz.report.cost import estimate_report, section_costs
from milviz.report.sections import SECTIONS, Request, report_methods
from tests.inspection.cohort import cohort
from tests.inspection.test_confounding import two_sites
from tests.inspection.test_kinds import THREE, cells


def body(page):
    return page[page.index("<body>") :]


def test_the_report_has_the_librarys_numbers(tmp_path):
    bags = milviz.make_three_class(12, random_state=0)
    bags.save(tmp_path / "mine.npz")
    output = tmp_path / "out.html"
    assert main(["report", str(tmp_path / "mine.npz"), "-o", str(output), "--repeats", "2"]) == 0
    text = body(output.read_text(encoding="utf-8"))
    assert "Left out" not in text
    assert "36 bags, 180 instances" in text
    result = milviz.evaluate(bags, "mean_min+knn", repeats=2, task="multiclass")
    assert f"<td>{result.score_text}</td>" in text
    assert f"<td>{result.balanced_accuracy:.1%}</td>" in text and '"text":"True class"' in text
    assert '"frames":[{' in text


def test_the_users_types_and_measurements_have_their_tables(monkeypatch):
    bags = cells(THREE == 1, 3 + 9 * (THREE == 1))
    types = [f"<{each}>" for each in bags.instance_metadata["type"]]
    bags = bags.replace(instance_metadata={"type": types})
    request = Request(bags, "mean_min", None, 1, 0, None, None)
    text = "".join(each for each in SECTIONS["Instances"](request, None) if isinstance(each, str))
    assert "<tr><td>&lt;blast&gt;</td><td>0.001</td><td>2</td>" in text
    assert milviz.feature_differences(bags).sentence in text
    assert "25 pairs of a feature and a type" in text and "the clearest 20 rows" in text
    monkeypatch.setenv("MILVIZ_MAX_DECODED_MB", "0.03")
    first, *_, last = SECTIONS["Instances"](request, None)
    assert "1 of the 5 types" in first and "left out. A table of 25 means for each bag" in last


def test_what_unlabelled_bags_do_not_allow_is_explained_and_text_stays_text():
    nasty = "</script><img src=x>"
    arrays = np.random.default_rng(0).normal(size=(3, 2, 2))
    bags = milviz.Bags(arrays, ids=[nasty, "b", "c"], feature_names=[nasty, "y"], name=nasty)
    page = report_html(bags.replace(notes=[nasty]), caveat="Shrunk")
    assert body(page).count("Left out. These bags have no labels") == 3
    assert body(page).count("Shrunk") == 5
    assert "<img src=x>" not in page


def test_a_numeric_label_and_the_associations_with_steady_progress():
    bags, shares = cohort().replace(labels=np.linspace(4, 9, 90)), []
    text = body(report_html(bags, repeats=1, progress=shares.append))
    site = milviz.associations(milviz.pairwise(milviz.standardize(bags)), bags)[0]
    assert f"Site explains {site.share:.0%} of the differences" in text
    assert "a numeric label from 4 to 9" in text
    assert '"name":"Leeds"' in text
    assert f"<td>{milviz.evaluate(bags, 'mean_min+ridge', repeats=1).score_text}</td>" in text
    assert '"text":"Observed"' in text and "<td>Training mean</td>" in text
    assert "Class 4" not in text
    assert shares[0] == 0
    assert (np.diff(shares) > -1e-9).all()


def test_a_confounder_is_warned_of_beside_the_scores_and_shown_as_a_baseline():
    bags = two_sites(8, 3).replace(label_name="diagnosis")
    section = (
        report_html(bags, within="", repeats=1).split("<h2>Classification</h2>")[1].split("<h2>")[0]
    )
    alone = milviz.evaluate(bags, "column:site", repeats=1)
    assert '<p class="warning">The column site goes with both' in section
    assert f"<td>{alone.title}</td><td>{alone.score_text}</td>" in section
    assert "The methods predict the column diagnosis." in section


def test_kinds_are_compared_within_a_confounder_or_else_with_a_warning():
    for within, words in ((None, "within each site"), ("", "these differences may reflect it")):
        request = Request(two_sites(8, 3), "mean_min", None, 1, 0, None, None, within)
        assert words in SECTIONS["Instances"](request, None)[0]


def test_the_estimate_counts_the_work_beside_the_cross_validation():
    bags = milviz.Bags(np.zeros((60, 20, 1000)), np.arange(60) % 2)
    folds = estimate_evaluation(
        bags, report_methods(Request(bags, "mean_min", None, 1, 0, None, None)), 1, 10
    )
    assert estimate_report(bags, repeats=1).seconds > folds.seconds + 2
    unlabelled = bags.replace(labels=None)
    assert estimate_report(unlabelled, repeats=9) == estimate_report(unlabelled, repeats=1)


def test_a_wrong_output_name_is_refused_before_the_work(tmp_path, capsys):
    assert main(["report", "musk1", "-o", str(tmp_path / "data.csv")]) == 1
    assert "must end in .html" in capsys.readouterr().err


def test_the_estimate_counts_only_the_folds_that_small_classes_allow():
    bags = milviz.Bags(np.zeros((600, 3, 8)), np.arange(600) % 200)
    request = Request(bags, "mean_min", None, 1, 0, None, None)
    folds = estimate_evaluation(bags, report_methods(request), 1, 3, task="multiclass").seconds
    assert folds < section_costs(request)["Classification"].seconds < 1.5 * folds
