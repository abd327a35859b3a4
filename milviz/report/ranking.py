"""Results in order and in words, as the app, the command line and the report show them."""

from collections.abc import Iterable

import numpy as np

from milviz.bags.labels import positive_class, positive_is_arbitrary
from milviz.evaluation.result import Evaluation
from milviz.evaluation.uncertainty import could_be_luck
from milviz.runtime.wording import counted, listed, shortened

_SCALINGS = {
    "unbounded": "standardised in each fold, with no bound on test values",
    True: "standardised inside each fold",
    False: "not standardised",
    "once": "standardised once on all bags, test bags included",
}


def ranked(results: Iterable[Evaluation]) -> list[Evaluation]:
    """The highest main score first."""
    return sorted(results, key=lambda result: -result.score)


def ranking_table(results: Iterable[Evaluation]) -> dict[str, list[str]]:
    """The columns of a table with a row for each method, the best first."""
    order = ranked(results)
    luck, gaps = could_be_luck(order), {True: "could be luck", False: "more than luck"}
    seconds = list(map(second_score, order))
    return {
        "Method": [each.title for each in order],
        order[0].target.heading: [each.score_text for each in order],
        "Gap to the best": ["the best", *(gaps[luck[each.method]] for each in order[1:])],
        **{heading: [each[heading] for each in seconds] for heading in seconds[0]},
        "Family": [each.family for each in order],
    }


def second_score(result: Evaluation) -> dict[str, str]:
    """Under their headings. The first judges an order, which one answer a fold does not give."""
    found = result.tested_target.second_score(*result.outcomes)
    return found | dict.fromkeys(list(found)[:1], "–") if gives_one_score(result) else found


def held_out_table(results: Iterable[Evaluation]) -> dict[str, list[str]]:
    """A row for each value that was held out, with each method's score. Empty if there is one."""
    first, *_ = order = ranked(results)
    if len(first.held_out) < 2:
        return {}
    folds = np.max([each.folds[0] for each in order], axis=0)
    sizes = np.bincount(folds[folds >= 0], minlength=len(first.held_out))
    table = {"Held out": list(map(shortened, first.held_out)), "Bags": [f"{n:,}" for n in sizes]}
    for each in order:
        scores = (each.held_out_scores.get(name, np.nan) for name in first.held_out)
        table[each.title] = [
            "cannot be scored" if np.isnan(score) else each.target.text(score) for score in scores
        ]
    return table


def is_alphabetical(result: Evaluation) -> bool:
    """Whether the positive class is the default, and nothing but the order of names chose it."""
    labels = result.labels
    is_default = result.positive is not None and result.positive == positive_class(labels)
    return bool(is_default) and positive_is_arbitrary(labels)


def protocol_text(result: Evaluation, *, notes: bool = True) -> str:
    """How the figures were made, and what the brackets mean."""
    folds = f"{result.repeats} × {result.n_folds} folds"
    if result.is_given:
        folds = f"Given scores: as they stand, on {counted(int(result.tested.sum()), 'bag')}"
        folds += f" by {shortened(result.hold_out)}" if result.hold_out else ""
    elif result.hold_out is not None and result.tested.all():
        folds = f"Each {shortened(result.hold_out)} ({listed(result.held_out)}) held out in turn"
    elif result.hold_out is not None:
        tested = counted(int(result.tested.sum()), "bag")
        folds = (
            f"Tested on the {tested} with {shortened(result.hold_out)} {listed(result.held_out)}"
        )
    if result.within is not None:
        folds += f", within each {shortened(result.within)}"
    is_grouped = result.units.max() + 1 < len(result.units)
    scaling, groups = f"features {_SCALINGS[result.standardize]}", "stay on one side of every split"
    if result.is_given:
        scaling, groups = "with nothing fitted", "count together in the interval"
    luck = f"In brackets: a 95% interval. Luck alone scores {result.chance_text}, 19 times in 20."
    return " ".join(
        [
            f"{folds}, {scaling}." + f" Groups {groups}." * bool(is_grouped),
            *(result.notes if notes else ()),
            luck,
        ]
    )


def protocols_text(results: Iterable[Evaluation], *, notes: bool = True) -> str:
    """``protocol_text`` for any given scores, and for the first of milviz's methods."""
    given, own = _by_origin(results)
    texts = [protocol_text(each, notes=notes) for each in given]
    texts += ["The other methods: " * bool(given) + protocol_text(e, notes=notes) for e in own]
    return " ".join(dict.fromkeys(texts))


def all_notes(results: Iterable[Evaluation]) -> list[str]:
    """A paragraph on each model's given scores, and the notes of the first of milviz's methods."""
    given, own = _by_origin(results)
    shared = own[0].notes if own else ()
    return [*(" ".join(n for n in each.notes if n not in shared) for each in given), *shared]


def _by_origin(results: Iterable[Evaluation]) -> tuple[list[Evaluation], list[Evaluation]]:
    results = list(results)
    return [e for e in results if e.is_given], [e for e in results if not e.is_given][:1]


def curve_text(result: Evaluation) -> str:
    """How a curve is made."""
    mean = "A curve is the mean of the folds' own curves. " if result.n_folds > 1 else ""
    return f"{mean}The number beside a curve is the area under it."


def gives_one_score(result: Evaluation) -> bool:
    """Whether no fold's model tells any of its test bags apart."""
    folds = [
        scores[of_bag == fold]
        for scores, of_bag in zip(result.scores, result.folds, strict=True)
        for fold in range(result.n_folds)
    ]
    several = [each for each in folds if len(each) > 1] or [result.mean_scores[result.tested]]
    return all((each == each[0]).all() for each in several)


def cautions(results: Iterable[Evaluation]) -> list[str]:
    """A sentence for each way in which some methods have failed, whatever their score says."""
    failures: dict[str, list[str]] = {}
    for result in results:
        if result.family != "baseline" and (failure := _failure(result)):
            failures.setdefault(failure, []).append(result.title)
    return [f"{listed(titles)} {failure}" for failure, titles in failures.items()]


def _failure(result: Evaluation) -> str | None:
    if gives_one_score(result):
        return "gave all bags of a fold the same score, which tells none of them apart."
    return result.target.failure(result.mean_scores[result.tested])


def choices_text(result: Evaluation) -> str:
    """What the training folds decided: a parameter's median and range, or auto's mean weights."""
    if result.family == "baseline":
        return ""
    # Near a limit on size, a candidate of auto takes part in only some folds.
    names = dict.fromkeys(name for fold in result.chosen for name in fold)
    values = {name: np.array([fold.get(name, 0) for fold in result.chosen]) for name in names}
    if result.family == "mixed" and len(values) > 1:
        weights = sorted(((each.mean(), name) for name, each in values.items()), reverse=True)
        return ", ".join(f"{name} {weight:.0%}" for weight, name in weights if weight >= 0.005)
    return ", ".join(
        f"{name} = {np.quantile(each, 0.5, method='lower'):.3g}"
        + (f" ({each.min():.3g} to {each.max():.3g})" if np.ptp(each) else "")
        for name, each in values.items()
    )
