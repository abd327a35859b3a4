"""Move one method's threshold, and see the confusion matrix follow."""

import math

import numpy as np
import streamlit as st
from sklearn.metrics import confusion_matrix

from milviz.arrays import Floats
from milviz.evaluation.mistakes import confusion_cells
from milviz.evaluation.result import Evaluation
from milviz.plots.classification.threshold import confusion_figure, scores_figure
from milviz.ui import address, controls
from milviz.ui.classify.method_picker import choose_one
from milviz.ui.classify.running import cross_validate, offer_results, warn_of_failures
from milviz.ui.classify.setup import Setup
from milviz.ui.figures import show_figure

_HEIGHT = 350
_MOST_STOPS = 200


def threshold_view(setup: Setup, methods: list[str]) -> None:
    choosing, sliding = st.columns([2, 3])
    with choosing:
        method = choose_one(methods, methods[0])
    results = cross_validate(setup, [method])
    result = results[method]
    scores, positive = result.mean_scores[result.tested], result.is_positive[result.tested]
    with sliding:
        threshold = _slider(result, scores)
    left, right = st.columns([4, 3])
    with left:
        show_figure(scores_figure(result, threshold=threshold, height=_HEIGHT), key="scores")
    with right:
        show_confusion(result, threshold, height=_HEIGHT)
    counts = confusion_matrix(positive, scores > threshold, labels=[True, False])
    (found, missed), (false, rejected) = counts.tolist()
    sentence = (
        f"This finds {found / (found + missed):.0%} of the positive bags and rejects "
        f"{rejected / (rejected + false):.0%} of the others"
    )
    if called := found + false:
        st.markdown(f"{sentence}, and {found / called:.0%} of those called positive are right.")
    else:
        st.markdown(f"{sentence}. No bag is called positive.")
    warn_of_failures(results)
    st.caption(
        f"Each bag counts once, by its {'mean ' * (not result.is_given)}{result.origin} score. The "
        f"usual threshold is {result.target.threshold:g}; one picked here is tuned on test bags. "
        "Click a cell to open its bags."
    )
    offer_results(
        setup,
        results,
        f"scores = milviz.plots.scores_figure(result, threshold={threshold})",
        f"figure = milviz.plots.confusion_figure(result, threshold={threshold})",
    )


def show_confusion(result: Evaluation, threshold: float | None = None, *, height: int) -> None:
    """The confusion matrix. A click on a cell that has bags leads to them."""

    def open_bags(called: float, true: float) -> None:
        cell = round(true), round(called)
        if (confusion_cells(result, threshold)[result.tested] == cell).all(axis=1).any():
            address.request(
                view="bag", method=result.method, cell="{}-{}".format(*cell), opened=None
            )

    figure = confusion_figure(result, threshold=threshold, height=height)
    show_figure(figure, key="confusion", on_click=open_bags)


def chosen_threshold(result: Evaluation) -> float:
    """Where the user has left this method's threshold. It can be any number, as a link may say."""

    def parse(text: str) -> float:
        if not math.isfinite(value := float(text)):
            raise ValueError(text)
        return value

    if result.positive is None:
        return result.target.threshold
    return address.read("threshold", result.target.threshold, parse)


def _slider(result: Evaluation, scores: Floats) -> float:
    usual = result.target.threshold
    stops = {at: f"{at:g}" for at in sorted({*_stops(scores), usual, chosen_threshold(result)})}
    return controls.choice("Threshold", "threshold", stops, usual, widget=st.select_slider)


def _stops(scores: Floats) -> set[float]:
    """Both ends and the gaps between scores, so that outliers do not use up the slider."""
    levels = np.unique(scores)
    margin = 0.01 * (np.abs(levels).max() or 1)
    gaps = np.r_[levels[0] - margin, (levels[:-1] + levels[1:]) / 2, levels[-1] + margin]
    kept = gaps[np.linspace(0, len(gaps) - 1, _MOST_STOPS).round().astype(int)]
    return {float(f"{gap:.4g}") for gap in kept}
