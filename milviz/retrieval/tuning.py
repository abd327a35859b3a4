"""Choosing settings and the stopping point by trial runs that are scored on validation bags.

Validation bags are few, so each choice has a usual answer that only a clear lead overturns.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import TypeVar

import numpy as np

from milviz.arrays import Floats
from milviz.retrieval.objective import Objective
from milviz.retrieval.optimizer import search_steps
from milviz.retrieval.recipes import Settings
from milviz.retrieval.validation import Validation
from milviz.runtime.parallel import Progress

Option = TypeVar("Option")

_SHORT_TRIAL, _LONG_TRIAL, _STEPS_BETWEEN_SCORES = 20, 70, 10
_GOOD_ENOUGH = 0.95


def tune(
    objective: Objective,
    start: Floats,
    validation: Validation,
    candidates: Sequence[Settings],
    seed: int,
    progress: Progress | None = None,
) -> Settings:
    """The first of ``candidates`` if it is good enough, or else the one that validation prefers.

    Trials see only the pairs in ``validation.training``.

    1. The plain settings run for 70 steps, and are chosen if their MAP is at least 0.95. They are γ
       = 3/features, targets of 0 and 1, and prototypes within each feature's range.
    2. Otherwise four free runs of 20 steps, with targets of 0.2 and 0.9, try γ = 3, 1.5, 6 and 12
       over the features. The first wins, unless another leads it by one standard error.
    3. The winner runs on to 70 steps. It is chosen unless the plain run leads it by two errors.
    4. The chosen run takes 200 steps, unless an earlier score leads the last by two errors.

    Where instances are dense, tethered prototypes are tried first. Their trial is chosen if it
    reaches 0.95, or if the winner of steps 1 to 3 scores no higher. The tether weighs 0.3, and a
    step moves at most 0.15 SDs. With under five validation bags, the first candidate is used.
    """
    most = candidates[0].steps
    short, long = min(_SHORT_TRIAL, most), min(_LONG_TRIAL, most)
    expected, taken = long + (len(candidates) - 1) * short + most, 0

    def count_step() -> None:
        nonlocal taken
        taken += 1
        if progress is not None:
            progress(min(1.0, taken / expected))

    inner = replace(objective, pairs=validation.training)
    trials = [_Trial(inner, start, validation, each, seed, count_step) for each in candidates]
    chosen = _choose(trials, short, long)
    chosen.run_to(most)
    # The best of many stopping points looks good by luck alone, so it must lead by more.
    return replace(
        chosen.settings, steps=_clearly_best(dict(reversed(chosen.scores.items())), errors=2)
    )


def _choose(trials: Sequence["_Trial"], short: int, long: int) -> "_Trial":
    first, *others = trials
    if not others or first.run_to(long).mean() >= _GOOD_ENOUGH:
        return first
    if first.settings.tether:
        rival = _choose(others, short, long)
        return max(first, rival, key=lambda each: each.run_to(long).mean())
    best = _clearly_best({each: each.run_to(short) for each in others}, errors=1)
    return _clearly_best({each: each.run_to(long) for each in (best, first)}, errors=2)


class _Trial:
    """A run that can be continued, with the validation scores on its way."""

    def __init__(
        self,
        objective: Objective,
        start: Floats,
        validation: Validation,
        settings: Settings,
        seed: int,
        on_step: Callable[[], None],
    ) -> None:
        self.settings = settings
        self.scores: dict[int, Floats] = {}
        self._objective = replace(objective, gamma=settings.gamma)
        self._steps = islice(search_steps(objective, start, settings, seed), 1, None)
        self._prototypes, self._validation, self._on_step = start, validation, on_step

    def run_to(self, last: int) -> Floats:
        while (reached := max(self.scores, default=0)) < last:
            stop = min(reached + _STEPS_BETWEEN_SCORES, last)
            for step in islice(self._steps, stop - reached):
                self._prototypes = step.prototypes
                self._on_step()
            distances, _ = self._objective.nearest(self._prototypes)
            self.scores[stop] = self._validation.scores(self._objective.features(distances))
        return self.scores[last]


def _clearly_best(scores: Mapping[Option, Floats], *, errors: float) -> Option:
    """The first option, unless the best beats it by so many standard errors over the queries."""
    options, table = list(scores), np.array(list(scores.values()))
    gains = table - table[0]
    best = int(gains.mean(axis=1).argmax())
    error = gains[best].std(ddof=1) / np.sqrt(gains.shape[1])
    return options[best if gains[best].mean() > errors * error else 0]
