"""Choosing γ, whether prototypes may leave the data's range, and when to stop.

Each choice has a usual answer, which stands unless trial runs on validation bags speak against it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from milviz.arrays import Floats
from milviz.parallel import Progress
from milviz.retrieval.objective import Objective
from milviz.retrieval.optimizer import relocating_steps
from milviz.retrieval.validation import Validation

GAMMA_FACTORS = (4.0, 1.0, 2.0, 8.0)
"""Candidates for γ times the number of features. The first is the usual one."""

_STEPS_FOR_GAMMA, _STEPS_FOR_RANGE, _STEPS_BETWEEN_SCORES = 20, 70, 10
_GOOD_ENOUGH = 0.95


@dataclass(frozen=True)
class Settings:
    gamma: float
    confined: bool
    steps: int


def tune(
    objective: Objective,
    start: Floats,
    validation: Validation,
    *,
    gammas: Sequence[float],
    max_iter: int,
    seed: int,
    progress: Progress | None = None,
) -> Settings:
    """The settings for ``objective``, of which the trials see only ``validation.training``."""
    for_gamma, for_range = min(_STEPS_FOR_GAMMA, max_iter), min(_STEPS_FOR_RANGE, max_iter)
    most_steps, taken = len(gammas) * for_gamma + for_range + max_iter, 0

    def count_step() -> None:
        nonlocal taken
        taken += 1
        if progress is not None:
            progress(min(1.0, taken / most_steps))

    def trial(gamma: float, *, confined: bool) -> _Trial:
        inner = replace(objective, pairs=validation.training, gamma=gamma)
        return _Trial(inner, start, validation, confined, seed, count_step)

    chosen = trial(gammas[0], confined=True)
    if chosen.run_to(for_range).mean() < _GOOD_ENOUGH:
        trials = [chosen, *(trial(gamma, confined=True) for gamma in gammas[1:])]
        scores = [each.run_to(for_gamma) for each in trials]
        chosen = trials[_clearly_best(scores, usual=0, errors=1)]
    if (inside := chosen.run_to(for_range).mean()) < _GOOD_ENOUGH:
        free = trial(chosen.objective.gamma, confined=False)
        chosen = free if free.run_to(for_range).mean() > inside else chosen

    chosen.run_to(max_iter)
    stops, scores = list(chosen.scores), list(chosen.scores.values())
    # The best of many stopping points looks good by luck alone, so it must lead by more.
    stop = stops[_clearly_best(scores, usual=len(stops) - 1, errors=2)]
    return Settings(chosen.objective.gamma, chosen.confined, stop)


class _Trial:
    """A run that can be continued, with the validation scores on its way."""

    def __init__(
        self,
        objective: Objective,
        start: Floats,
        validation: Validation,
        confined: bool,
        seed: int,
        on_step: Callable[[], None],
    ) -> None:
        self.objective, self.confined = objective, confined
        self.scores: dict[int, Floats] = {}
        self._validation, self._on_step = validation, on_step
        self._steps = relocating_steps(objective, start, confined=confined, seed=seed)
        self._prototypes = next(self._steps).prototypes

    def run_to(self, last: int) -> Floats:
        while (reached := max(self.scores, default=0)) < last:
            stop = min(reached + _STEPS_BETWEEN_SCORES, last)
            for step in islice(self._steps, stop - reached):
                self._prototypes = step.prototypes
                self._on_step()
            distances, _ = self.objective.nearest(self._prototypes)
            self.scores[stop] = self._validation.scores(self.objective.features(distances))
        return self.scores[last]


def _clearly_best(scores: Sequence[Floats], *, usual: int, errors: float) -> int:
    """The best row, if it beats the ``usual`` one by so many standard errors over the queries."""
    gains = np.array(scores) - scores[usual]
    best = int(gains.mean(axis=1).argmax())
    error = gains[best].std(ddof=1) / np.sqrt(gains.shape[1])
    return best if gains[best].mean() > errors * error else usual
