import numpy as np
import pytest
from sklearn.linear_model import Ridge

from milviz.bags.targets import Numeric
from milviz.classifiers.solvers.ridge import fit_ridge


@pytest.mark.parametrize("n_features", [3, 40])
def test_leaving_out_by_formula_equals_fitting_again_without_the_group(n_features):
    random = np.random.default_rng(0)
    table, units = random.normal(size=(25, n_features)), random.permutation(np.arange(25) % 11)
    y = 5 + table[:, 0] + random.normal(size=25)
    vectors, lengths, _ = np.linalg.svd(table, full_matrices=False)
    found = fit_ridge(vectors, lengths**2, Numeric(y), units)
    reference = Ridge(found.penalty * np.square(table).sum() / 25, fit_intercept=False)
    assert table.T @ found.weights == pytest.approx(reference.fit(table, y - y.mean()).coef_)
    for out in units == np.arange(11)[:, None]:
        expected = reference.fit(table[~out], y[~out] - y.mean()).predict(table[out]) + y.mean()
        assert found.held_out[out] == pytest.approx(expected)
