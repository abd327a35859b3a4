"""One network, pooled by the mean, the maximum or attention, learns to find a handbag."""

from functools import cache

import numpy as np
import plotly.graph_objects as go

from milviz.arrays import Bools, Floats, Ints
from milviz.bags.labels import labels_of
from milviz.bags.pooling import bag_sum
from milviz.bags.targets import target_of
from milviz.classifiers.concept.attention import AttentionClassifier
from milviz.classifiers.model import BagModel
from milviz.datasets import load
from milviz.datasets.generators import Knob
from milviz.evaluation.classification import evaluate
from milviz.evaluation.result import Evaluation
from milviz.lessons.parts import FIGURE_HEIGHT, Lesson, Outcome, Question
from milviz.plots.classification.pooling import pooling_figure
from milviz.plots.data.pictures import gallery_figure
from milviz.plots.theme import BLUE, ORANGE
from milviz.runtime.parallel import Progress
from milviz.runtime.wording import listed

_POOLINGS = {"mean": "Mean", "max": "Maximum", "attention": "Attention"}
_PICTURES = 8
_REPEATS, _FOLDS = 1, 5


def run(picture: int = 1, progress: Progress | None = None) -> Outcome:
    bags, aucs, weights, found = load("shelves"), {}, {}, {}
    is_handbag = np.reshape(bags[_unseen()].instance_labels == 1, (_PICTURES, -1))
    for pooling, title in _POOLINGS.items():
        steps, history = _training(pooling)
        weights[title], found[pooling] = history[:, picture - 1], history[-1, is_handbag]
        aucs[pooling] = _evaluation(pooling).auc
        if progress is not None:
            progress(len(aucs) / len(_POOLINGS))
    position = int(_unseen()[picture - 1])
    figure = pooling_figure(
        bags, position, weights, steps, target="the handbag", height=FIGURE_HEIGHT
    )
    return Outcome(
        (figure,),
        f"After training, {_verdict('the maximum', found['max'], picture)}, and "
        f"{_verdict('attention', found['attention'], picture)}. From left to right, the "
        f"cross-validated AUCs are {listed(f'{auc:.2f}' for auc in aucs.values())}.",
        aucs | {f"{pooling}_on_handbag": float(each.mean()) for pooling, each in found.items()},
        "classify",
        {"data": "shelves", "methods": "attention", "repeats": _REPEATS, "folds": _FOLDS},
    )


def _verdict(name: str, shares: Floats, picture: int) -> str:
    """``shares`` has the handbag's weight in each picture. To find it is to give it over half."""
    is_found = shares > 0.5
    return (
        f"{name} **{'finds' if is_found[picture - 1] else 'misses'}** this handbag "
        f"(it puts {shares[picture - 1]:.0%} there, and over half in {is_found.sum()} of the "
        f"{_PICTURES} pictures)"
    )


@cache
def _evaluation(pooling: str) -> Evaluation:
    return evaluate(load("shelves"), AttentionClassifier(pooling), repeats=_REPEATS, folds=_FOLDS)


def _first_fold() -> Bools:
    """Its networks are the ones that are shown. All poolings have the same folds."""
    return np.asarray(_evaluation("mean").folds[0] == 0)


def _unseen() -> Ints:
    """The first pictures with one handbag among that fold's test bags."""
    return np.flatnonzero(_first_fold() & _has_one_handbag())[:_PICTURES]


def _has_one_handbag() -> Bools:
    bags = load("shelves")
    return np.asarray(bag_sum(np.asarray(bags.instance_labels, float), bags.offsets) == 1)


@cache
def _training(pooling: str) -> tuple[list[int], Floats]:
    """The steps, and the weights at each, of shape (steps, unseen pictures, products)."""
    bags = load("shelves")
    seen = bags[~_first_fold()]
    model = BagModel(AttentionClassifier(pooling)).fit_target(seen, target_of(seen))
    unseen = model.prepare(bags[_unseen()])
    stages = {step: then.instance_weights(unseen) for step, then in model.estimator_.stages()}
    return list(stages), np.reshape(list(stages.values()), (len(stages), _PICTURES, -1))


def _examples() -> go.Figure:
    bags = load("shelves")
    positions = [int(_has_one_handbag().argmax()), int(np.argmin(labels_of(bags)))]
    titles = ["Class 1: has a handbag", "Class 0: has none"]
    return gallery_figure(
        bags, positions, titles=titles, colours=[ORANGE, BLUE], height=FIGURE_HEIGHT
    )


LESSON = Lesson(
    "A network scores each product, and **pooling** weighs the scores into one for the picture. "
    "The mean weighs all alike, the maximum picks one, and **attention** learns its weights. None "
    "has seen this picture, whose handbag is framed in red. Press Play to watch the training.",
    (Knob("picture", "Picture", 1, _PICTURES),),
    run,
    Question(
        "A network learns from pictures like these. It is told each picture's class, and never "
        "which product is the handbag. Its **attention** shares out a weight of 100% among the 16 "
        "products. After training, where does the weight go in a new class 1 picture?",
        _examples,
        ("Mostly to the handbag", "Evenly to all 16", "To a product at random"),
        0,
        "Only the handbag predicts the class, so training moves weight there, though not in every "
        "picture.",
    ),
)
