import numpy as np
import pytest

from milviz import Bags, DataError, plots

BAGS = Bags(np.arange(8.0).reshape(2, 2, 2), thumbnails=np.ones((4, 3, 3)))


@pytest.mark.parametrize(
    "draw",
    [
        lambda scores: plots.scores_map_figure(BAGS, scores),
        lambda scores: plots.instance_bars_figure(BAGS, [1], scores),
        lambda scores: plots.thumbnails_figure(BAGS, [1], scores),
    ],
)
def test_scores_that_are_not_one_for_each_instance_are_refused(draw):
    for scores, cause in [
        (np.ones((4, 3)), "one class's column"),
        (np.ones(2), "4 instances"),
        (np.full(4, np.nan), "No instance has a score"),
    ]:
        with pytest.raises(DataError, match=cause):
            draw(scores)


def test_the_bars_of_every_bag_share_an_axis():
    figures = (plots.instance_bars_figure(BAGS, rows, [1, 2, 3, 9]) for rows in ([0, 1], [2, 3]))
    assert [figure.layout.xaxis.range for figure in figures] == [(0, 9), (0, 9)]


def test_a_missing_score_does_not_hide_the_others():
    figure = plots.thumbnails_figure(BAGS, [0, 1], [np.nan, 0.5, 0, 0])
    assert list(figure.data[0].text) == ["nan", "0.500"]
