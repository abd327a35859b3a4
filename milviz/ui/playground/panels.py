"""The Playground's two views, free drawing and a challenge, and what they share."""

from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from milviz.arrays import Bools
from milviz.bags import Bags
from milviz.datasets.drawn import from_drawing
from milviz.dissimilarity import Distance, measure_title, pairwise
from milviz.evaluation.few_bags import can_leave_out
from milviz.lessons.playground.challenges import CHALLENGES, FEWEST_A_CLASS, has_enough_bags
from milviz.lessons.playground.judges import METHOD_TITLES, METRIC, NEAREST, Judge
from milviz.lessons.playground.presets import PRESETS
from milviz.plots.playground import nearest_bags_figure, surface_image
from milviz.runtime.wording import listed
from milviz.ui import address, controls
from milviz.ui.export import as_python, show_python
from milviz.ui.figures import show_figure
from milviz.ui.jobs import compute
from milviz.ui.measure import measure_picker, measure_settings
from milviz.ui.navigation import PAGE_TITLES, open_page
from milviz.ui.playground.board import mark_board, show_board
from milviz.ui.runner import Job
from milviz.ui.settings import DRAWN, OnData


def free_panel() -> None:
    with st.sidebar:
        titles = {name: preset.title for name, preset in PRESETS.items()}
        name = controls.choice("Start from", "preset", titles)
        judge = Judge(controls.choice("Method", "method", METHOD_TITLES), measure_picker().name)
        st.caption(judge.description)
    st.markdown(f"**Draw your own bags.** {PRESETS[name].hint}")
    drawing, beside = _board(f"preset_{name}", PRESETS[name].drawing, judge)
    with beside:
        bags = from_drawing(drawing) if drawing else None
        if bags is None or not can_leave_out(bags):
            st.info("A method needs two bags of each class: one to leave out, one to learn from.")
            mark_board(drawing, judge.title, [], None)
        else:
            st.markdown(_in_words(judge, bags, _judged(drawing, bags, judge, mark=True)))
        if bags is not None:
            _matrix(bags, judge, height=390)
    if bags is not None:
        _ways_on(drawing, bags, judge)


def challenge_panel(name: str) -> None:
    challenge = CHALLENGES[name]
    with st.sidebar:
        titles = {place: goal.judge.title for place, goal in enumerate(challenge.goals)}
        shown = controls.choice("Show on the board", "goal", titles, widget=st.radio)
        judge = challenge.goals[shown].judge
        st.caption(judge.description)
    # Above the board, where a phone shows it. The badge adds no line, so the board stays in place.
    st.markdown(f"**{challenge.task}**")
    row = st.container(horizontal=True, vertical_alignment="center")
    row.popover("Hint", key=f"hint_{name}").markdown(challenge.hint)
    drawing, beside = _board(f"challenge_{name}", challenge.start, judge)
    with beside:
        bags = from_drawing(drawing) if drawing else None
        if bags is None or not has_enough_bags(bags):
            st.info(f"A challenge needs at least {FEWEST_A_CLASS} bags of each class.")
            mark_board(drawing, judge.title, [], None)
            return
        lines, met = [], []
        for goal in challenge.goals:
            wrong = _judged(drawing, bags, goal.judge, mark=goal.judge == judge)
            met.append(goal.is_met(wrong))
            sign = ":green[:material/check_circle:]" if met[-1] else ":material/circle:"
            lines.append(f"{sign} {goal.progress(wrong)}")
        st.markdown("  \n".join(["With each bag left out in turn:", *lines]))
        if all(met):
            row.badge("Solved.", icon=":material/check_circle:", color="green")
        else:
            row.badge(f"{sum(met)} of {len(met)} aims met", color="gray")
        with st.container():
            if all(met):
                st.success(challenge.moral)
        measured = judge if judge.uses_measure else challenge.goals[-1].judge
        _matrix(bags, measured, height=330)
    _ways_on(drawing, bags, judge)


def _board(sheet: str, start: str, judge: Judge) -> tuple[str, Any]:
    """Draw the board. Returns its drawing, and the column beside it."""
    linked = address.asked_for("points")
    drawing = address.read("points", start, _checked)
    if linked and linked == drawing:
        # Someone who has drawn nothing has been handed this link, and wants it on the other pages.
        is_handed_in = not address.memory().recall(OnData, data=DRAWN).points
        names = ("data", "points") if is_handed_in else ("points",)
        address.memory().keep(OnData(data=DRAWN, points=drawing), *names)

    def keep(changed: str) -> None:
        address.request(points=None if changed == start else changed)
        if changed:
            address.memory().keep(OnData(data=DRAWN, points=changed), "points")

    left, right = st.columns([5, 4])
    with left:
        show_board(drawing, start=start, judge=judge.title, key=f"board_{sheet}", on_change=keep)
    return drawing, right


def _checked(drawing: str) -> str:
    if drawing:
        from_drawing(drawing)
    return drawing


def _verdict(bags: Bags, judge: Judge, progress: Job) -> tuple[Bools, str | None]:
    wrong, surface = judge.wrong(bags, progress), judge.surface(bags)
    return wrong, None if surface is None else surface_image(surface)


def _judged(drawing: str, bags: Bags, judge: Judge, *, mark: bool) -> Bools:
    wrong, surface = compute(partial(_verdict, bags, judge), label="Leaving each bag out")
    if mark:
        mark_board(drawing, judge.title, np.flatnonzero(wrong).tolist(), surface)
        if surface:
            st.sidebar.caption(
                "The deeper the orange on the board, the more an instance there speaks for class "
                "1, when the method learns from all the bags."
            )
    return wrong


def _in_words(judge: Judge, bags: Bags, wrong: Bools) -> str:
    opening = f"With each bag left out in turn, {judge.title} gets"
    if not wrong.any():
        return f"{opening} **all {len(bags)} right**."
    return f"{opening} **{wrong.sum()} of {len(bags)} wrong**: {listed(bags.ids[wrong], 12)}."


def _comparing(bags: Bags, judge: Judge) -> partial[Any]:
    return partial(pairwise, bags, measure=judge.measure, metric=METRIC)


def _matrix(bags: Bags, judge: Judge, height: int) -> None:
    if len(bags) < 2:
        return
    matrix = compute(_comparing(bags, judge), label="Comparing the bags")
    figure = nearest_bags_figure(matrix, bags, measure_title(judge.measure), height)
    show_figure(figure, key="drawn_matrix")
    unused = "" if judge.uses_measure else f" {judge.title} does not use this matrix."
    st.caption(f"Dark is near, and each row's nearest bag is marked.{unused}")


def _ways_on(drawing: str, bags: Bags, judge: Judge) -> None:
    settings: dict[str, object] = {"data": DRAWN, "points": drawing}
    settings |= {"metric": METRIC, "standardize": 0}
    settings |= measure_settings(Distance.of(judge.measure))
    pages = {
        "dissimilarity": settings,
        "classify": settings | {"methods": "knnd" if judge.method == NEAREST else judge.method},
    }
    with st.sidebar:
        for page, chosen in pages.items():
            if st.button(f"Open in {PAGE_TITLES[page]}", key=f"open_{page}", width="stretch"):
                open_page(page, **chosen)
    script = f'bags = milviz.datasets.drawn.from_drawing("{drawing}")\n'
    script += f"matrix = {as_python(_comparing(bags, judge))}\n"
    if can_leave_out(bags):
        script += (
            "wrong = milviz.evaluation.few_bags.wrong_when_left_out(\n"
            f'    bags, {judge.code}, metric="{METRIC}", standardize=False\n'
            ")\nprint(bags.ids[wrong])"
        )
    show_python(script, load_data=False)
