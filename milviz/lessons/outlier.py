"""Hausdorff follows one stray instance, and the mean of minima hardly notices it."""

from collections.abc import Sequence

from milviz.datasets.generators import Knob
from milviz.datasets.synthetic import make_outliers
from milviz.dissimilarity import explain
from milviz.dissimilarity.reduction import ReductionExplanation
from milviz.lessons.parts import FIGURE_HEIGHT, Lesson, Outcome, Question
from milviz.plots.dissimilarity.bag_pair import bag_pair_figure
from milviz.plots.sweep import sweep_figure
from milviz.runtime.parallel import Progress

_DISTANCES = [float(each) for each in range(16)]
# The first bag has a stray, and the last of its class has none.
_PAIR = 0, 19


def run(distance: float = 8.0, seed: int = 0, progress: Progress | None = None) -> Outcome:
    distances = sorted({*_DISTANCES, distance})
    sets = [make_outliers(distance=each, random_state=seed) for each in distances]
    hausdorff, mean_min = (
        [explain(bags[_PAIR[0]], bags[_PAIR[1]], measure, metric="euclidean") for bags in sets]
        for measure in ("hausdorff", "mean_min")
    )
    now = distances.index(distance)
    jump, nudge = (each[now].value - each[0].value for each in (hausdorff, mean_min))
    curves = {
        "Hausdorff": [why.value for why in hausdorff],
        "Mean of minima": [why.value for why in mean_min],
    }
    longest = hausdorff[now]
    assert isinstance(longest, ReductionExplanation)
    is_seen = bool(longest.weights[0].any())
    titles = {"x": "How far the instance is moved", "y": "Dissimilarity (Euclidean)"}
    return Outcome(
        (
            bag_pair_figure(longest, feature_names=["x", "y"], height=FIGURE_HEIGHT),
            sweep_figure(distances, curves, current=distance, height=FIGURE_HEIGHT, **titles),
        ),
        _conclusion(distance, is_seen, *((each[0], each[now]) for each in curves.values())),
        {"hausdorff_change": jump, "mean_min_change": nudge},
        "dissimilarity",
        {"data": "outliers", "distance": distance, "data_seed": seed, "view": "compare"}
        | {"measure": "mean_min", "measure2": "hausdorff", "metric": "euclidean", "standardize": 0}
        | {"first": _PAIR[0], "second": _PAIR[1]},
    )


def _conclusion(
    distance: float, is_seen: bool, hausdorff: Sequence[float], mean_min: Sequence[float]
) -> str:
    """Each measure comes as its value at the start and its value now.

    ``is_seen`` says whether the longest link ends at the moved instance.
    """
    if distance == 0:
        return (
            f"With nothing moved, Hausdorff is **{hausdorff[1]:.2f}** and the mean of minima "
            f"**{mean_min[1]:.2f}**."
        )
    changes = []
    for name, values in (("Hausdorff", hausdorff), ("the mean of minima", mean_min)):
        start, now = (f"{value:.2f}" for value in values)
        way = "stays at" if start == now else f"goes from {start} to"
        changes.append(f"{name} {way} **{now}**")
    why = "Hausdorff misses the move: another link is longer"
    if is_seen:
        why = "The moved instance's link is now the longest"
    return f"With one instance of 40 moved by {distance:g}, {changes[0]}, and {changes[1]}. {why}."


LESSON = Lesson(
    "These two bags start in the same cloud. Pull one instance of A away. Hausdorff takes the "
    "longest of the nearest-neighbour links, drawn in red. The mean of minima averages all 40.",
    (Knob("distance", "Move one instance by", 0.0, 15.0, 1.0),),
    run,
    Question(
        "Two bags of 20 instances come from one cloud. Link each instance to its nearest in the "
        "other bag: **Hausdorff** takes the longest link, and the **mean of minima** the average. "
        "One instance will be pulled far away. Which grows more?",
        lambda: run(distance=0.0).figures[0],
        ("Hausdorff, many times more", "The mean of minima", "Both about equally"),
        0,
        "The stray's link becomes the longest, so Hausdorff follows it. In the mean it is one link "
        "of 40.",
    ),
)
