import base64
import io

import numpy as np
from PIL import Image
from plotly.colors import hex_to_rgb

from milviz import Bags
from milviz.dissimilarity import explain
from milviz.dissimilarity.ordering import order_bags
from milviz.plots import heatmap_figure, instances_figure, working_figure
from milviz.plots.dissimilarity.heatmap import block_means, cursor_shapes
from milviz.plots.dissimilarity.shading import Shading


def points(count, **details):
    return Bags(np.zeros((count, 1, 1)), **details)


def test_cells_and_strips_follow_the_order():
    matrix, order = np.arange(9.0).reshape(3, 3), np.array([2, 0, 1])
    figure = heatmap_figure(matrix, points(3, labels=["b", "b", "a"], ids=[7, 7, 9]), order)
    assert figure.data[0].z.tolist() == [[8, 6, 7], [2, 0, 1], [5, 3, 4]]
    assert figure.data[1].text.tolist() == [["a", "b", "b"]]
    assert figure.layout.xaxis.labelalias == {"0": "9", "1": "7", "2": "7"}


def test_one_stray_bag_does_not_take_the_colour_scale():
    matrix = np.random.default_rng(0).uniform(1, 2, (20, 20))
    matrix[3] = matrix[:, 3] = 1e6
    shading = Shading.of(matrix)
    assert 1 < shading.low < shading.high < 2
    assert not shading.logarithmic


def test_values_that_span_many_powers_of_ten_get_a_log_scale_and_hover_as_they_are():
    powers = np.random.default_rng(0).uniform(0, 8, (20, 20))
    matrix = 10**powers * (1 - np.eye(20))
    figure = heatmap_figure(matrix, points(20))
    cells, above = figure.data[0], (powers > 1) & (matrix > 0)
    assert np.allclose(cells.z[above], powers[above])
    assert np.isfinite(cells.z).all()
    assert np.allclose(cells.customdata, matrix)
    assert "log scale" in figure.layout.coloraxis.colorbar.title.text


def test_many_bags_travel_as_an_image_of_block_means():
    matrix = np.add.outer(np.arange(2001.0), np.zeros(2001))
    image = heatmap_figure(matrix, points(2001)).data[0]
    pixels = np.array(Image.open(io.BytesIO(base64.b64decode(image.source.split(",")[1]))))
    assert (pixels.shape, image.dx) == ((1001, 1001), 2)
    assert (pixels[0, 500], pixels[-1, 500]) == (0, 255)


def test_a_strip_for_each_column_in_the_bags_order():
    bags = points(4, metadata={"site": ["b", "a", "", "a"], "age": [61.5, 70.5, np.nan, 40.5]})
    order = order_bags(np.zeros((4, 4)), bags, "column:site")
    figure = heatmap_figure(np.eye(4), bags, order, strips=["site", "age"])
    site, age = (trace for trace in figure.data if trace.yaxis == "y2")
    assert site.text.tolist() == [["a", "a", "b", "missing"]]
    np.testing.assert_equal(age.z, [[70.5, 40.5, 61.5, np.nan]])
    assert figure.layout.yaxis2.ticktext == ("site", "age")


def test_few_bags_are_named_and_class_names_never_replace_an_id():
    assert heatmap_figure(np.eye(9), points(9)).layout.xaxis.showticklabels
    layout = heatmap_figure(np.eye(70), points(70, labels=np.arange(70) // 7)).layout
    assert (layout.yaxis.showticklabels, layout.yaxis.ticktext) == (False, None)
    assert layout.yaxis3.ticktext[9] == "Class 9"


def test_the_cursor_frames_its_cell():
    frame = cursor_shapes(9, row=2, column=5)[0]
    assert [frame[edge] for edge in ("x0", "x1", "y0", "y1")] == [4.5, 5.5, 1.5, 2.5]


def test_dark_is_near_in_the_heatmap_and_in_the_working():
    working = working_figure(explain([[0.0], [1.0]], [[3.0]], "mean_min")).data[0]
    heatmap = heatmap_figure(np.eye(2), points(2)).layout.coloraxis
    for scale in (working.colorscale, heatmap.colorscale):
        assert sum(hex_to_rgb(scale[0][1])) < sum(hex_to_rgb(scale[-1][1]))


def test_block_means_with_a_ragged_edge():
    assert block_means(np.arange(9.0).reshape(3, 3), 2).tolist() == [[2, 3.5], [6.5, 8]]


def test_users_text_is_not_rendered_as_tags():
    nasty = "<a href='x'>%{y}</a>"
    bags = points(2, labels=[nasty, "b"], ids=[nasty, "b"], feature_names=[nasty])
    for figure in (heatmap_figure(np.eye(2), bags), instances_figure(bags, highlight=0)):
        assert "<a href" not in str(figure.to_dict())


def test_the_instance_map_opens_on_the_crowd_and_says_what_lies_outside():
    values = np.random.default_rng(0).normal(size=(1000, 1, 2))
    values[7] = 500
    layout = instances_figure(Bags(values)).layout
    assert layout.xaxis.range[1] < 6
    assert layout.annotations[0].text.startswith("1 more")
    assert instances_figure(Bags(values), highlight=7).layout.xaxis.range is None
