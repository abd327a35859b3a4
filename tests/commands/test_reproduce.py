import pytest

import milviz
from milviz.cli import main
from milviz.papers import fu2015, tax2011
from tests.classifiers.planted import planted_concept

QUICK = ["--dataset", "musk1", "--method", "lda_*", "--repeats", "1"]


@pytest.fixture(autouse=True)
def results(tmp_path, monkeypatch):
    monkeypatch.setenv("MILVIZ_RESULTS", str(tmp_path / "results"))
    return tmp_path / "results" / "tax2011-results.jsonl"


def reproduce(*words):
    return main(["reproduce", *map(str, words)])


def lines(path):
    return len(path.read_text().splitlines())


def test_it_measures_what_evaluate_does_and_leaves_the_shipped_results_alone(results, capsys):
    shipped = tax2011.STORED.read_bytes()
    assert reproduce(*QUICK, "--seed", 3) == 0
    cells = tax2011.read_results(results)
    assert cells.keys() == {("musk1", "lda_mean"), ("musk1", "lda_extremes")}
    cell = cells["musk1", "lda_mean"]
    papers_way = {"repeats": 1, "random_state": 3, "standardize": "unbounded"}
    expected = milviz.evaluate(milviz.load("musk1"), "lda_mean", **papers_way)
    assert cell.auc == pytest.approx(100 * expected.auc, abs=1e-3)
    assert (cell.protocol, cell.version) == ((1, 10, 3), milviz.__version__)
    assert f"{cell.auc:.1f} (1×10 folds) / 85.7 (1.4)" in capsys.readouterr().out
    assert tax2011.STORED.read_bytes() == shipped


def test_an_interrupted_run_resumes(results, monkeypatch):
    measure, asked = tax2011.measure, []

    def one_cell_and_then_ctrl_c(dataset, bags, methods, *arguments, **options):
        asked.append(methods)
        yield next(measure(dataset, bags, methods, *arguments, **options))
        raise KeyboardInterrupt

    monkeypatch.setattr(tax2011.runner, "measure", one_cell_and_then_ctrl_c)
    assert [reproduce(*QUICK, "--jobs", 1) for _ in range(3)] == [130, 130, 0]
    assert asked == [["lda_mean", "lda_extremes"], ["lda_extremes"]]
    assert lines(results) == 2


@pytest.mark.parametrize("change", [["--again"], ["--seed", 1], ["--repeats", 2]])
def test_another_protocol_is_measured_again(results, change):
    reproduce(*QUICK)
    reproduce(*QUICK, *change)
    assert lines(results) == 4


def test_a_missing_data_set_does_not_stop_the_others(results, tmp_path, capsys):
    words = ["--dataset", "sival*", "fox", "elephant", "--data-dir", tmp_path / "absent"]
    assert reproduce(*words, "--method", "lda_mean", "--repeats", 1) == 1
    assert list(tax2011.read_results(results)) == [("elephant", "lda_mean")]
    errors = capsys.readouterr().err
    assert "--sival PATH" in errors and "fox: The data folder" in errors


def test_a_downloaded_set_comes_from_the_data_folder(samples, results):
    assert reproduce("--dataset", "tiger", "--method", "lda_mean", "--data-dir", samples) == 0
    place = "tiger", "lda_mean"
    expected = tax2011.read_results()[place].auc
    assert tax2011.read_results(results)[place].auc == pytest.approx(expected, abs=0.05)


def test_sival_comes_from_the_users_copy_and_a_part_of_it_is_marked(tmp_path, capsys):
    planted_concept(0).save(tmp_path / "sival.npz")
    words = ["--sival", tmp_path / "sival.npz", "--dataset", "sival*", "--method", "lda_mean"]
    assert reproduce(*words, "-o", tmp_path / "out") == 0
    assert "on 40 bags) / 82.3 (0.9)" in capsys.readouterr().out
    assert lines(tmp_path / "out" / "tax2011-results.jsonl") == 1


def test_one_run_can_fill_cells_of_both_papers(results, capsys):
    assert reproduce("--dataset", "musk1", "--method", "lda_mean,min_dist", "--repeats", 1) == 0
    assert lines(results) == lines(results.with_name("fu2015-results.jsonl")) == 1
    printed = capsys.readouterr().out
    assert "Tax et al. 2011, Table 2" in printed and "Fu et al. 2015, Table 1" in printed


def test_show_prints_the_shipped_results_and_measures_nothing(results, capsys):
    assert reproduce("--show", "--dataset", "musk2", "--method", "emd+knnd") == 0
    assert f"{tax2011.read_results()['musk2', 'emd+knnd'].auc:.1f} (" in capsys.readouterr().out
    assert not results.parent.exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--dataset", "musk3"], "no data set 'musk3'. Choose from musk1"),
        (["--method", "lda"], "no method 'lda'"),
        (["--dataset", "fox", "--method", "kmeans"], "No table has these methods on these data"),
        (["--paper", 2015, "--dataset", "fox"], "no data set 'fox'"),
        ([*QUICK, "--repeats", 0], "repeats is 0"),
    ],
)
def test_bad_flags_are_named(words, message, capsys):
    assert reproduce(*words) == 1
    assert message in capsys.readouterr().err


def test_a_cell_that_was_cut_short_is_done_until_its_repeats_are_asked_for(results):
    path = results.with_name("fu2015-results.jsonl")
    fu2015.measure(fu2015.Cell("musk1", "min_dist", None), time_limit=0).save(path)
    for more, expected in (([], 1), (["--repeats", 10], 2), (["--repeats", 10], 2)):
        assert reproduce("--dataset", "musk1", "--method", "min_dist", *more) == 0
        assert lines(path) == expected


def test_an_unwritable_output_of_either_paper_is_found_before_any_work(results, capsys):
    results.with_name("fu2015-results.jsonl").mkdir(parents=True)
    assert reproduce("--dataset", "musk1", "--method", "lda_mean,min_dist", "--repeats", 1) == 1
    assert "fu2015-results.jsonl" in capsys.readouterr().err
    assert not results.exists()


def test_a_short_write_fails_the_run(results, capsys):
    resource = pytest.importorskip("resource")
    assert reproduce(*QUICK) == 0
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (results.stat().st_size + 20, limits[1]))
    try:
        code = reproduce("--dataset", "musk1", "--method", "lda_mean", "--repeats", 2)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert code == 1
    assert results.name in capsys.readouterr().err
    assert tax2011.read_results(results)["musk1", "lda_mean"].repeats == 1
