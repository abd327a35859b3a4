"""A lesson's question: the student commits to an answer before the lesson shows it."""

import streamlit as st

from milviz.lessons.parts import Lesson, Question
from milviz.ui import address, controls
from milviz.ui.cache import remember
from milviz.ui.figures import show_figure

_SKIPPED = "none"


def predict_first(name: str, taught: Lesson) -> str | None:
    """Ask, and return None. Or else return what to say of the answer, which may be nothing."""
    with st.sidebar:
        hint = "Each lesson opens on a question. A link that you share keeps this switch."
        is_wanted = controls.switch("Predict first", "predict", help=hint)
    if not is_wanted or (question := taught.question) is None:
        return ""
    # Whoever sets a control in a link means to show that view.
    untouched = dict.fromkeys(control.name for control in taught.controls)
    usual = _SKIPPED if untouched.keys() & address.settings().address else None
    guess = address.read("guess", usual, controls.finder([_SKIPPED, *range(len(question.options))]))
    if guess is None:
        _ask(name, question)
        return None
    again = {"guess": None, **untouched}
    st.sidebar.button("Ask again", on_click=address.request, kwargs=again, width="stretch")
    return "" if guess == _SKIPPED else _feedback(question, int(guess))


def _ask(name: str, question: Question) -> None:
    def answer(guess: object) -> None:
        address.request(guess=guess, **question.shown_by)

    with st.container(key="question"):
        st.markdown(question.text)
        picture, options = st.columns([2, 1], vertical_alignment="center")
        with picture:
            show_figure(remember(question.picture), key=f"{name}_question")
        with options:
            st.markdown("**What do you predict?**")
            for place, option in enumerate(question.options):
                st.button(
                    option, key=f"guess_{place}", on_click=answer, args=(place,), width="stretch"
                )
            st.button("Just show me", type="tertiary", on_click=answer, args=(_SKIPPED,))


def _feedback(question: Question, guess: int) -> str:
    right = f"**{question.options[question.answer]}.** {question.explanation}"
    if guess == question.answer:
        return f":green-badge[:material/check: Right] {right}"
    return f":orange-badge[Not quite. The answer:] {right}"
