"""Data on which the nearest bags mislead, while the pattern of all dissimilarities does not."""

import numpy as np
import plotly.graph_objects as go

from milviz.arrays import Floats
from milviz.bags import Bags
from milviz.bags.scaling import standardize
from milviz.datasets.synthetic import make_spread
from milviz.dissimilarity import pairwise
from milviz.evaluation.classification import compare
from milviz.evaluation.result import Evaluation
from milviz.lessons.bars import auc_bars, beats_chance
from milviz.lessons.parts import FIGURE_HEIGHT, Choice, Lesson, Outcome, Question
from milviz.plots.data.instances import instances_figure
from milviz.plots.dissimilarity.heatmap import heatmap_figure
from milviz.plots.theme import LEGEND_ABOVE, class_styles, new_figure
from milviz.runtime.parallel import Progress

_METHODS = ("mean_min+knnd", "mean_min+knn")
_REPEATS, _FOLDS = 1, 5
_NOTABLE_GAP = 0.1


def run(features: int = 30, seed: int = 0, progress: Progress | None = None) -> Outcome:
    bags = make_spread(n_features=features, random_state=seed)
    results = compare(bags, _METHODS, repeats=_REPEATS, folds=_FOLDS, progress=progress)
    voting, in_space = results.values()
    matrix = pairwise(standardize(bags))
    nearest = (matrix + np.diag(np.full(len(bags), np.inf))).argmin(axis=1)
    labels = np.asarray(bags.labels)
    misled = float((labels[nearest[labels == 1]] == 0).mean())
    return Outcome(
        (
            heatmap_figure(matrix, bags, title="Mean of minima", height=FIGURE_HEIGHT),
            _two_columns(matrix, bags),
            auc_bars({"Nearest<br>bags vote": voting, "Columns<br>as features": in_space}),
        ),
        f"For **{misled:.0%}** of the wide bags, the nearest bag is a tight one. k-NN gets AUC "
        f"**{voting.auc:.2f}** on the distances, and **{in_space.auc:.2f}** on them as features: "
        f"{_verdict(voting, in_space)}.",
        {"on_distances": voting.auc, "in_space": in_space.auc, "misled": misled},
        "classify",
        {"data": "spread", "n_features": features, "data_seed": seed, "methods": ";".join(_METHODS)}
        | {"repeats": _REPEATS, "folds": _FOLDS},
    )


def _verdict(voting: Evaluation, in_space: Evaluation) -> str:
    helps = in_space.auc - voting.auc > _NOTABLE_GAP
    gain = "the columns help" if helps else "the columns bring no clear gain"
    return gain if beats_chance(voting) else f"the vote misses the difference, and {gain}"


def _two_columns(matrix: Floats, bags: Bags) -> go.Figure:
    """Two axes of the dissimilarity space: to the first bag, a tight one, and to the last."""
    others = np.r_[False, np.ones(len(bags) - 2, dtype=bool), False]
    traces = [
        go.Scatter(
            x=matrix[style.members & others, 0],
            y=matrix[style.members & others, -1],
            name=f"{style.name}, {width}",
            mode="markers",
            marker={"color": style.colour, "symbol": style.marker, "size": 10},
        )
        for style, width in zip(class_styles(bags), ("tight", "wide"), strict=True)
    ]
    x, y = "Dissimilarity to one tight bag", "Dissimilarity to one wide bag"
    return new_figure(traces, x=x, y=y, height=FIGURE_HEIGHT, legend=LEGEND_ABOVE)


LESSON = Lesson(
    "Both classes have the same centre, but class 1 spreads wider. In **k-NN** the nearest bags "
    "vote. It can also read the matrix's **columns as features**, so that being far from "
    "everything can be a clue. Change the number of features, and see when that matters.",
    (Choice("features", "Features", {each: str(each) for each in (1, 2, 5, 10, 30)}),),
    run,
    Question(
        "Class 0 bags are tight and class 1 bags a little wider, around the same centre, in 30 "
        "features. Take a wide bag. Which is usually its nearest bag, by the mean of minima?",
        lambda: instances_figure(make_spread(random_state=0), height=FIGURE_HEIGHT),
        ("Another wide bag", "A tight bag", "Either, equally often"),
        1,
        "With many features, two wide bags stray in different directions. Each is nearer to the "
        "middle, where the tight bags are.",
    ),
)
