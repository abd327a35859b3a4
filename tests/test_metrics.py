import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from milviz import metrics as curves


@given(st.integers(0, 10_000), st.sampled_from([1, 3, 1000]))
def test_figures_match_scikit_learn_with_and_without_ties(seed, levels):
    random = np.random.default_rng(seed)
    positive, scores = np.arange(25) < 8, random.integers(0, levels, 25) - 1.0
    auc = metrics.roc_auc_score(positive, scores)
    precision = metrics.average_precision_score(positive, scores)
    assert curves.area_under_roc(scores, positive) == pytest.approx(auc)
    assert curves.average_precision(scores, positive) == pytest.approx(precision)
    for curve, area in ((curves.roc_curve, auc), (curves.precision_curve, precision)):
        assert np.trapezoid(*curve(scores, positive)[::-1]) == pytest.approx(area)
