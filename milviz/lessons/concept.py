"""The best method depends on how many of a bag's instances carry its label."""

from functools import lru_cache

from milviz.datasets.synthetic import make_shift
from milviz.evaluation.classification import compare
from milviz.lessons.parts import FIGURE_HEIGHT, Choice, Lesson, Outcome, Question
from milviz.plots.data.instances import instances_figure
from milviz.plots.sweep import sweep_figure
from milviz.runtime.parallel import Progress

_SHARES = (0.05, 0.1, 0.2, 0.35, 0.6, 1.0)
_METHODS = {
    "simple_mil": "Concept: the most telling instance",
    "lda_mean": "Distribution: the mean instance",
}
_REPEATS, _FOLDS = 1, 5
_NOTABLE_GAP = 0.06


def run(informative: float = 0.05, seed: int = 0, progress: Progress | None = None) -> Outcome:
    shares, aucs = sorted({*_SHARES, informative}), []
    for share in shares:
        aucs.append(_aucs(share, seed))
        if progress is not None:
            progress(len(aucs) / len(shares))
    concept, distribution = aucs[shares.index(informative)]
    curves = dict(zip(_METHODS.values(), zip(*aucs, strict=True), strict=True))
    titles = {"x": "Share of a positive bag that is informative", "y": "Cross-validated AUC"}
    sweep = sweep_figure(shares, curves, current=informative, height=FIGURE_HEIGHT, **titles)
    sweep.update_xaxes(tickformat=".0%")
    leader = "one instance" if concept > distribution else "the whole distribution"
    low, high = (f"{auc:.2f}" for auc in sorted((concept, distribution)))
    margin = "leads" if abs(concept - distribution) > _NOTABLE_GAP else "only just leads"
    verdict = f"judging by **{leader}** {margin}: AUC {high} against {low}"
    if low == high:
        verdict = f"the two are **level**, at AUC {high}"
    return Outcome(
        (
            instances_figure(
                make_shift(share=informative, random_state=seed), height=FIGURE_HEIGHT
            ),
            sweep,
        ),
        f"With {informative:.0%} informative, {verdict}.",
        {"concept": concept, "distribution": distribution},
        "classify",
        {"data": "shift", "share": informative, "data_seed": seed, "methods": ";".join(_METHODS)}
        | {"repeats": _REPEATS, "folds": _FOLDS},
    )


@lru_cache(maxsize=64)
def _aucs(share: float, seed: int) -> tuple[float, ...]:
    bags = make_shift(share=share, random_state=seed)
    results = compare(bags, list(_METHODS), repeats=_REPEATS, folds=_FOLDS)
    return tuple(result.auc for result in results.values())


LESSON = Lesson(
    "A class 1 bag may have one instance that lies far out, which is a **concept**. Or all its "
    "instances may lean a little, so that it differs in its **distribution**. Go from one to the "
    "other, and watch which method has the higher **AUC**: 0.5 is luck, and 1 is perfect.",
    (
        Choice(
            "informative",
            "Informative instances",
            {each: f"{each:.0%}" for each in _SHARES},
            sliding=True,
        ),
    ),
    run,
    Question(
        "Every instance of a class 1 bag leans a little to the right, and the clouds overlap. "
        "Which way of judging a bag does better?",
        lambda: instances_figure(make_shift(share=1.0, random_state=0), height=FIGURE_HEIGHT),
        ("By its most telling instance", "By its mean instance", "Neither beats chance"),
        1,
        "When all 20 lean, their mean keeps the lean and loses most of the noise.",
        {"informative": 1.0},
    ),
)
