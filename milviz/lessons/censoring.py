"""Counting censored times as events, or leaving them out, makes survival look too short."""

import math

import numpy as np
import plotly.graph_objects as go
from scipy import stats

from milviz.arrays import Bools, Floats
from milviz.datasets.survival import make_survival
from milviz.lessons.parts import FIGURE_HEIGHT, Choice, Lesson, Outcome, Question
from milviz.plots.theme import BLUE, GREY, LEGEND_ABOVE, RED, new_figure
from milviz.runtime.parallel import Progress

_HANDLINGS = {"counted": "As deaths", "dropped": "Left out", "censored": "At least"}
_WORDS = {
    "counted": "Counting them as deaths",
    "dropped": "Leaving them out",
    "censored": "Reading them as “at least so long” (Kaplan–Meier)",
}
_FOLLOW_UPS = {each: str(each) for each in (24, 60, 120, 240, 480, 960)}
_PATIENTS, _DRAWN, _MONTHS_DRAWN = 600, 15, 120
# Another seed moves a median by about this share.
_CLOSE = 0.1


def run(
    handling: str = "counted", follow_up: int = 120, seed: int = 0, progress: Progress | None = None
) -> Outcome:
    (times, died), (true_times, _) = _cohort(follow_up, seed), _cohort(math.inf, seed)
    readings = {
        "counted": times,
        "dropped": times[died],
        "censored": stats.CensoredData.right_censored(times, ~died),
    }
    estimate, truth = _curve(readings[handling]), _curve(true_times)
    median, true_median, censored = _median(estimate), _median(truth), float(np.mean(~died))
    return Outcome(
        (_patients(times, died, true_times), _curves_figure(estimate, truth)),
        f"**{censored:.0%}** of the times are censored. {_WORDS[handling]} "
        f"{_verdict(median, true_median)}. The true median is **{true_median:.1f}** months.",
        {"censored": censored, "median": median, "true_median": true_median},
        "data",
        {"data": "survival", "n_bags": _PATIENTS, "follow_up": follow_up, "data_seed": seed},
    )


def _cohort(follow_up: float, seed: int) -> tuple[Floats, Bools]:
    bags = make_survival(_PATIENTS, random_state=seed, follow_up=follow_up)
    return np.asarray(bags.labels), np.asarray(bags.events)


def _curve(times: Floats | stats.CensoredData) -> dict[str, Floats]:
    alive = stats.ecdf(times).sf
    return {"x": np.r_[0, alive.quantiles], "y": np.r_[1, alive.probabilities]}


def _median(curve: dict[str, Floats]) -> float:
    """NaN if the curve never falls to a half."""
    return float(next(iter(curve["x"][curve["y"] <= 0.5]), math.nan))


def _verdict(median: float, truth: float) -> str:
    if math.isnan(median):
        return "gives **no median**, as the study ends before the curve falls to a half"
    error = median / truth - 1
    miss = f"{abs(error):.0%} too {'short' if error < 0 else 'long'}"
    verdict = miss if abs(error) > _CLOSE else "close"
    return f"gives a median of **{median:.1f}** months, which is **{verdict}**"


def _patients(times: Floats, died: Bools, true_times: Floats | None = None) -> go.Figure:
    """The first few patients, each as a line from the day on which they joined."""
    rows = np.argsort(times[:_DRAWN])

    def lines(starts: Floats, ends: Floats, name: str, **line: object) -> go.Scatter:
        x = np.column_stack([starts[rows], ends[rows], np.full(_DRAWN, np.nan)]).ravel()
        return go.Scatter(x=x, y=np.arange(_DRAWN).repeat(3), name=name, mode="lines", line=line)

    traces = [lines(0 * times, times, "Followed", color=GREY).update(showlegend=False)]
    if true_times is not None:
        traces.append(lines(times, true_times, "Lived on, unseen", color=BLUE, dash="dot"))
    for name, chosen, colour, symbol in (
        ("Died", died[rows], RED, "x"),
        ("Censored", ~died[rows], BLUE, "circle"),
    ):
        look = {"mode": "markers", "marker": {"color": colour, "symbol": symbol, "size": 11}}
        traces.append(go.Scatter(x=times[rows][chosen], y=chosen.nonzero()[0], name=name, **look))
    figure = _over_months(traces, f"{_DRAWN} of the {_PATIENTS} patients")
    return figure.update_yaxes(showticklabels=False, showgrid=False)


def _curves_figure(estimate: dict[str, Floats], truth: dict[str, Floats]) -> go.Figure:
    traces = [
        go.Scatter(**curve, name=name, mode="lines", line={"shape": "hv", **line})
        for name, curve, line in (
            ("The truth", truth, {"color": GREY, "width": 5}),
            ("The estimate", estimate, {"color": RED, "width": 2.5}),
        )
    ]
    figure = _over_months(traces, "Still alive").update_yaxes(range=[0, 1.02], tickformat=".0%")
    return figure.add_hline(0.5, line={"color": GREY, "dash": "dash"}, annotation_text="Median")


def _over_months(traces: list[go.Scatter], y: str) -> go.Figure:
    look = {"legend": LEGEND_ABOVE, "xaxis_range": [0, _MONTHS_DRAWN]}
    return new_figure(traces, x="Months", y=y, height=FIGURE_HEIGHT, **look)


LESSON = Lesson(
    "A patient who was alive when last seen has a **censored** time. It says how long we looked, "
    "and not how long they lived. These patients are made up, so the truth can be drawn beside "
    "each way of reading such times.",
    (
        Choice("handling", "Censored times", _HANDLINGS),
        Choice("follow_up", "Longest follow-up, in months", _FOLLOW_UPS, sliding=True),
    ),
    run,
    Question(
        "Each line follows a patient until they died, or until they were last seen alive, which "
        "is a **censored** time. To be safe, we leave out all censored patients and use only the "
        "known deaths. What does that do to the median survival?",
        lambda: _patients(*_cohort(120, 0)),
        ("It stays about right", "It comes out too short", "It comes out too long"),
        1,
        "Those who live long are the likeliest to outlast the study, so the known deaths are "
        "mostly the early ones.",
        {"handling": "dropped"},
    ),
)
