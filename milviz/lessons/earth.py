"""The earth mover's distance accounts for every instance; an assignment ignores the spare ones."""

import numpy as np

from milviz.bags import Bags
from milviz.datasets.drawn import bags_to_text
from milviz.datasets.generators import Knob
from milviz.dissimilarity import MEASURES, explain
from milviz.lessons.parts import FIGURE_HEIGHT, Lesson, Outcome, Question
from milviz.plots.dissimilarity.bag_pair import bag_pair_figure
from milviz.runtime.parallel import Progress
from milviz.runtime.wording import counted, short

_A = np.array([[1, 1], [0.5, 3], [1, 5]])
_B = np.array([[2, 0.5], [1.5, 4], [2, 5.5], [5.5, 3], [5, 4.5], [5, 2], [6, 4], [6, 1], [4, 2.5]])


def run(extra: int = 3, progress: Progress | None = None) -> Outcome:
    bags = Bags([_A, _B[: len(_A) + extra]])
    figures, facts = [], {}
    for measure in ("emd", "assignment"):
        why = explain(bags[0], bags[1], measure)
        figure = bag_pair_figure(why, feature_names=["x", "y"], height=FIGURE_HEIGHT)
        title = f"{MEASURES[measure].title}: {short(why.value)}"
        figure.update_layout(title_text=title, margin_t=36)
        figure.update_xaxes(range=[0, 6.5], constrain="domain")
        figure.update_yaxes(range=[0, 6], constrain="domain")
        figures.append(figure)
        facts[measure] = why.value
    emd, assignment = short(facts["emd"]), short(facts["assignment"])
    without = explain(_A, _B[: len(_A)], "emd").value
    conclusion = (
        f"Earth must also reach B's {counted(extra, 'extra instance')}, so it costs **{emd}**, "
        f"against {short(without)} at equal sizes. The assignment stays at **{assignment}**."
        if extra
        else f"At equal sizes they agree: **{assignment}** is the sum, and **{emd}** the mean."
    )
    settings = {"data": "drawn", "points": bags_to_text(bags), "view": "compare"}
    measures = {"measure": "emd", "measure2": "assignment", "standardize": 0}
    return Outcome(tuple(figures), conclusion, facts, "dissimilarity", settings | measures)


LESSON = Lesson(
    "The **earth mover's** distance spreads one unit of mass over each bag, and moves all of A's "
    "onto B's. An **assignment** pairs instances one to one. Both pay a line's squared length. "
    "Give B more instances than A, and see which of the two cares.",
    (Knob("extra", "Extra instances in B", 0, len(_B) - len(_A)),),
    run,
    Question(
        "The **earth mover's** distance moves all of A's mass onto B's, as drawn. An "
        "**assignment** pairs instances one to one. B will get three more instances, far to the "
        "right. Which of the two grows?",
        lambda: run(extra=0).figures[0],
        ("Both", "Only the assignment", "Only the earth mover's"),
        2,
        "The new instances take a share of B's mass, which must be carried there. The assignment "
        "leaves them without a partner, at no cost.",
    ),
)
