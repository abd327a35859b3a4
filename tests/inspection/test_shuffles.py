import numpy as np

from milviz.inspection.shuffles import Units


def test_a_shuffle_hands_whole_groups_of_one_size_to_each_other():
    groups = np.array([*"abcabdeeefg"])
    units = Units(np.array([0, 0, 0, 1, 1, 1, 1, 1, 1, 0, 1]), groups)
    of_unit = groups[units.first_bags]
    assert "".join(of_unit) == "cdefgabab"
    orders = np.vstack(list(units.shuffles(300, np.random.default_rng(0))))
    assert (np.sort(orders) == np.arange(9)).all()
    assert {"".join(each) for each in of_unit[orders[:, 5:]]} == {"abab", "baba"}
    assert [len(set(column)) for column in orders.T] == [5] * 5 + [4] * 4
