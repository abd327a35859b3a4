from dataclasses import replace

import numpy as np
import pytest

import milviz
from milviz import Bags
from milviz.report import ranking

BAGS = Bags(np.arange(40.0).reshape(40, 1, 1), np.arange(40) >= 20)


@pytest.fixture(scope="module")
def result():
    return milviz.evaluate(BAGS, "lda_mean", repeats=1, folds=4)


def test_a_score_comes_with_its_interval(result):
    assert result.score_text == f"100.0 ({100 * result.interval[0]:.0f} to 100)"
    assert replace(result, groups=np.zeros(40)).score_text == "100.0 (no interval)"


def test_the_table_says_which_gaps_could_be_luck(result):
    others = [replace(result, method="twin"), replace(result, method="bad", scores=-result.scores)]
    gaps = ranking.ranking_table([result, *others])["Gap to the best"]
    assert gaps == ["the best", "could be luck", "more than luck"]


def test_one_score_for_all_and_one_call_for_all_get_warnings(result):
    assert ranking.cautions([result]) == []
    for scores, words in (
        (result.folds - 1.5, "the same score"),
        (result.scores - 1e6, "called no bag positive"),
        (result.scores + 1e6, "called every bag positive"),
    ):
        [sentence] = ranking.cautions([replace(result, scores=scores)])
        assert sentence.startswith("LDA on the mean") and words in sentence
        assert ranking.cautions([replace(result, scores=scores, family="baseline")]) == []
