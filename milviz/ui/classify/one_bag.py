"""Open one bag: its score, its nearest bags, and the instances that mattered."""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from milviz import plots
from milviz.arrays import Ints
from milviz.bags import Bags
from milviz.bags.outputs import instance_score_columns
from milviz.bags.targets import Survival
from milviz.dissimilarity import estimate_pairwise
from milviz.evaluation import mistakes
from milviz.evaluation.given import with_instances
from milviz.evaluation.result import Evaluation
from milviz.plots.theme import abridged
from milviz.runtime.wording import shortened
from milviz.ui import controls
from milviz.ui.classify.method_picker import choose_one, first_telling
from milviz.ui.classify.running import cross_validate, offer_results, warn_of_failures
from milviz.ui.classify.setup import Setup
from milviz.ui.classify.threshold import chosen_threshold
from milviz.ui.export import as_python
from milviz.ui.figures import show_call, show_figure
from milviz.ui.jobs import compute
from milviz.ui.text import escape
from milviz.ui.things import are_things, can_be_painted, show_painted

_HEIGHT = 330


def bag_view(setup: Setup, methods: list[str]) -> None:
    bags, is_number = setup.bags, not len(setup.target.classes)
    choosing, *narrowing, opening = st.columns(2 if is_number else 3)
    with choosing:
        method = choose_one(methods, first_telling(methods))
    results = cross_validate(setup, [method])
    result = results[method]
    threshold = chosen_threshold(result)
    offered = mistakes.worst_first(result, threshold)
    for column in narrowing:
        with column:
            offered = _in_one_cell(result, threshold, offered)
    with opening:
        position = _choose_bag(bags, result, threshold, offered)
    st.markdown(_outcome(result, threshold, position))
    shown = result.for_bag(position)
    code = [] if shown is result else [f"result = result.against_rest({shown.positive!r})"]
    name = "Score"
    if result.is_given and (name := _paint_picker(bags, method)):
        shown = with_instances(shown, bags, name)
        code.append(f"result = milviz.evaluation.given.with_instances(result, bags, {name!r})")
    left, right = st.columns([3, 2])
    with left:
        code.append(_evidence(bags, shown, position, name))
    with right:
        code.append(_neighbours(setup, result, position))
    if check := mistakes.check_instance_scores(bags, shown):
        seen = "" if result.is_given else ", which no method sees"
        st.markdown(
            f"Against the instance labels{seen}: **instance AUC "
            f"{100 * check.auc:.1f}**, and the top instance is a positive one in {check.hits} of "
            f"{check.bags} bags of class {escape(shortened(shown.positive))}."
        )
    warn_of_failures(results)
    offer_results(setup, results, *code)


def _paint_picker(bags: Bags, method: str) -> str:
    """The column of instance scores to go with given bag scores, if any."""
    if not (columns := instance_score_columns(bags, method)):
        return ""
    titles = {"": "Nothing", **controls.name_titles(list(columns))}
    with st.sidebar:
        usual = next(filter(columns.get, columns), "")
        return controls.choice("Instance scores from", "paint", titles, usual)


def _in_one_cell(result: Evaluation, threshold: float, positions: Ints) -> Ints:
    """Those of ``positions`` that are in the chosen cell of the confusion matrix, or all."""
    cells = mistakes.confusion_cells(result, threshold)[positions]
    names = abridged(result.target.sides, 20)
    filled, counts = np.unique(cells, axis=0, return_counts=True)
    titles = {"": "All"} | {
        f"{true}-{called}": f"{names[true]}, called {names[called]} ({count:,})"
        for (true, called), count in zip(filled, counts, strict=True)
    }
    if cell := controls.choice("Bags", "cell", titles):
        return np.asarray(positions[(cells == list(map(int, cell.split("-")))).all(axis=1)])
    return positions


def _choose_bag(bags: Bags, result: Evaluation, threshold: float, offered: Ints) -> int:
    wrong, titles = mistakes.misclassified(result, threshold), controls.bag_titles(bags)
    marks = ("✓ ", "✗ ") if len(result.classes) else ("", "")
    ordered: dict[int, str] = {at: marks[int(wrong[at])] + titles[at] for at in offered.tolist()}
    first = f"{wrong[offered].sum():,} misclassified" if len(result.classes) else "largest errors"
    return controls.choice(f"Bag (the {first} first)", "opened", ordered)


def _outcome(result: Evaluation, threshold: float, position: int) -> str:
    name, label = escape(result.ids[position]), result.labels[position]
    score, scores = result.mean_scores[position], result.scores[:, position]
    if isinstance(result.target, Survival):
        end = "had its event" if result.target.events[position] else "was censored"
        risk, usual = result.target.text(score), f"{result.target.threshold:.3g}"
        text = f"Bag {name} {end} at {label:.4g}. Its risk, where {usual} is usual, is **{risk}**"
    elif not len(result.classes):
        text = f"Bag {name} has the label {label:.4g}, and is predicted at **{score:.4g}**"
    else:
        wrong = mistakes.misclassified(result, threshold)[position]
        verdict = ":red[wrongly]" if wrong else ":green[rightly]"
        text = f"Bag {name}, of class {escape(label)}, is **{verdict}** called"
        if result.positive is None:
            below = "" if result.is_given else " Below: its scores for that class."
            return f"{text} {escape(result.predictions[position])}.{below}"
        is_moved = threshold != result.target.threshold
        moved = f" at your threshold of {threshold:g}" if is_moved else ""
        side = "positive" if score > threshold else "negative"
        text = f"{text} {side}{moved}. Its {result.origin} score is **{score:.3g}**"
    if result.repeats == 1:
        return f"{text}."
    return f"{text} (from {scores.min():.3g} to {scores.max():.3g} over the repeats)."


def _evidence(bags: Bags, result: Evaluation, position: int, name: str) -> str:
    """Draw what the method saw in the bag, and return the code for that figure."""
    scores = result.instance_scores
    if scores is None and isinstance(result.target, Survival):
        return show_call(partial(plots.survival_figure, result), "survival", _HEIGHT, result=result)
    if scores is None and not len(result.classes):
        call = partial(plots.observed_figure, result, highlight=position)
        return show_call(call, "observed", _HEIGHT, result=result)
    if scores is None:
        call = partial(plots.scores_figure, result, threshold=float(result.mean_scores[position]))
        figure = call(height=_HEIGHT).update_xaxes(title_text="Score (the line is this bag's)")
        show_figure(figure, key="scores")
        st.caption(
            "This method scores whole bags. MILES and Auto also show which instance mattered."
        )
        return f"figure = {as_python(call, result=result)}"
    if np.isnan(scores[bags.rows(position)]).all():
        st.info(f"No instance of this bag has a score in {escape(name)}.")
        return "print(result)"
    place = "On the bag itself" if are_things(bags) else "At their coordinates"
    if can_be_painted(bags) and controls.switch(place, "map"):
        code = "result.instance_scores"
        return show_painted(bags, position, scores, code, score_name=name, height=_HEIGHT)
    call = partial(plots.instance_scores_figure, bags, result, position)
    return show_call(call, "instances", _HEIGHT, result=result)


def _neighbours(setup: Setup, result: Evaluation, position: int) -> str:
    """Show the bag's nearest training bags, and return the code that finds them."""
    bags, distance = setup.bags, setup.distance_for(result.method).sized_for(setup.bags, 1)
    measure, metric = distance.name, distance.metric
    share_of_matrix = 1 if distance.approximate else 2 / len(bags)
    nearest, distances = compute(
        partial(mistakes.nearest_bags, bags, result, position, measure, metric=metric),
        label="Finding the nearest bags",
        estimate=lambda: estimate_pairwise(bags, distance).times(share_of_matrix),
    )
    which = "bags" if result.is_given else "training bags"
    st.caption(f"Its nearest {which}, by {escape(distance.title)}")
    if not len(result.classes):
        labels = result.target[nearest].label_texts()
    else:
        names = abridged(bags.classes, 18)
        labels = [names[at] for at in bags.classes.searchsorted(result.labels[nearest])]
    table = {
        "Bag": abridged(bags.ids[nearest], 18),
        "Label": labels,
        "Dissimilarity": [f"{each:.4g}" for each in distances],
    }
    st.dataframe(pd.DataFrame(table), hide_index=True, key="nearest")
    arguments = f"bags, result, {position}, {measure!r}, metric={metric!r}"
    return f"nearest, dissimilarities = milviz.evaluation.mistakes.nearest_bags({arguments})"
