"""O1 to O5, a step at a time, on two bags whose points can be moved."""

import plotly.graph_objects as go

from milviz.bags import Bags
from milviz.datasets.drawn import bags_from_text
from milviz.dissimilarity import MEASURES, Reduction, explain
from milviz.dissimilarity.reduction import ReductionExplanation
from milviz.lessons.parts import FIGURE_HEIGHT, Choice, Lesson, Outcome, Points, Question
from milviz.plots.dissimilarity.bag_pair import bag_pair_figure
from milviz.plots.dissimilarity.working import working_figure
from milviz.plots.theme import BLUE, ORANGE
from milviz.runtime.parallel import Progress
from milviz.runtime.wording import short

BOARD = 6
"""Points stay from 0 to this on both axes."""

_WORDS = {"min": "smallest", "max": "largest", "mean": "mean", "sum": "sum"}


def run(
    step: int = 0,
    reduction: str = "hausdorff",
    points: str = "1,1 1,4 2,2;3,3 4,1 5,2 5,5",
    progress: Progress | None = None,
) -> Outcome:
    bags = bags_from_text(points)
    why = explain(bags[0], bags[1], reduction)
    assert isinstance(why, ReductionExplanation)
    working = working_figure(why, steps=step, numbered=True, height=FIGURE_HEIGHT)
    return Outcome(
        (_board(bags, why, step), working),
        _narration(why, MEASURES[reduction].title)[step],
        {"after_o3": why.after_o3, "after_o4": why.after_o4, "value": why.value},
        "dissimilarity",
        {"data": "drawn", "points": points, "measure": reduction, "standardize": 0},
    )


def _narration(why: ReductionExplanation, title: str) -> list[str]:
    o1, o2, o3, o4, o5 = (_WORDS[operator] for operator in why.reduction.operators)
    return [
        f"There are **{why.distances.size}** squared distances, and a classifier needs one number.",
        f"O1 takes the {o1} of each column: one number for each instance of B.",
        f"O2 takes the {o2} of each row: one number for each instance of A.",
        f"O3 takes the {o3} of B's numbers: **{short(why.after_o3, 4)}**, how far B is from A.",
        f"O4 takes the {o4} of A's numbers: **{short(why.after_o4, 4)}**, how far A is from B.",
        f"O5 takes the {o5} of the two. {title} is **{short(why.value, 5)}**.",
    ]


def _board(bags: Bags, why: ReductionExplanation, step: int) -> go.Figure:
    figure = bag_pair_figure(
        why, feature_names=bags.feature_names, steps=step, height=FIGURE_HEIGHT
    )
    figure.update_traces(visible=False, selector={"mode": "markers"})
    # Plotly lets the user drag annotations, but not markers. One for each instance, in order.
    for name, bag, colour, ink in zip("AB", bags, (BLUE, ORANGE), ("white", "black"), strict=True):
        for number, (x, y) in enumerate(bag, start=1):
            look = {"bgcolor": colour, "font": {"color": ink, "size": 14}, "borderpad": 4}
            centred = {"showarrow": False, "xanchor": "center", "yanchor": "middle"}
            figure.add_annotation(x=x, y=y, text=f"<b>{name}{number}</b>", **centred, **look)
    axis = {"range": [-0.4, BOARD + 0.4], "dtick": 1, "fixedrange": True, "showgrid": True}
    figure.update_xaxes(axis, constrain="domain").update_yaxes(axis, constrain="domain")
    return figure.update_layout(showlegend=False, margin_r=10)


_REDUCTIONS = {
    name: named.title for name, named in MEASURES.items() if isinstance(named.measure, Reduction)
}

LESSON = Lesson(
    "Two bags give a matrix of squared distances, with a row for each instance of A and a column "
    "for each of B. Five operators boil it down. Step through them to see what a measure notices.",
    (
        Choice("step", "Step", {0: "Matrix", **{k: f"O{k}" for k in range(1, 6)}}),
        Choice("reduction", "Measure", _REDUCTIONS),
        Points("points", "**Drag the points** to change the bags."),
    ),
    run,
    Question(
        "The **Hausdorff** distance links every instance to its nearest in the other bag, and "
        "takes the longest link. Which link is that here?",
        lambda: run(step=0).figures[0],
        ("A3 to B1", "A1 to B4", "A2 to B4"),
        2,
        "B4 is far from all of A, and A2 is its nearest there. A1 is further, but they are not "
        "linked.",
        {"step": 5},
    ),
)
