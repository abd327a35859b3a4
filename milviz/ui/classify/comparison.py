"""The first view: the methods on the same folds, as figures, a verdict and a ranking."""

from functools import partial

import pandas as pd
import streamlit as st

from milviz.classifiers.methods import find_method
from milviz.evaluation.plan import baselines
from milviz.evaluation.result import Evaluation
from milviz.evaluation.verdict import concept_or_distribution
from milviz.plots.classification.observed import nearest_point, observed_figure
from milviz.plots.classification.roc import precision_recall_figure, roc_figure
from milviz.plots.classification.survival import survival_figure
from milviz.plots.classification.threshold import confusion_figure
from milviz.plots.classification.views import Draw
from milviz.report import ranking
from milviz.ui import address
from milviz.ui.cache import remember
from milviz.ui.classify import confounding
from milviz.ui.classify.method_picker import choose_one
from milviz.ui.classify.running import (
    Results,
    cross_validate,
    first_look,
    offer_results,
    warn_of_failures,
)
from milviz.ui.classify.setup import Setup
from milviz.ui.classify.threshold import show_confusion
from milviz.ui.figures import show_figure
from milviz.ui.text import escape
from milviz.ui.wide import show_wide_figure

_HEIGHT, _LOWER = 390, 340
_CURVES: dict[str, Draw] = {"roc": roc_figure, "precision": precision_recall_figure}
_READINGS: dict[Draw, str] = {
    roc_figure: "Nearer the top left is better",
    precision_recall_figure: "Nearer the top right is better",
    confusion_figure: "Click a cell to open its bags",
    survival_figure: (
        "The split is at the median risk, and a patient's bags with one outcome count "
        "once. A tick is a censored time, and a band is a 95% interval"
    ),
    observed_figure: "A dot is a bag. Nearer the solid line is better. Click a dot to open its bag",
}


def comparison_view(setup: Setup, methods: list[str], curve: str) -> None:
    # Reserved before any job's elements, so that a chart stays where it is and is only updated.
    top = st.container()
    columns = confounding.suspects(setup)
    names = [*methods, *baselines(setup.task, columns)]
    if setup.views.compares and (first := first_look(setup, names)):
        with top:
            draw = partial(roc_figure, intervals=False) if curve == "roc" else _CURVES[curve]
            show_wide_figure(draw(first, height=_HEIGHT), key=curve)
            st.caption(f"A first look, at one repeat of {setup.runs[0]}. The rest is on its way.")
        cross_validate(setup, names)
        st.rerun()
    results = cross_validate(setup, names, partial(_show_so_far, setup, curve))
    with top:
        if setup.views.compares:
            code = _all_methods(results, curve)
        else:
            code = _one_method(setup, results, methods, curve)
    confounding.offer_to_hold_out(setup, results, columns)
    for note in ranking.all_notes(results.values()):
        st.info(escape(note), icon=":material/info:")
    warn_of_failures(results)
    _verdict(results)
    _ranking(results)
    if by_value := ranking.held_out_table(results.values()):
        st.dataframe(pd.DataFrame(by_value), hide_index=True, key="held_out")
    st.caption(escape(ranking.protocols_text(results.values(), notes=False)))
    if "auto" in results:
        st.markdown(f"**Auto chose**, on average: {escape(ranking.choices_text(results['auto']))}.")
    with st.expander("What these methods do"):
        for method in map(find_method, results):
            st.markdown(f"**{escape(method.title)}.** {escape(method.description)}")
    offer_results(setup, results, *code)


def _show_so_far(setup: Setup, curve: str, results: Results) -> None:
    # A method that is not the best leaves the figure as it was, and equal elements need keys.
    key, draw = f"first_{len(results)}_methods", _figures(setup, curve)[0]
    for best in ranking.ranked(results.values())[:1]:
        if draw in _CURVES.values():
            show_figure(draw(results, height=_HEIGHT), key=key)
        else:
            show_figure(draw(best, height=_HEIGHT), key=key)
            st.caption(escape(f"The best so far, with {best.target.score_name} {best.score_text}."))


def _figures(setup: Setup, curve: str) -> list[Draw]:
    """The task's figures, with the curve that the user has chosen."""
    return [_CURVES[curve] if draw is roc_figure else draw for draw in setup.views.figures]


def _all_methods(results: Results, curve: str) -> list[str]:
    draw = _CURVES[curve]
    figure = remember(draw, results, height=_HEIGHT)
    show_wide_figure(figure, key=curve)
    making = ranking.curve_text(max(results.values(), key=lambda each: each.n_folds))
    st.caption(f"{_READINGS[draw]}, and a method should beat all that is grey. {making}")
    return [f"figure = milviz.plots.{draw.__name__}(results)"]


def _one_method(setup: Setup, results: Results, methods: list[str], curve: str) -> list[str]:
    """Classes, or bags, take the place of methods in the figure. The best method is shown first."""
    choosing, telling = st.columns([2, 3], vertical_alignment="bottom")
    with choosing:
        best = ranking.ranked(results[name] for name in methods)[0]
        result = results[choose_one(methods, best.method, stays=False)]
    telling.markdown(_headline(result))
    figures = _figures(setup, curve)
    for draw, column in zip(figures, st.columns([4, 3][: len(figures)]), strict=True):
        with column:
            _show(draw, result, curve)
    readings = [_READINGS[draw] for draw in figures if draw in _READINGS]
    if len(result.classes):
        readings = ["Each curve sets one class against the rest", *readings]
    making = ranking.curve_text(result) if len(result.classes) else ""
    st.caption(" ".join([*(f"{each}." for each in readings), making]))
    names = ("figure", "confusion")
    drawing = (
        f"{n} = milviz.plots.{d.__name__}(result)" for n, d in zip(names, figures, strict=False)
    )
    return [f"result = results[{result.method!r}]", *drawing]


def _show(draw: Draw, result: Evaluation, curve: str) -> None:
    def open_bag(observed: float, predicted: float) -> None:
        opened = nearest_point(result, observed, predicted)
        address.request(view="bag", method=result.method, opened=opened)

    if draw is confusion_figure:
        show_confusion(result, height=_LOWER)
    elif draw is observed_figure:
        show_figure(draw(result, height=_LOWER), key="observed", on_click=open_bag)
    else:
        height = _HEIGHT if draw is survival_figure else _LOWER
        show_figure(remember(draw, result, height=height), key=curve)


def _headline(result: Evaluation) -> str:
    figures = {result.target.heading.split(" ×")[0]: result.score_text}
    figures |= ranking.second_score(result)
    return " ".join(f"{name} is **{escape(text)}**." for name, text in figures.items())


def _verdict(results: Results) -> None:
    if verdict := concept_or_distribution(results.values()):
        st.markdown("**{}:**{}".format(*map(escape, verdict.sentence.split(":", 1))))
    elif len(next(iter(results.values())).classes):
        st.markdown(
            "To learn whether one concept or the whole distribution tells the classes apart, "
            "choose a method of each family, such as MILES and kernel SVM."
        )


def _ranking(results: Results) -> None:
    order = ranking.ranked(results.values())
    table = {
        **ranking.ranking_table(order),
        "CPU seconds": [result.seconds for result in order],
        "Chosen in training": [
            "see below" if result.method == "auto" else ranking.choices_text(result)
            for result in order
        ],
    }
    formats = {
        "Gap to the best": st.column_config.TextColumn(
            help="A paired test on the same folds, at a risk of 5% for all comparisons together."
        ),
        "CPU seconds": st.column_config.NumberColumn(
            format="%.2f", help="What the method would take alone, its matrices included."
        ),
    }
    st.dataframe(pd.DataFrame(table), hide_index=True, height="content", column_config=formats)
