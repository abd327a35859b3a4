"""A choice lasts while it suits the data, and then returns to its default."""

import pytest

import milviz
from milviz.ui import controls
from tests.ui.app import assert_healthy, choose, figures, open_page
from tests.ui.test_shell import address, go_to

QUICK = {"data": "three_class", "methods": "knnd", "repeats": 2, "folds": 2, "task": "binary"}


def notices(app):
    return " ".join(each.value for each in app.warning)


def test_the_class_and_repeats_outlast_a_new_seed_and_shrinking():
    app = open_page("classify", **QUICK)
    picker = app.selectbox(key="positive")
    other = next(each for each in milviz.make_three_class().classes if each != picker.value)
    picker.set_value(other).run()
    app.number_input(key="data_seed").set_value(4).run()
    choose(app, shrink="instances", most="2")
    app.run()
    assert_healthy(app)
    assert app.session_state["_dataset"].caveat
    assert (app.selectbox(key="positive").value, app.slider(key="repeats").value) == (other, 2)
    assert "default" not in notices(app)


def test_a_choice_that_does_not_suit_new_data_returns_to_its_default_without_a_warning():
    app = open_page("classify", **{**QUICK, "folds": 8, "repeats": 1})
    app.slider(key="bags_per_class").set_value(5).run()
    assert app.slider(key="folds").value == 5
    assert "folds" not in address(app) and "default" not in notices(app)


def test_a_chosen_bag_is_followed_when_bags_are_sampled():
    musk = milviz.load("musk1")
    few = milviz.datasets.shrink(musk, "bags", 20, random_state=0).ids.tolist()
    stays = musk.ids.tolist().index(few[7])
    goes = next(at for at in range(20) if musk.ids[at] not in few)
    app = open_page("dissimilarity", first=stays, second=goes)
    choose(app, shrink="bags", most="20")
    app.run()
    assert stays != 7
    assert address(app)["first"] == "7"
    assert "second" not in address(app)
    assert not notices(app)


@pytest.mark.parametrize("page", ["home", "learn"])
def test_a_reload_keeps_choices_that_the_page_does_not_show(same_browser, page):
    app = open_page("dissimilarity", data="concept", bag_size=3, measure="hausdorff")
    go_to(app, page)
    reloaded = open_page("" if page == "home" else page, **address(app))
    go_to(reloaded, "dissimilarity")
    assert address(reloaded) == {"data": "concept", "bag_size": "3", "measure": "hausdorff"}


def test_a_new_link_is_not_mixed_with_the_browsers_earlier_choices(same_browser):
    open_page("dissimilarity", data="concept", measure="hausdorff")
    assert address(open_page("dissimilarity", data="concept")) == {"data": "concept"}


def test_a_lesson_opens_its_page_as_for_a_new_visitor():
    def open_lesson(app):
        go_to(app, "learn", lesson="outlier", predict="0")
        return app.button(key="open_lesson").click().run()

    used = open_page("dissimilarity", data="outliers", first=5, measure="hausdorff", standardize=0)
    new = open_lesson(open_page("home"))
    assert address(open_lesson(used)) == address(new)
    assert figures(used) == figures(new) != []


def test_long_names_differ_within_the_start_of_their_lines_and_can_be_searched_whole():
    ids = [f"TCGA-A1-A0SB-01Z-00-DX1.B34C267B-CAAA-4AB6-AD5C-276C26F9{k:04d}" for k in range(4)]
    classes = [f"Invasive <ductal> carcinoma, grade {k}, of the breast, untreated" for k in (2, 3)]
    bags = milviz.Bags([[[k]] for k in range(4)], classes * 2, ids)
    for titles, names in (controls.bag_titles(bags), ids), (controls.name_titles(classes), classes):
        assert len({title[:21] for title in titles.values()}) == len(names)
        assert all(name in title for name, title in zip(names, titles.values(), strict=True))
