"""A classifier that has learned the hospital passes random folds, and fails at a new hospital."""

import plotly.graph_objects as go

from milviz.bags.scaling import standardize
from milviz.datasets.synthetic import make_sites
from milviz.dissimilarity import pairwise
from milviz.dissimilarity.geometry import classical_mds
from milviz.evaluation.classification import evaluate
from milviz.evaluation.result import Evaluation
from milviz.inspection.associations import associations, percent
from milviz.lessons.bars import auc_bars, beats_chance
from milviz.lessons.parts import FIGURE_HEIGHT, Choice, Lesson, Outcome, Question
from milviz.plots.dissimilarity.bag_map import bag_map_figure
from milviz.runtime.parallel import Progress, part_of

_METHOD = "lda_mean"
_REPEATS, _FOLDS = 1, 5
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
        (*maps, auc_bars({"Random<br>folds": mixed, "Each site<br>held out": apart})),
        f"Site explains {percent(shares['site'])} of the differences between slides, and the label "
        f"{percent(shares['label'])}. AUC is **{mixed.auc:.2f}** on random folds and "
        f"**{apart.auc:.2f}** at a new site: {_verdict(mixed, apart, trace)}.",
        {"random_folds": mixed.auc, "new_site": apart.auc, **shares},
        "classify",
        {"data": "sites", "imbalance": imbalance, "trace": trace, "data_seed": seed}
        | {"methods": _METHOD, "repeats": _REPEATS, "folds": _FOLDS, "within": ""},
    )


def _verdict(mixed: Evaluation, apart: Evaluation, trace: float) -> str:
    is_flattered = mixed.auc - apart.auc > _NOTABLE_GAP
    if beats_chance(apart):
        return "part of it was the site" if is_flattered else "what it learned carries over"
    learned = "it learned the site" if beats_chance(mixed) and is_flattered else "it learned little"
    return f"{learned}, and at a new site it misses the disease's trace" if trace else learned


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
