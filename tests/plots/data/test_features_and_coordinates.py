import numpy as np
import pytest

from milviz import Bags, DataError
from milviz.plots import coordinates_figure, features_figure

BAGS = Bags(
    [[[0, 1], [1, 1]], [[0, 3], [1, 3], [1, 4], [0, 4]]],
    labels=["<b>", "well"],
    feature_names=["noise", "<i>signal"],
    coordinates=np.arange(12).reshape(6, 2),
)


def test_histograms_are_shares_of_each_class_with_the_most_telling_feature_first():
    figure = features_figure(BAGS)
    assert figure.layout.xaxis.title.text == "&lt;i&gt;signal"
    assert [(trace.name, list(trace.y[1:-1])) for trace in figure.data[:2]] == [
        ("&lt;b&gt;", [1, 0, 0, 0]),
        ("well", [0, 0, 0.5, 0.5]),
    ]


@pytest.mark.parametrize("count", [20, 1000])
def test_one_stray_score_does_not_blank_the_slide(count):
    bags = Bags([np.zeros((count, 1))], coordinates=np.zeros((count, 2)))
    scores = np.r_[1e6, np.linspace(0, 1, count - 1)]
    marker = coordinates_figure(bags, 0, scores=scores).data[0].marker
    assert 0 <= marker.cmin < 0.1 < 0.9 < marker.cmax <= 1
    rare = coordinates_figure(bags, 0, scores=scores > 1).data[0].marker
    assert (rare.cmin, rare.cmax) == (0, 1)


def test_a_normal_slide_is_not_painted_like_a_tumour_however_rare_that_is():
    scores = np.random.default_rng(0).normal(size=5000)
    scores[:3] += 12
    bags = Bags(np.zeros((10, 500, 1)), coordinates=np.zeros((5000, 2)))
    tumour, normal = (coordinates_figure(bags, at, scores=scores).data[0].marker for at in (0, 1))
    assert (normal.cmin, normal.cmax) == (tumour.cmin, tumour.cmax)
    assert max(normal.color) < (normal.cmin + normal.cmax) / 2 < min(tumour.color[-3:])


def test_a_high_score_among_tiny_tiles_is_large_and_on_top():
    places = np.column_stack(np.divmod(np.arange(2500), 50))
    bags, scores = Bags([np.zeros((2500, 1))], coordinates=places), np.zeros(2500)
    scores[[7, 3, 9]] = 0.2, 0.8, np.nan
    [tiles] = coordinates_figure(bags, 0, scores=scores).data
    assert list(tiles.customdata[-2:]) == list(tiles.y[-2:]) == [7, 3]
    assert tiles.marker.size[-2:].min() > 1.5 * tiles.marker.size[:-2].max()


def test_scores_at_their_coordinates():
    for scores in ([2, 3, 4, 5], np.arange(6)):
        [trace] = coordinates_figure(BAGS, 1, scores=scores).data
        assert (list(trace.x), list(trace.marker.color)) == ([4, 6, 8, 10], [2, 3, 4, 5])
    with pytest.raises(DataError, match="3 scores for a bag of 4"):
        coordinates_figure(BAGS, 1, scores=[1, 2, 3])
    with pytest.raises(DataError, match="no coordinates"):
        coordinates_figure(BAGS.replace(coordinates=None), 0)
