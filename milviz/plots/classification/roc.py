"""ROC and precision-recall curves of out-of-fold scores: one for each method, or for each class."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import cycle
from typing import Any

import numpy as np
import plotly.graph_objects as go

from milviz.bags.targets import Classes
from milviz.errors import DataError
from milviz.evaluation.result import Evaluation
from milviz.evaluation.uncertainty import chance_curves
from milviz.metrics import Curve, mean_curve, precision_by_luck, precision_curve, roc_curve
from milviz.plots.classification.sides import class_looks, heading
from milviz.plots.theme import GREY, PALETTE, new_figure, short_name, translucent

Results = Evaluation | Iterable[Evaluation] | Mapping[str, Evaluation]
Trace = dict[str, Any]

_AXIS = {"range": [-0.01, 1.01], "dtick": 0.2}
_MOST_POINTS, _POINTS_OF_A_THIN_LINE = 2000, 40
_MOST_NAMED_CLASSES = 20
_MOST_LISTED_INSIDE = 5
_LONGEST_TITLE = 44


def roc_figure(results: Results, *, height: int = 440, intervals: bool = True) -> go.Figure:
    """ROC curves over a grey band of what luck does, with each AUC and its 95% interval.

    A curve is the mean of the folds' own curves, so the area under it is the AUC. Of results for
    all classes, a single one gets a curve for each class, and several their mean over the classes.

    Parameters
    ----------
    results : Evaluation, or several
        From ``evaluate`` or ``compare``.
    height : int
        In pixels.
    intervals : bool
        Whether the legend has the intervals.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> import milviz
    >>> bags = milviz.datasets.make_concept(random_state=0)
    >>> figure = roc_figure(milviz.evaluate(bags, "lda_mean", repeats=1))
    """
    return _figure(_listed(results), _Roc(intervals), height)


def precision_recall_figure(results: Results, *, height: int = 440) -> go.Figure:
    """Precision against recall, made as ``roc_figure`` is, with each average precision.

    Parameters
    ----------
    results : Evaluation, or several
        From ``evaluate`` or ``compare``.
    height : int
        In pixels.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> import milviz
    >>> bags = milviz.datasets.make_concept(random_state=0)
    >>> figure = precision_recall_figure(milviz.evaluate(bags, "lda_mean", repeats=1))
    """
    return _figure(_listed(results), _Precision(), height)


@dataclass(frozen=True)
class _Roc:
    intervals: bool
    axes = "False positive rate", "True positive rate"
    curve = staticmethod(roc_curve)

    def heading(self, result: Evaluation) -> str:
        return result.target.heading

    def summary(self, result: Evaluation, *, brief: bool = False) -> str:
        if brief or not self.intervals:
            return f"<b>{result.target.text(result.score)}</b>"
        return "<b>{}</b> {}".format(*result.score_text.split(" ", 1))

    def luck(self, result: Evaluation) -> Trace:
        rates, low, high = chance_curves(result)
        band = {"x": np.r_[rates, rates[::-1]], "y": np.r_[high, low[::-1]]}
        look = {"mode": "none", "fill": "toself", "fillcolor": translucent(GREY, 0.18)}
        return {**band, **look, "name": f"{result.chance_text} Luck alone"}


class _Precision:
    axes = "Recall", "Precision"
    curve = staticmethod(precision_curve)

    def heading(self, result: Evaluation) -> str:
        return "Average precision × 100"

    def summary(self, result: Evaluation, *, brief: bool = False) -> str:
        return f"<b>{100 * result.average_precision:.1f}</b>"

    def luck(self, result: Evaluation) -> Trace:
        by_class = _classes(result).in_contests(
            lambda _, own: precision_by_luck(own), *result.outcomes
        )
        share = np.mean([np.average(each, weights=weights) for each, weights in by_class])
        line = {"mode": "lines", "line": {"color": translucent(GREY, 0.35), "width": 6}}
        name = f"{100 * share:.1f} A guess, on average"
        return {"x": [0, 1], "y": [share, share], **line, "name": name}


_Kind = _Roc | _Precision


def _listed(results: Results) -> list[Evaluation]:
    if isinstance(results, Evaluation):
        return [results]
    return list(results.values() if isinstance(results, Mapping) else results)


def _figure(results: list[Evaluation], kind: _Kind, height: int) -> go.Figure:
    first = results[0]
    by_class = bool(first.target.score_shape) and len(results) == 1
    lines = _class_lines(first, kind) if by_class else _method_lines(results, kind)
    # Given scores have a band of their own. The widest holds for every curve.
    unsure = max({each.is_given: each for each in results}.values(), key=lambda e: e.chance_band[1])
    luck = kind.luck(unsure) | {"hoverinfo": "skip", "legendrank": 2000}
    if by_class:
        # The range of the mean over all classes is narrower than that of any one of them.
        luck["name"] = "Luck, for the rarest class" if isinstance(kind, _Roc) else luck["name"]
    legend_title = kind.heading(first.against_rest(first.classes[0]) if by_class else first)
    legend: dict[str, object] = {
        "title": {"text": legend_title, "font": {"size": 12}},
        "font": {"size": 12},
        "traceorder": "normal",
        "bgcolor": "rgba(0,0,0,0)",
    }
    if len(results) == 1 and len(lines) <= _MOST_LISTED_INSIDE:
        # In the corner that good curves leave free, so that a narrow figure has room for them.
        side = "right" if isinstance(kind, _Roc) else "left"
        legend |= {"x": float(side == "right"), "xanchor": side, "y": 0.02, "yanchor": "bottom"}
    x_title, y_title = kind.axes
    return new_figure(
        [{"type": "scatter", **trace} for trace in (luck, *lines)],
        x=x_title,
        y=y_title,
        height=height,
        title=heading(first, of_method=by_class),
        xaxis=_AXIS,
        yaxis=_AXIS,
        showlegend=True,
        legend=legend,
    )


def _method_lines(results: list[Evaluation], kind: _Kind) -> list[Trace]:
    styles = cycle([(colour, dash) for dash in ("solid", "dashdot") for colour in PALETTE])
    baseline_styles = cycle([(GREY, dash) for dash in ("dash", "dot", "longdashdot")])
    lines = []
    for result in results:
        baseline = result.family == "baseline"
        colour, dash = next(baseline_styles if baseline else styles)
        title = short_name(result.title, _LONGEST_TITLE)
        line = {"color": colour, "dash": dash, "width": 1.5 if baseline else 2.5}
        curve = _curve(result, kind, title)
        lines.append({**curve, "line": line, "name": f"{kind.summary(result)} {title}"})
    return lines


def _class_lines(result: Evaluation, kind: _Kind) -> list[Trace]:
    if len(result.classes) > _MOST_NAMED_CLASSES:
        # One trace for all of them, with gaps between, is drawn as quickly as one class.
        thinned = (_thinned(each, _POINTS_OF_A_THIN_LINE) for each in _by_class(result, kind))
        x, y = np.hstack([np.c_[np.array(each), [np.nan] * 2] for each in thinned])
        thin = {"mode": "lines", "line": {"color": translucent(PALETTE[4], 0.4), "width": 1}}
        each = {"x": x, "y": y, **thin, "name": "Each class", "hoverinfo": "skip"}
        name = f"{kind.summary(result, brief=True)} Their mean"
        mean = {**_curve(result, kind, "Mean"), "name": name, "line": {"color": PALETTE[0]}}
        return [each, mean]
    lines = []
    for at, (name, colour) in enumerate(class_looks(result)):
        one = result.against_rest(result.classes[at])
        line = {"color": colour, "dash": ("solid", "dash", "dot")[at // len(PALETTE)], "width": 2.5}
        name_in_legend = f"{kind.summary(one, brief=True)} {name}"
        lines.append({**_curve(one, kind, name), "line": line, "name": name_in_legend})
    return lines


def _curve(result: Evaluation, kind: _Kind, title: str) -> Trace:
    x, y = _thinned(mean_curve(_by_class(result, kind)), _MOST_POINTS)
    hover = f"{title}<br>%{{x:.2f}}, %{{y:.2f}}<extra></extra>"
    return {"x": x, "y": y, "mode": "lines", "hovertemplate": hover}


def _by_class(result: Evaluation, kind: _Kind) -> list[Curve]:
    return [
        mean_curve(*each) for each in _classes(result).in_contests(kind.curve, *result.outcomes)
    ]


def _classes(result: Evaluation) -> Classes:
    if not isinstance(target := result.tested_target, Classes):
        raise DataError("These curves need classes. For a numeric label there is observed_figure.")
    return target


def _thinned(curve: Curve, most: int) -> Curve:
    kept = np.unique(np.linspace(0, len(curve[0]) - 1, most).round().astype(int))
    return curve[0][kept], curve[1][kept]
