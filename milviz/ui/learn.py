"""Any lesson on the screen: its controls, figures, conclusion and the way on to the full pages."""

from functools import partial
from typing import Any

import streamlit as st

from milviz.datasets.drawn import bags_from_text, bags_to_text
from milviz.datasets.generators import Knob
from milviz.lessons import TITLES, lesson
from milviz.lessons.parts import Choice, Control, Lesson, Points
from milviz.ui import address, controls
from milviz.ui.export import show_python
from milviz.ui.figures import show_figure
from milviz.ui.jobs import compute
from milviz.ui.navigation import PAGE_TITLES, open_page
from milviz.ui.predict import SKIPPED, predict_first, show_answer
from milviz.ui.wide import show_wide_figure

_LONGEST_BUTTON_LABEL = 10
# The figures give up this much, so that the conclusion stays on a projector's screen.
_FEEDBACK_HEIGHT = 50


def lesson_panel(name: str) -> None:
    taught = lesson(name)
    st.subheader(TITLES[name], anchor=False)
    _next_lesson(name)
    if (guess := predict_first(name, taught)) is not None:
        _reveal(name, taught, guess)


def _reveal(name: str, taught: Lesson, guess: int | str) -> None:
    st.markdown(taught.introduction)
    with st.container(horizontal=True, gap="medium", vertical_alignment="center"):
        values = {control.name: _control(taught, control) for control in taught.controls}
    # Below the controls, which would otherwise jump as the answer comes and goes.
    show_answer(taught, guess, values)
    outcome = compute(partial(taught.run, **values), label="Computing the lesson")
    points = next((each.name for each in taught.controls if isinstance(each, Points)), None)
    move = partial(_move, points, values[points]) if points else None
    for place, column in enumerate(st.columns(len(outcome.figures))):
        with column:
            figure = outcome.figures[place]
            # Only the animation has several panels.
            show = show_wide_figure if figure.frames else show_figure
            height = figure.layout.height - _FEEDBACK_HEIGHT * (guess != SKIPPED)
            show(figure, key=f"{name}_{place + 1}", height=height, on_drag=None if place else move)
    st.success(outcome.conclusion, icon=":material/lightbulb:")
    if outcome.credit:
        st.caption(outcome.credit)
    if st.sidebar.button(
        f"Open in {PAGE_TITLES[outcome.page]}", key="open_lesson", width="stretch"
    ):
        open_page(outcome.page, **outcome.settings)
    arguments = ", ".join(f"{key}={value!r}" for key, value in values.items())
    script = f'outcome = milviz.lessons.lesson("{name}").run({arguments})\n'
    script += "print(outcome.conclusion)\nfigures = outcome.figures"
    show_python(script, load_data=False)


def _control(taught: Lesson, control: Control) -> Any:
    default, name = taught.default(control), control.name
    if isinstance(control, Knob):
        limits: tuple[Any, Any] = control.low, control.high
        return controls.number(
            control.label, name, *limits, default, step=control.step, format="%g", width=420
        )
    if isinstance(control, Choice):
        brief = max(map(len, control.options.values())) <= _LONGEST_BUTTON_LABEL
        look: dict[str, Any] = {"widget": st.segmented_control} if brief else {"width": 240}
        if control.sliding:
            look = {"widget": st.select_slider, "width": 420}
        return controls.choice(control.label, name, control.options, default, **look)
    st.markdown(control.label, width="content")
    return address.read(name, default, lambda text: bags_to_text(bags_from_text(text)))


def _move(name: str, text: str, instance: int, x: float, y: float) -> None:
    from milviz.lessons.operators import BOARD

    bags = bags_from_text(text)
    moved = bags.instances.copy()
    # On a grid of halves the squared distances stay easy to check by hand.
    moved[instance] = [min(max(round(2 * each) / 2, 0), BOARD) for each in (x, y)]
    address.request(**{name: bags_to_text(bags.replace(instances=moved))})


def _next_lesson(name: str) -> None:
    if later := list(TITLES)[list(TITLES).index(name) + 1 :]:
        step = {"lesson": later[0]}
        st.sidebar.button("Next lesson", on_click=address.request, kwargs=step, width="stretch")
