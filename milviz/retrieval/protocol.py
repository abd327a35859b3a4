"""Retrieval scored on held-out queries: the protocol of Fu et al. 2015."""

from __future__ import annotations

import threading
from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import dataclass, fields
from functools import partial
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn.base import clone

from milviz.arrays import Floats
from milviz.bags import Bags, BagsLike, as_bags
from milviz.bags.components import component_notes
from milviz.bags.grouping import grouping
from milviz.bags.labels import classes_of
from milviz.bags.scaling import BoundedScaling
from milviz.bags.splits import Split, choose_protocol, query_splits
from milviz.dissimilarity import Distance, DistanceLike
from milviz.errors import DataError
from milviz.retrieval.encoder import PrototypeEncoder
from milviz.retrieval.links import linked_distances
from milviz.retrieval.pairs import Pairs
from milviz.retrieval.parameters import seeded
from milviz.retrieval.scores import QueryScores, RetrievalResult
from milviz.retrieval.search import direct_distances, feature_distances, method_title, ranker_of
from milviz.runtime.checks import check_count
from milviz.runtime.parallel import Progress, run_tasks

if TYPE_CHECKING:
    from distributed import Client
    from numpy.typing import ArrayLike

ENCODER_SETTINGS: dict[str, dict[str, Any]] = {
    "random": {"init": "random", "max_iter": 0},
    "kmeans": {"init": "kmeans", "max_iter": 0},
    "optimized": {},
    "linked": {},
}


def evaluate_retrieval(
    bags: BagsLike,
    method: DistanceLike = "optimized",
    n_prototypes: int = 32,
    repeats: int = 10,
    random_state: int | None = 0,
    *,
    labels: ArrayLike | None = None,
    protocol: str = "auto",
    metric: str = "sqeuclidean",
    train_on_queries: bool = False,
    n_jobs: int | None = None,
    client: Client | None = None,
    progress: Progress | None = None,
    **encoder_options: Any,
) -> RetrievalResult:
    """Let held-out bags query the others, and count a result of the query's class as a hit.

    A patient's bags, and copies of a bag, stay on one side.

    Parameters
    ----------
    bags : Bags or sequence of arrays of shape (instances, features)
    method : str, Measure or Distance, default "optimized"
        "min_dist", "mean_sim", "random", "kmeans", "optimized", or any measure of ``pairwise``.
        "linked" is "optimized" with a search that also follows the similar training pairs.
    n_prototypes : int, default 32
        For "random", "kmeans", "optimized" and "linked".
    repeats : int, default 10
        How often the bags are split anew.
    random_state : int or None, default 0
        Equal seeds give all methods the same splits.
    labels : array of shape (bags,), optional
        By default the bags' own.
    protocol : {"auto", "halves", "folds"}, default "auto"
        One half queries the other, or each of ten folds the rest. "auto" halves from 500 bags.
    metric : str, default "sqeuclidean"
        The distance between instances, for a measure.
    train_on_queries : bool, default False
        Let scaling, clustering, pairs and tuning see the queries, to show how far that inflates
        the scores.
    n_jobs : int, optional
        The number of threads; by default one a core.
    client : distributed.Client, optional
        A Dask cluster to run on instead.
    progress : callable, optional
        Is told the finished share of the work, and can stop it by raising.
    **encoder_options
        For ``PrototypeEncoder``, such as ``recipe="paper"``.

    Returns
    -------
    RetrievalResult

    Examples
    --------
    >>> import milviz
    >>> bags = milviz.make_three_class(bags_per_class=10, random_state=0)
    >>> result = milviz.evaluate_retrieval(bags, n_prototypes=3, repeats=1, protocol="halves")
    >>> result.mean_average_precision > 0.9
    True
    """
    check_count("repeats", repeats)
    given = as_bags(bags)
    classes = classes_of(given, labels)
    found = grouping(given, classes)
    bags = given.bare(labels=classes, groups=found.groups)
    protocol = choose_protocol(bags, protocol)
    ranker, template = ranker_of(method, metric), PrototypeEncoder(n_prototypes, **encoder_options)
    settings = ENCODER_SETTINGS.get(str(ranker))
    encoder = None if settings is None else template.set_params(**settings)
    rounds = [
        _Round(repeat, split, int(random.integers(2**31)))
        for repeat, random in enumerate(seeded(random_state).spawn(repeats))
        for split in query_splits(bags, protocol, random)
    ]
    experiment = _Experiment(bags, ranker, encoder, protocol, train_on_queries)
    if client is None and progress is not None:
        finished = _run_watched(experiment, rounds, n_jobs, progress)
    else:
        where: dict[str, Any] = {"n_jobs": n_jobs, "client": client, "progress": progress}
        finished = list(run_tasks(_Experiment.run, experiment, rounds, **where))
    distance = ranker if isinstance(ranker, Distance) else None
    return RetrievalResult(
        method if isinstance(method, str) else Distance.of(method).name,
        method_title(method),
        None if encoder is None else n_prototypes,
        protocol,
        given.ids,
        *_assemble(finished, repeats, len(bags)),
        distance,
        found.notes + component_notes(bags.feature_names),
    )


@dataclass(frozen=True)
class _Round:
    repeat: int
    split: Split
    seed: int


@dataclass(frozen=True)
class _Experiment:
    bags: Bags
    ranker: str | Distance
    encoder: PrototypeEncoder | None
    protocol: str
    train_on_queries: bool

    def run(self, round_: _Round, progress: Progress | None = None) -> QueryScores:
        database, queries = (np.asarray(self.bags.labels)[side] for side in round_.split)
        # Over the folds every bag is a query, and one fold's few labels would be a poor shuffle.
        pool = self.bags.labels if self.protocol == "folds" else queries
        return QueryScores.of(self._distances(round_, progress), queries, database, pool)

    def _distances(self, round_: _Round, progress: Progress | None) -> Floats:
        database, queries = map(self.bags.view, round_.split)
        training = self.bags if self.train_on_queries else database
        if self.encoder is None:
            return direct_distances(
                queries, database, self.ranker, BoundedScaling.fit(training), progress
            )
        encoder = clone(self.encoder).set_params(random_state=round_.seed)
        encoder.fit(training, progress=progress)
        features = encoder.transform(queries), encoder.transform(database)
        if self.ranker != "linked":
            return feature_distances(*features)
        pairs = Pairs(encoder.pairs_, encoder.similar_)
        # Even a query that training has seen is no part of the graph.
        return linked_distances(
            *features, pairs.among(round_.split[0]) if self.train_on_queries else pairs
        )


def _run_watched(
    experiment: _Experiment, rounds: list[_Round], n_jobs: int | None, progress: Progress
) -> list[tuple[_Round, QueryScores]]:
    """Run the rounds on threads, with progress from within each, since one alone can be long.

    The rounds report through a queue, so that ``progress`` is called in the caller's thread.
    """
    reports: SimpleQueue[tuple[int, float] | None] = SimpleQueue()
    over = threading.Event()

    def report(place: int, share: float) -> None:
        if over.is_set():
            raise CancelledError
        reports.put((place, share))

    def run(_: None, place: int) -> QueryScores:
        report(place, 0)
        scores = experiment.run(rounds[place], partial(report, place))
        report(place, 1)
        return scores

    shares = [0.0] * len(rounds)
    with ThreadPoolExecutor(1) as pool:
        work = pool.submit(lambda: list(run_tasks(run, None, range(len(rounds)), n_jobs=n_jobs)))
        work.add_done_callback(lambda _: reports.put(None))
        try:
            for place, share in iter(reports.get, None):
                if share > shares[place]:
                    shares[place] = share
                    progress(sum(shares) / len(shares))
        finally:
            over.set()
    return [(rounds[place], scores) for place, scores in work.result()]


def _assemble(
    finished: list[tuple[_Round, QueryScores]], repeats: int, n_bags: int
) -> tuple[Floats, Floats, Floats, Floats]:
    """Each query's average precision, and each repeat's two mean curves and chance levels."""
    by_query = []
    for field in fields(QueryScores):
        columns = getattr(finished[0][1], field.name).shape[1:]
        values = np.full((repeats, n_bags, *columns), np.nan)
        for round_, scores in finished:
            values[round_.repeat, round_.split[1]] = getattr(scores, field.name)
        by_query.append(values)
    averages = by_query[0]
    if np.isnan(averages).all(axis=1).any():
        raise DataError("No query has a bag of its own class to find: the classes are too small.")
    by_rank, by_recall, chance = (np.nanmean(each, axis=1) for each in by_query[1:])
    return averages, by_rank, by_recall, chance
