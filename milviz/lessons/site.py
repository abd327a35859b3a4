"""A classifier that has learned the hospital passes random folds, and fails at a new hospital."""

import numpy as np
import plotly.graph_objects as go

from milviz.bags.scaling import standardize
from milviz.datasets.synthetic import make_sites
from milviz.dissimilarity import pairwise
from milviz.dissimilarity.geometry import classical_mds
from milviz.evaluation.classification import evaluate
from milviz.evaluation.result import Evaluation
from milviz.inspection.associations import associations, percent
from milviz.lessons.parts import FIGURE_HEIGHT, Choice, Lesson, Outcome, Question
from milviz.plots.dissimilarity.bag_map import bag_map_figure
from milviz.plots.theme import GREEN, GREY, PINK, new_figure
from milviz.runtime.parallel import Progress, part_of

_METHOD = "lda_mean"
_REPEATS, _FOLDS = 1, 5
_CHANCE = 0.5
_IMBALANCES = (0.5, 0.6, 0.7, 0.8, 0.9)
_TRACES = {0.0: "None", 0.3: "Faint", 0.8: "Clear"}
# A smaller gap between the two ways of testing is within what another seed would change.
_NOTABLE_GAP = 0.1


def run(
    imbalance: float = 0.9, trace: float = 0.0, seed: int = 0, progress: Progress | None = None
) -> Outcome:
    bags = make_sites(imbalance=imbalance, trace=trace, random_state=seed)
    matrix = pairwise(standardize(bags), progress=part_of(progress, 0, 0.5))
    shares = {row.name: row.share for row in associations(matrix, bags)}
    mixed = evaluate(bags, _METHOD, repeats=_REPEATS, folds=_FOLDS)
    apart = evaluate(bags, _METHOD, hold_out="site", progress=part_of(progress, 0.5, 1))
    plane = classical_mds(matrix, squared=True)
    maps = [
        bag_map_figure(plane, bags, colour_by=column, height=FIGURE_HEIGHT)
        for column in ("site", None)
    ]
    return Outcome(
        (*maps, _bars(mixed, apart)),
        f"Site explains {percent(shares['site'])} of the differences between slides, and the label "
        f"{percent(shares['label'])}. AUC is **{mixed.auc:.2f}** on random folds and "
        f"**{apart.auc:.2f}** at a new site: {_verdict(mixed, apart)}.",
        {"random_folds": mixed.auc, "new_site": apart.auc, **shares},
        "classify",
        {"data": "sites", "imbalance": imbalance, "trace": trace, "data_seed": seed}
        | {"methods": _METHOD, "repeats": _REPEATS, "folds": _FOLDS, "within": ""},
    )


def _verdict(mixed: Evaluation, apart: Evaluation) -> str:
    beats_chance = [each.interval[0] > _CHANCE for each in (mixed, apart)]
    is_flattered = mixed.auc - apart.auc > _NOTABLE_GAP
    if beats_chance[1]:
        return "part of it was the site" if is_flattered else "what it learned carries over"
    return "it learned the site" if beats_chance[0] and is_flattered else "it learned little"


def _bars(mixed: Evaluation, apart: Evaluation) -> go.Figure:
    aucs = np.array([mixed.auc, apart.auc])
    low, high = np.transpose([mixed.interval, apart.interval])
    bars = go.Bar(
        x=["Random<br>folds", "Each site<br>held out"],
        y=aucs.tolist(),
        error_y={"array": high - aucs, "arrayminus": aucs - low, "color": GREY},
        marker_color=[PINK, GREEN],
        texttemplate="<b>%{y:.2f}</b>",
        **{"textposition": "inside", "insidetextanchor": "start", "textfont_size": 18},
        hoverinfo="skip",
    )
    title = "AUC, with its 95% interval"
    figure = new_figure([bars], y=title, height=FIGURE_HEIGHT, yaxis_range=[0, 1.02])
    figure.add_hline(_CHANCE, line={"color": GREY, "dash": "dash"})
    side = {"xref": "paper", "x": 1, "xanchor": "left", "textangle": 90, "showarrow": False}
    return figure.add_annotation(text="Chance", y=_CHANCE, **side).update_layout(margin_r=24)


def _by_label() -> go.Figure:
    bags = make_sites(random_state=0)
    plane = classical_mds(pairwise(standardize(bags)), squared=True)
    return bag_map_figure(plane, bags, height=FIGURE_HEIGHT)


LESSON = Lesson(
    "Where the hospital goes with the label, a classifier can learn its stain. **Holding out** "
    "each site in turn exposes that.",
    (
        Choice(
            "imbalance",
            "Disease at sites A and B, controls at C and D",
            {each: f"{each:.0%}" for each in _IMBALANCES},
            sliding=True,
        ),
        Choice("trace", "Trace of the disease itself", _TRACES),
    ),
    run,
    Question(
        "Each point is a slide from one of four hospitals, which stain differently. Two of them "
        "sent most of the ill patients. The disease itself leaves **no trace** in these slides. "
        "What AUC does a classifier get in ordinary cross-validation, where 0.5 is chance?",
        _by_label,
        ("About 0.5", "About 0.9", "A perfect 1"),
        1,
        "Even with no trace of the disease, the stain gives away the hospital. Where that predicts "
        "the label, random folds reward it.",
    ),
)
