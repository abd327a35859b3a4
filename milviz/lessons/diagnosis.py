"""Comparing slides within their sites tells a marker of the disease from one of the hospital."""

import numpy as np
import plotly.graph_objects as go

from milviz.bags import Bags
from milviz.datasets.synthetic import make_sites
from milviz.evaluation.classification import evaluate
from milviz.evaluation.result import Evaluation
from milviz.lessons.bars import auc_bars, beats_chance
from milviz.lessons.parts import FIGURE_HEIGHT, Choice, Lesson, Outcome, Question
from milviz.plots.theme import LEGEND_ABOVE, class_styles, new_figure
from milviz.runtime.parallel import Progress

_MARKERS = {"red": "Red", "texture": "Texture"}
_IMBALANCES = {each: f"{each:.0%}" for each in (0.5, 0.6, 0.7, 0.8, 0.9, 1.0)}
_BAGS_A_SITE, _TRACE = 150, 0.3


def run(
    marker: str = "red", imbalance: float = 0.9, seed: int = 0, progress: Progress | None = None
) -> Outcome:
    bags = _slides(marker, imbalance, seed)
    together = evaluate(bags, "lda_mean", repeats=1, folds=5)
    facts, within = {"together": together.auc}, None
    if imbalance < 1:
        within = evaluate(bags, "lda_mean", repeats=1, folds=5, within="site")
        facts["within"] = within.auc
    bars = auc_bars({"All slides<br>together": together, "Within<br>each site": within})
    return Outcome(
        (_strips(bags, marker, by_site=True), bars),
        f"{_MARKERS[marker]} has AUC **{together.auc:.2f}** over all slides"
        f"{_ending(together, within)}.",
        facts,
        "data",
        {"data": "sites", "bags_per_site": _BAGS_A_SITE, "imbalance": imbalance, "trace": _TRACE}
        | {"data_seed": seed},
    )


def _ending(together: Evaluation, within: Evaluation | None) -> str:
    if within is None:
        return ". No site has both diagnoses, so **no method can tell** the disease from the site"
    if beats_chance(within):
        verdict = "it marks **the disease**, since it also works among one site's slides"
    elif beats_chance(together):
        verdict = "there it does not beat chance, so **the site** passed for the diagnosis"
    else:
        verdict = "it shows **no sign** of the disease either way"
    return f" and **{within.auc:.2f}** within sites: {verdict}"


def _slides(marker: str, imbalance: float, seed: int) -> Bags:
    """The slides, with that one feature alone."""
    bags = make_sites(_BAGS_A_SITE, imbalance=imbalance, trace=_TRACE, random_state=seed)
    values = bags.instances[:, np.asarray(bags.feature_names) == marker]
    return Bags.from_instances(values, bags.sizes, labels=bags.labels, metadata=bags.metadata)


def _strips(bags: Bags, marker: str, *, by_site: bool) -> go.Figure:
    """A point for each slide: all together, and then again under its own site."""
    means = bags.statistic("mean")[:, 0]
    places = [np.full(len(bags), "All"), np.char.add("Site ", bags.metadata["site"])][: 1 + by_site]
    traces = [
        go.Box(
            x=np.concatenate([each[style.members] for each in places]).tolist(),
            y=np.tile(means[style.members], len(places)),
            name=style.name,
            marker={"color": style.colour, "symbol": style.marker, "size": 4, "opacity": 0.6},
            **{"boxpoints": "all", "pointpos": 0, "jitter": 0.8, "hoverinfo": "skip"},
        )
        for style in class_styles(bags)
    ]
    y = f"A slide's mean {marker}"
    figure = new_figure(traces, y=y, height=FIGURE_HEIGHT, boxmode="group", legend=LEGEND_ABOVE)
    return figure.update_xaxes(categoryorder="category ascending")


LESSON = Lesson(
    "Two measurements might mark the disease. Working **within** sites compares a slide only with "
    "those of its own hospital, which share its stain. What still tells the diagnoses apart there "
    "cannot be the hospital.",
    (
        Choice("marker", "Measurement", _MARKERS),
        Choice(
            "imbalance", "Disease at sites A and B, controls at C and D", _IMBALANCES, sliding=True
        ),
    ),
    run,
    Question(
        "Each point is a slide from one of four hospitals, which stain differently. Two of them "
        "sent most of the ill patients, and slides with the disease are much redder. Now compare "
        "each slide only with those of **its own hospital**. How much of the gap is left?",
        lambda: _strips(_slides("red", 0.9, 0), "red", by_site=False),
        ("Nearly all of it", "About half", "Next to nothing"),
        2,
        "Sites A and B stain all their slides red, ill or not. Now try Texture.",
    ),
)
