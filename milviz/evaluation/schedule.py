"""Share out a cross-validation's folds, with methods that need the same matrices together."""

from __future__ import annotations

import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise as pairs
from typing import TYPE_CHECKING

import numpy as np

from milviz.classifiers.foreign import adapted
from milviz.dissimilarity import Distance, pairwise
from milviz.evaluation.fold import Experiment, Fold, Outcome
from milviz.runtime.parallel import Progress, part_of, run_tasks

if TYPE_CHECKING:
    from distributed import Client

Outcomes = dict[tuple[int, int], Outcome]
"""One method's, by repeat and fold."""

_QUIET_SECONDS = 0.5


def run_methods(
    experiment: Experiment, n_jobs: int | None, client: Client | None, progress: Progress | None
) -> Iterator[tuple[str, Outcomes, float]]:
    """Each method's outcomes, and the seconds spent for it outside folds.

    Methods that need the same matrices run as one batch. No thread runs while the caller does.
    """
    batches: defaultdict[object, list[str]] = defaultdict(list)
    for name, estimator in experiment.estimators.items():
        batches[adapted(estimator).distances(experiment.bags) or name].append(name)
    if client is not None and experiment.scale_in_fold:
        # In one run, so that the cluster is sent the data once.
        yield from _run_folds(experiment, list(batches.values()), n_jobs, client, progress)
        return
    for place, batch in enumerate(batches.values()):
        shared = _same_in_all_folds(experiment, batch[0])
        steps = np.linspace(place, place + 1, len(shared) + 2) / len(batches)
        *of_matrices, of_folds = (part_of(progress, *ends) for ends in pairs(steps.tolist()))
        start = time.perf_counter()
        run = partial(pairwise, experiment.bags, n_jobs=n_jobs, client=client)
        matrices = {
            each: run(measure=each, progress=part)
            for each, part in zip(shared, of_matrices, strict=True)
        }
        seconds, ready = time.perf_counter() - start, replace(experiment, matrices=matrices)
        for name, outcomes, _ in list(_run_folds(ready, [batch], n_jobs, client, of_folds)):
            yield name, outcomes, seconds


def _same_in_all_folds(experiment: Experiment, method: str) -> list[Distance]:
    """The matrices that no fold's training bags shape: by scaling, filling or fitting a measure."""
    bags, estimator = experiment.bags, experiment.estimators[method]
    is_shaped = experiment.scale_in_fold or experiment.within or bags.imputed is not None
    needed = () if is_shaped else adapted(estimator).distances(bags)
    return [each for each in needed if each.measure.fit(bags, each.metric) is each.measure]


def _run_folds(
    experiment: Experiment,
    batches: list[list[str]],
    n_jobs: int | None,
    client: Client | None,
    progress: Progress | None,
) -> Iterator[tuple[str, Outcomes, float]]:
    places = list(np.ndindex(experiment.seeds.shape))
    folds = [Fold(tuple(batch), *at) for batch in batches for at in places]
    if progress is not None and client is None:
        both = _FoldProgress(progress, len(folds))
        experiment, progress = replace(experiment, within_fold=both.within), both.between
    done: defaultdict[str, Outcomes] = defaultdict(dict)
    for fold, outcomes in run_tasks(
        Experiment.run, experiment, folds, n_jobs=n_jobs, client=client, progress=progress
    ):
        for name, outcome in zip(fold.methods, outcomes, strict=True):
            done[name][fold.repeat, fold.number] = outcome
            if len(done[name]) == len(places):
                yield name, done.pop(name), 0.0


class _FoldProgress:
    """Also reports from inside a slow fold's matrix, so that the work can be stopped there."""

    def __init__(self, progress: Progress, n_folds: int) -> None:
        self._progress, self._n_folds = progress, n_folds
        self._finished = self._reported = 0.0
        self._last_report = time.monotonic()
        self._lock = threading.Lock()

    def between(self, share: float) -> None:
        self._finished = share
        self._report(share)

    def within(self, share_of_fold: float) -> None:
        if time.monotonic() - self._last_report >= _QUIET_SECONDS:
            self._report(min(self._finished + share_of_fold / self._n_folds, 1.0))

    def _report(self, share: float) -> None:
        with self._lock:
            self._reported = max(self._reported, share)
            self._progress(self._reported)
            self._last_report = time.monotonic()
