"""A lesson's question: the student commits to an answer before the lesson shows it."""

from collections.abc import Mapping

import streamlit as st

from milviz.lessons.parts import Lesson, Question
from milviz.ui import address, controls
from milviz.ui.cache import remember
from milviz.ui.figures import show_figure

SKIPPED: int | str = "none"


def predict_first(name: str, taught: Lesson) -> int | str | None:
    """Ask, and return None. Or else return the place of the student's guess, or ``SKIPPED``."""
    with st.sidebar:
        hint = "Each lesson opens on a question. A link that you share keeps this switch."
        is_wanted = controls.switch("Predict first", "predict", help=hint)
    if not is_wanted:
        return SKIPPED
    # Whoever sets a control in a link means to show that view.
    untouched = dict.fromkeys(control.name for control in taught.controls)
    usual = SKIPPED if untouched.keys() & address.settings().address else None
    guesses = [SKIPPED, *range(len(taught.question.options))]
    guess = address.read("guess", usual, controls.finder(guesses))
    if guess is None:
        _ask(name, taught.question)
        return None
    again = {"guess": None, **untouched}
    st.sidebar.button("Ask again", on_click=address.request, kwargs=again, width="stretch")
    return guess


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
            st.button("Just show me", type="tertiary", on_click=answer, args=(SKIPPED,))


def show_answer(taught: Lesson, guess: int | str, values: Mapping[str, object]) -> None:
    """An answer belongs to the setting that was asked about. At any other, offer the way back."""
    if guess == SKIPPED:
        return
    if values != taught.asked:
        back = dict.fromkeys(values) | {**taught.question.shown_by}
        label = ":material/undo: Back to the question's setting, and its answer"
        st.button(label, key="to_answer", type="tertiary", on_click=address.request, kwargs=back)
    elif guess == taught.question.answer:
        st.markdown(f":green-badge[:material/check: Right] {taught.question.solution}")
    else:
        st.markdown(f":orange-badge[Not quite. The answer:] {taught.question.solution}")
