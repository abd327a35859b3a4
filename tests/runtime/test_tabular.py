from dataclasses import dataclass

import numpy as np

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
