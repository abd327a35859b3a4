"""A page's settings, their address, and the keys that follow from them."""

from dataclasses import FrozenInstanceError
from functools import partial

import numpy as np
import pytest

import milviz
from milviz.ui import address as addresses
from milviz.ui.cache import RESULTS, key_of, remember
from milviz.ui.memory import Memory
from milviz.ui.settings import Classify, Dissimilarity, Learn, Playground
from tests.ui.app import choose, open_page
from tests.ui.test_own_files import bags
from tests.ui.test_shell import address, go_to


def test_an_address_leaves_defaults_out_and_gives_the_same_settings_back():
    settings = Classify(data="concept", knobs=(("bag_size", "3"),), standardize=False, folds=4)
    assert settings.address == {
        "data": "concept",
        "bag_size": "3",
        "standardize": "0",
        "folds": "4",
    }
    memory = Memory()
    memory.change(Classify, dict(reversed(settings.address.items())))
    assert memory.recall(Classify) == settings
    with pytest.raises(FrozenInstanceError):
        settings.folds = 5


def test_pages_share_what_they_inherit_and_each_data_set_has_its_own():
    memory = Memory()
    memory.change(Classify, {"data": "musk2", "measure": "emd", "view": "bag", "folds": 3})
    assert memory.recall(Dissimilarity).address == {"data": "musk2", "measure": "emd"}
    memory.change(Dissimilarity, {"data": "elephant"})
    assert memory.recall(Classify).folds is None
    assert memory.recall(Classify, data="musk2").folds == 3


@pytest.mark.parametrize(("page", "name"), [(Playground, "preset"), (Learn, "lesson")])
def test_points_stay_with_their_drawing_or_lesson(page, name):
    memory = Memory()
    memory.change(page, {name: "one", "points": "0:1,1"})
    memory.change(page, {name: "other"})
    assert memory.recall(page).address == {name: "other"}
    memory.change(page, {name: "one"})
    assert memory.recall(page).text("points") == "0:1,1"


def test_back_to_an_address_without_a_setting_restores_its_default(monkeypatch):
    app = open_page("dissimilarity", data="concept", measure="hausdorff")
    go_to(app, "learn")
    monkeypatch.setattr(addresses, "_is_back_or_forward", lambda: True)
    go_to(app, "dissimilarity")
    assert address(app) == {} and app.selectbox(key="measure").value == "mean_min"


def test_of_several_choices_those_that_suit_new_data_stay():
    app = open_page("classify", data="concept", methods="knnd;lda_mean", repeats=1, folds=2)
    choose(app, data="dose", repeats=1, folds=2)
    assert app.run().multiselect(key="methods").value == ["knnd"]
    assert not [each.value for each in app.warning if "default" in each.value]


def test_a_key_tells_calls_apart_by_every_argument_and_bags_by_their_content():
    some = milviz.make_three_class(3, random_state=0)
    large = np.zeros(10**6)
    changed = large.copy()
    changed[123_456] = 1

    def key(*arguments, **keywords):
        return key_of(partial(milviz.pairwise, *arguments, **keywords))

    assert key(some, a=1, b=[2]) == key(milviz.make_three_class(3, random_state=0), b=[2], a=1)
    assert len({key(some), key(some[1:]), key(some, a=1), key(large), key(changed)}) == 5


def test_what_was_made_from_a_result_goes_when_its_data_does():
    some = milviz.make_three_class(3, random_state=917)
    matrix = remember(milviz.pairwise, some)
    sums = remember(np.sum, matrix, axis=0)
    assert remember(np.sum, matrix, axis=0) is sums
    RESULTS.drop_mentions(some.fingerprint)
    assert remember(np.sum, matrix, axis=0) is not sums


def test_the_bags_that_are_selected_on_the_map_are_in_the_address():
    app = open_page("dissimilarity", data="concept", view="space", selected="109")
    assert app.dataframe[0].value["bag size"].count() == 3
    assert app.selectbox(key="to_open").options[1].startswith(str(bags(app).ids[3]))
    assert "selected" not in address(app.button(key="clear_selection").click().run())
