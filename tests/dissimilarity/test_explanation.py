import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from milviz import Reduction, pairwise
from milviz.dissimilarity import MEASURES, METRICS, OPERATORS, explain, explain_instances
from milviz.dissimilarity.working import GaussianExplanation, InstanceExplanation
from milviz.plots import bag_pair_figure, working_figure
from milviz.runtime.wording import short
from tests.dissimilarity.reference import between

reductions = st.builds(Reduction, *[st.sampled_from(list(OPERATORS))] * 5)


def check_working(measure, seed, metric):
    random = np.random.default_rng(seed)
    a, b = (random.normal(size=(random.integers(1, 7), 3)) for _ in range(2))
    why = explain(a, b, measure, metric=metric)
    if isinstance(why, GaussianExplanation):
        parts = why.gaps**2 / why.variances
    elif isinstance(why, InstanceExplanation):
        parts = np.concatenate(why.parts)
    else:
        parts = why.weights * why.distances
    [[cell]] = pairwise([a], [b], measure=measure, metric=metric)
    assert (why.value, parts.sum()) == pytest.approx((cell, cell), rel=1e-9)
    by_instance = explain_instances(a, b, measure, metric=metric)
    assert by_instance.value == pytest.approx(cell, rel=1e-9)
    if not isinstance(why, GaussianExplanation):
        assert np.concatenate(by_instance.parts).sum() == pytest.approx(cell, rel=1e-9)
        distances = between(a, b, metric)
        nearest = np.r_[distances.min(axis=1), distances.min(axis=0)]
        assert np.concatenate(by_instance.nearest) == pytest.approx(nearest)


@pytest.mark.parametrize("measure", MEASURES)
@given(seed=st.integers(0, 10**6), metric=st.sampled_from(list(METRICS)))
def test_the_working_adds_up_to_the_cell(measure, seed, metric):
    check_working(measure, seed, metric)


@given(measure=reductions, seed=st.integers(0, 10**6))
def test_the_working_of_any_reduction_adds_up_to_the_cell(measure, seed):
    check_working(measure, seed, "sqeuclidean")


def test_hausdorff_is_decided_by_the_outliers_nearest_link():
    why = explain([[0], [1], [9]], [[0], [2]], "hausdorff")
    assert [*why.after_o1, *why.after_o2] == pytest.approx([0, 1, 0, 1, 49])
    assert (why.after_o3, why.after_o4, why.value) == pytest.approx((1, 49, 49))
    assert np.argwhere(why.weights).tolist() == [[2, 1]]
    [link] = [trace for trace in bag_pair_figure(why).data if trace.name == "Deciding"]
    assert list(link.x[:2]) == [9, 2]


@pytest.mark.parametrize("measure", ["mean_min", "mean_mean", "emd", "assignment", "mahalanobis"])
@pytest.mark.parametrize("sizes", [(1, 1), (3, 4), (2, 400)])
def test_the_drawing_shows_the_value(measure, sizes):
    random = np.random.default_rng(0)
    why = explain(*(random.normal(size=(size, 4)) for size in sizes), measure)
    figure = working_figure(why)
    texts = figure.data[-1].text or [figure.layout.title.text]
    assert any(short(why.value, 5) in text for text in texts)
    assert [len(t.x) for t in bag_pair_figure(why).data if t.mode == "markers"] == list(sizes)


@pytest.mark.parametrize("measure", ["mean_min", "hausdorff", "emd", "mahalanobis", "mmd"])
def test_the_parts_in_the_table_add_up_to_the_value(measure):
    why = explain(*np.random.default_rng(0).normal(size=(2, 40, 3)), measure)
    assert why.to_frame()["part"].sum() == pytest.approx(why.value)
    assert len(repr(why)) < 1200
