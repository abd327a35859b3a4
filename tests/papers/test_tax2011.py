import json
import runpy
from dataclasses import asdict, replace

import numpy as np
import pytest

import milviz
from milviz.classifiers.methods import METHODS
from milviz.papers import tax2011
from milviz.papers.tax2011 import COLUMNS, ROWS, SIVAL, Measurement, markdown
from milviz.papers.tax2011.agreement import best_printed, gaps
from milviz.runtime.paths import ROOT

CELL = Measurement("musk1", "miles", (90.0, 91.0, 92.0, 93.0, 94.0), 5, 10, 0, "0.1.0", 92, 1.0)


def test_every_printed_cell_has_a_place_and_every_row_a_method():
    assert all(dataset in COLUMNS and row in ROWS for dataset, row in tax2011.printed_cells())
    assert set(ROWS) <= METHODS.keys()


def test_every_cell_at_hand_is_stored_by_the_papers_protocol():
    cells = tax2011.read_results()
    assert cells.keys() == {(name, row) for name in COLUMNS if name != SIVAL for row in ROWS}
    assert {cell.protocol for cell in cells.values()} <= {(5, 10, 0), (1, 10, 0)}
    single = {(name, row.split("+")[0]) for (name, row), cell in cells.items() if cell.repeats == 1}
    slowest = {(name, "mahalanobis") for name in ("musk2", "news_atheism", "news_motorcycles")}
    assert single <= {*slowest, ("musk2", "emd")}


def test_the_stored_musk1_column_is_what_the_code_gives():
    """A changed method fails here. Measure its row again, with --again --output data."""
    stored, bags = tax2011.read_results(), tax2011.load_column("musk1")
    cells = tax2011.measure("musk1", bags, ROWS, tax2011.Protocol(repeats=1), n_jobs=1)
    for cell in cells:
        # Rounding may break a tie, which is worth 0.25. The linear MI-SVM's stored figure is 0.5
        # higher, which is one pair of bags in the other order in one fold.
        room = 0.51 if cell.method == "mi_svm_linear" else 0.26
        expected = stored["musk1", cell.method].repeat_aucs[0]
        assert cell.auc == pytest.approx(expected, abs=room), cell.method


def test_the_results_page_shows_the_stored_results():
    script = runpy.run_path(ROOT / "docs" / "update_results.py")
    for path, parts in script["generated"]().items():
        page = path.read_text(encoding="utf-8")
        assert script["updated"](page, parts) == page, "run docs/update_results.py"


def test_gaps_come_lowest_first_and_leave_doubtful_cells_out():
    def below(dataset, method, points):
        printed = tax2011.printed_cells()[dataset, method].auc or 0
        return replace(CELL, dataset=dataset, method=method, repeat_aucs=(printed - points,))

    cells = [
        below("musk1", "emd+knn", 4.1),
        below("musk1", "emd+knnd", 3.9),
        below("musk1", "emd+parzen", 4.9),
        below("musk1", "miles", 5.1),
        below("fox", "mahalanobis+knn", 20),
        below("musk2", "emd+knn", 20),
    ]
    by_place = {(cell.dataset, cell.method): cell for cell in cells}
    assert list(gaps(by_place).values()) == pytest.approx([-5.1, -4.9, -4.1, -3.9])
    assert "Over 4 cells, the median gap from the paper to milviz is −4.5" in (
        markdown.agreement_sentence(by_place)
    )
    assert best_printed("fox") == ("miles", 69.8)


def test_a_cell_says_how_it_departs_from_the_papers_protocol():
    assert markdown.measured_text(CELL) == "92.0 (1.6)"
    single = replace(CELL, repeat_aucs=(90.0,), repeats=1, n_bags=50)
    assert markdown.measured_text(single) == "90.0 (1×10 folds, on 50 bags)"
    assert CELL.follows_paper and not single.follows_paper


@pytest.mark.parametrize("fault", [{"repeat_aucs": []}, {"dataset": "mine"}, {"seconds": "long"}])
def test_a_damaged_result_is_named(tmp_path, fault):
    path = tmp_path / "results.jsonl"
    path.write_text(json.dumps({**asdict(CELL), **fault}))
    with pytest.raises(milviz.DataError, match="The entry for miles on"):
        tax2011.read_results(path)


def test_a_corel_column_sets_its_category_against_the_rest():
    positive = tax2011.load_column("corel_historical").labels == 1
    np.testing.assert_array_equal(positive, milviz.load("corel20").labels == "Historical")


def test_sival_takes_ajaxorange_from_many_classes_or_says_that_it_is_missing(tmp_path):
    path, arrays = tmp_path / "sival.npz", np.zeros((3, 1, 2))
    milviz.Bags(arrays, ["apple", "ajax_orange", "banana"]).save(path)
    assert tax2011.load_column(SIVAL, sival=path).labels.tolist() == [0, 1, 0]
    milviz.Bags(arrays, ["apple", "cokecan", "banana"]).save(path)
    with pytest.raises(milviz.DataError, match="3 classes, and none is AjaxOrange"):
        tax2011.load_column(SIVAL, sival=path)
