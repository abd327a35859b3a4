from dataclasses import dataclass

import numpy as np
import pytest

import milviz
from milviz.runtime.tabular import Tabular


@dataclass(frozen=True)
class Result(Tabular):
    columns: dict

    def _headline(self):
        return "A <b>result</b>"

    def _table(self):
        return self.columns


def test_a_small_result_prints_whole():
    result = Result({"bag": ["a", "bb"], "score": np.array([0.123456, np.nan])})
    assert repr(result) == "A <b>result</b>\nbag  score\na    0.1235\nbb"
    assert result.to_frame()["bag"].tolist() == ["a", "bb"]


def test_a_large_result_prints_in_a_screenful_and_says_what_it_leaves_out():
    lines = repr(Result({f"column {at}": ["x" * 500] * 1000 for at in range(30)})).splitlines()
    assert len(lines) == 13
    assert max(map(len, lines)) <= 100
    assert lines[-1] == "… 990 more rows and 28 more columns"


def test_an_empty_result_is_its_headline():
    assert repr(Result({"bag": []})) == "A <b>result</b>"


def test_text_stays_text_in_a_notebook():
    page = Result({"<i>": ["<script>"]})._repr_html_()
    assert "<th>&lt;i&gt;</th></tr><tr><td>&lt;script&gt;</td>" in page
    assert "A &lt;b&gt;result" in page


BAGS = milviz.make_three_class(20, random_state=0)
BAGS = BAGS.replace(ids=[f"<i>{'long ' * 12}{at}" for at in range(len(BAGS))])


@pytest.mark.parametrize(
    ("make", "rows"),
    [
        (lambda: BAGS, BAGS.n_instances),
        (lambda: milviz.evaluate(BAGS, "lda_mean", repeats=2, folds=2), 120),
        (lambda: milviz.compare(BAGS, ["lda_mean", "bag_size"], repeats=1, folds=2), 2),
        (lambda: milviz.predict(milviz.fit(BAGS, "lda_mean"), BAGS, BAGS), 60),
        (lambda: milviz.associations(milviz.pairwise(BAGS), BAGS), 1),
        (lambda: milviz.instance_kinds(BAGS, 4), 4),
        (lambda: milviz.datasets.check_health(BAGS), None),
        (lambda: milviz.evaluate_retrieval(BAGS, "mean_min", repeats=1), None),
        (lambda: milviz.dissimilarity.explain(BAGS[0], BAGS[1], "mean_min"), None),
    ],
)
def test_every_result_is_a_table_that_prints_in_a_screenful(make, rows):
    result = make()
    frame = result.to_frame()
    assert len(frame) == rows if rows else len(frame) > 0
    assert len(repr(result)) < 24 * 80 and repr(result).count("\n") < 20
    assert "<table>" in result._repr_html_() and "<i>" not in result._repr_html_()
