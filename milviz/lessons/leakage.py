"""What retrieval scores on MUSK1 when the query bags were in the training pairs."""

import plotly.graph_objects as go

from milviz.datasets import load
from milviz.lessons.parts import FIGURE_HEIGHT, Choice, Lesson, Outcome, Question
from milviz.plots.data.instances import instances_figure
from milviz.plots.theme import GREEN, GREY, PINK, new_figure
from milviz.retrieval.protocol import evaluate_retrieval
from milviz.runtime.parallel import Progress, part_of

_RUNS = {
    "untrained": ("k-means start,<br>not optimised", "kmeans", False, GREY),
    "held_out": ("Optimised without<br>the queries", "optimized", False, GREEN),
    "leaked": ("Optimised with<br>the queries", "optimized", True, PINK),
}


def run(prototypes: int = 32, seed: int = 0, progress: Progress | None = None) -> Outcome:
    scores = {
        name: evaluate_retrieval(
            load("musk1"),
            method,
            prototypes,
            repeats=1,
            random_state=seed,
            train_on_queries=leak,
            recipe="paper",
            progress=part_of(progress, place / len(_RUNS), (place + 1) / len(_RUNS)),
        ).mean_average_precision
        for place, (name, (_, method, leak, _)) in enumerate(_RUNS.items())
    }
    bars = go.Bar(
        x=list(scores.values()),
        y=[title for title, *_ in _RUNS.values()],
        orientation="h",
        marker_color=[colour for *_, colour in _RUNS.values()],
        texttemplate="<b>%{x:.2f}</b>",
        textposition="inside",
        textfont_size=18,
        hoverinfo="skip",
    )
    figure = new_figure([bars], x="Mean average precision", height=FIGURE_HEIGHT)
    figure.update_xaxes(range=[0, 1]).update_yaxes(autorange="reversed", tickfont_size=15)
    return Outcome(
        (figure,),
        f"The same queries score **{scores['leaked']:.2f}** when training has seen them and "
        f"**{scores['held_out']:.2f}** when it has not. Only the second holds for new molecules.",
        scores,
        "retrieve",
        {"data": "musk1", "prototypes": prototypes, "recipe": "paper", "seed": seed}
        | {"view": "methods", "split": "folds", "repeats": 1},
    )


LESSON = Lesson(
    "Each MUSK1 molecule asks for others like it. With 166 numbers in every prototype and only 92 "
    "bags, training can **memorise** which bags belong together. The grey bar is where "
    "optimisation starts. The other two differ only in whether the query bags took part in it.",
    (Choice("prototypes", "Prototypes", {each: str(each) for each in (4, 8, 16, 32)}),),
    run,
    Question(
        "Each point is one shape of one of 92 molecules. A search learns to find molecules like a "
        "query, and is scored twice on the same queries: once they were kept out of training, and "
        "once they took part. What does taking part do to their score?",
        lambda: instances_figure(load("musk1"), height=FIGURE_HEIGHT),
        ("Raises it", "Hardly changes it", "Lowers it, by overfitting"),
        0,
        "Overfitting hurts new bags, and flatters those that were trained on. Only held-out "
        "queries show what a new molecule will get.",
    ),
)
