"""A lesson's question, and the ways around it."""

from milviz.lessons import lesson
from tests.ui.app import open_page
from tests.ui.test_shell import address


def is_asking(app):
    return "guess_0" in [button.key for button in app.button] and not app.success


def answer_shown(app):
    return "".join(each.value for each in app.markdown if "-badge[" in each.value)


def test_a_wrong_answer_is_corrected_outlasts_a_reload_and_can_be_asked_again():
    question = lesson("earth").question
    app = open_page("learn", lesson="earth").button(key="guess_0").click().run()
    assert address(app) == {"lesson": "earth", "guess": "0"}
    for each in (app, open_page("learn", **address(app))):
        assert answer_shown(each).startswith(":orange-badge[Not quite")
        assert f"**Only the earth mover's.** {question.explanation}" in answer_shown(each)
    app.slider(key="extra").set_value(0).run()
    assert is_asking(next(b for b in app.button if b.label == "Ask again").click().run())
    assert app.button(key="guess_2").click().run().slider(key="extra").value == 3


def test_an_answer_leaves_with_its_setting_and_a_button_brings_both_back():
    app = open_page("learn", lesson="concept").button(key="guess_1").click().run()
    answer = answer_shown(app)
    assert "Right]" in answer
    assert not answer_shown(app.select_slider(key="informative").set_value(0.05).run())
    assert answer_shown(app.button(key="to_answer").click().run()) == answer
    assert "With 100% informative" in app.success[0].value


def test_each_lesson_has_its_own_answer():
    app = open_page("learn", lesson="earth", guess=2)
    assert is_asking(app.radio(key="lesson").set_value("outlier").run())
    assert not is_asking(app.radio(key="lesson").set_value("earth").run())


def test_the_address_switches_the_questions_off_for_every_lesson():
    app = open_page("learn", predict=0)
    assert app.success
    assert app.radio(key="lesson").set_value("earth").run().success
    assert address(app) == {"lesson": "earth", "predict": "0"}


def test_a_link_that_sets_a_control_shows_that_view():
    app = open_page("learn", lesson="earth", extra=5)
    assert "5 extra instances" in app.success[0].value


def test_a_guess_that_is_no_option_gets_a_notice_and_the_question():
    app = open_page("learn", lesson="earth", guess=3)
    assert "is not valid" in app.warning[0].value
    assert is_asking(app)
