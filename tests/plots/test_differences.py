import numpy as np
import pytest

import milviz
from milviz import plots
from tests.inspection.test_kinds import THREE, cells
from tests.inspection.test_measurements import ILL, typed


def test_a_dot_is_a_patient_and_the_boxes_agree_with_the_table():
    ill = THREE == 1
    bags = cells(ill, 3 + 9 * ill).replace(groups=np.arange(45) % 15)
    kinds = milviz.instance_kinds(bags, by="type")
    [blast] = kinds.differing
    boxes = plots.kind_shares_figure(bags, kinds, [blast]).data
    assert [(box.name.partition("(")[2], len(box.x)) for box in boxes] == [
        ("n = 10)", 10),
        ("n = 5)", 5),
    ]
    assert [box.x.mean() for box in boxes] == pytest.approx([0.05, 0.2])
    others = plots.kind_shares_figure(bags, kinds, [kinds.ranked[-1]])
    assert others.layout.xaxis.title.text.endswith("Not drawn: 1 more with p below 0.05")


def test_the_effects_are_in_sds_and_those_left_out_are_counted():
    bags = typed(ILL, features=5)
    bags = bags.replace(instances=bags.instances + 3 * ILL[bags.bag_of_instance, None])
    found = milviz.feature_differences(bags)
    figure, rows = plots.feature_differences_figure(bags, found, 2), found.ranked[:2]
    spread = bags.statistic("mean").std(axis=0, ddof=1)
    assert figure.data[0].x == pytest.approx((found.effect / spread)[rows])
    assert figure.layout.xaxis.title.text.endswith("Not drawn: 3 more with p below 0.05")


def test_with_several_classes_the_figure_says_that_p_and_a_line_differ():
    for labels, is_said in ((ILL, False), (np.arange(30) % 5, True)):
        bags = typed(labels)
        figure = plots.feature_differences_figure(bags, milviz.feature_differences(bags))
        assert ("p tests all" in figure.layout.xaxis.title.text) == is_said


def test_types_at_one_place_on_the_map_get_one_label():
    bags = typed(ILL)
    is_t = np.random.default_rng(1).random(bags.n_instances) < 0.2 + 0.6 * ILL[bags.bag_of_instance]
    together = bags.replace(instance_metadata={"type": np.where(is_t, "T", "B")})
    apart = together.replace(instances=bags.instances + 9 * is_t[:, None])
    for each, count in ((together, 1), (apart, 2)):
        figure = plots.kinds_map_figure(each, milviz.instance_kinds(each, by="type"))
        assert len(figure.layout.annotations) == count
