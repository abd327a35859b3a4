"""What a study's database returns for a query, and how far apart its pairs lie."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from milviz.arrays import Bools, Floats, Ints
from milviz.dissimilarity import MeasureLike
from milviz.errors import DataError
from milviz.evaluation.prototypes.study import Study, has_classes
from milviz.retrieval.links import marked_distances
from milviz.retrieval.pairs import Pairs, checked_pairs
from milviz.retrieval.protocol import method_title
from milviz.retrieval.search import direct_distances, feature_distances, ranking
from milviz.runtime.parallel import Progress

STAGES = {"before": "Before optimisation", "after": "After optimisation"}


@dataclass(frozen=True)
class Results:
    """The nearest bags first. ``hits`` marks those of the query's class; None without classes.

    ``marks`` says, by position, which bags the user's pairs have put first (True) or last (False).
    """

    title: str
    query: int
    positions: Ints
    distances: Floats
    hits: Bools | None
    marks: Mapping[int, bool] = field(default_factory=dict)

    def top(self, k: int) -> "Results":
        """The first ``k`` alone."""
        hits = None if self.hits is None else self.hits[:k]
        return replace(self, positions=self.positions[:k], distances=self.distances[:k], hits=hits)


@dataclass(frozen=True)
class PairDistances:
    title: str
    similar: Bools
    before: Floats
    after: Floats


def search(
    study: Study,
    query: int,
    k: int = 10,
    by: MeasureLike = "after",
    metric: str = "sqeuclidean",
    *,
    marked: Mapping[tuple[int, int], bool | None] | None = None,
    progress: Progress | None = None,
) -> Results:
    """The bags nearest to a query, which never finds itself.

    After optimisation and in linked search, the user's own pairs hold: bags that are similar to
    the query come first, and dissimilar ones last. Training alone could outvote a pair with the
    many others. In linked search they also move the bags that are near or linked to those.

    Parameters
    ----------
    study : Study
        From ``study_prototypes``.
    query : int
        A position in ``study.bags``.
    k : int, default 10
        The number of results.
    by : str or Measure, default "after"
        "before" or "after" optimisation, "linked", "min_dist", "mean_sim", or any measure of
        ``pairwise``.
    metric : str, default "sqeuclidean"
        The distance between instances, for a measure.
    marked : mapping of (int, int) to bool or None, optional
        The user's pairs since training: whether the bags at two positions are similar. None
        withdraws a pair.
    progress : callable, optional
        Is told the finished share of a search without prototypes, and can stop it by raising.

    Returns
    -------
    Results

    Examples
    --------
    >>> import milviz
    >>> bags = milviz.make_three_class(bags_per_class=10, random_state=0)
    >>> from milviz.evaluation.prototypes import search, study_prototypes
    >>> study = study_prototypes(bags, milviz.PrototypeEncoder(3, random_state=0))
    >>> search(study, study.queries[0], k=3).hits.tolist()
    [True, True, True]
    >>> query, best = study.queries[0], search(study, study.queries[0], by="linked").positions[0]
    >>> search(study, query, k=3, by="linked", marked={(query, best): False}).hits.tolist()
    [False, False, False]
    """
    bags = study.bags
    if not 0 <= query < len(bags):
        raise DataError(f"query is {query}, but positions run from 0 to {len(bags) - 1}.")
    others = study.searched[study.searched != query]
    if len(others) == 0:
        raise DataError(f"Bag {bags.ids[query]} is the whole database, so it has none to find.")
    own = _own_pairs(study, marked or {})
    marks = own.partners(query) if by in ("after", "linked") else {}
    if by == "linked":
        title, distances = method_title(by), _linked(study, query, others, own)
    elif isinstance(by, str) and by in STAGES:
        features = getattr(study, by)
        title, [distances] = STAGES[by], feature_distances(features[[query]], features[others])
    else:
        one, rest = map(study.encoder.scaling_.apply, (bags[[query]], bags.view(others)))
        title, [distances] = method_title(by), direct_distances(one, rest, by, metric, progress)
    tiers = np.array([{True: 0, None: 1, False: 2}[marks.get(at)] for at in others.tolist()])
    order = ranking(distances)
    best = order[np.argsort(tiers[order], kind="stable")][:k]
    hits = None
    if bags.labels is not None and has_classes(bags):
        hits = bags.labels[others[best]] == bags.labels[query]
    return Results(title, query, others[best], distances[best], hits, marks)


def _own_pairs(study: Study, marked: Mapping[tuple[int, int], bool | None]) -> Pairs:
    kept = study.marks.without(np.array(list(marked), np.int64).reshape(-1, 2))
    new = {pair: similar for pair, similar in marked.items() if similar is not None}
    return kept + checked_pairs(study.bags, list(new), list(new.values())) if new else kept


def _linked(study: Study, query: int, others: Ints, own: Pairs) -> Floats:
    """The graph is of the ``others`` alone. Of the query's pairs, only the user's count."""
    drawn = study.pairs.without((study.marks + own).positions)
    partners = own.partners(query)
    marks = {place: partners[at] for place, at in enumerate(others.tolist()) if at in partners}
    graph = (own + drawn).among(others)
    return marked_distances(study.after[query], study.after[others], graph, marks)


def pair_distances(study: Study) -> list[PairDistances]:
    """How far apart similar and dissimilar bags lie, before and after optimisation.

    Parameters
    ----------
    study : Study
        From ``study_prototypes``.

    Returns
    -------
    list of PairDistances
        For the training pairs, and for held-out queries with the database, where there are such.

    Examples
    --------
    >>> import milviz
    >>> bags = milviz.make_three_class(bags_per_class=10, random_state=0)
    >>> from milviz.evaluation.prototypes import pair_distances, study_prototypes
    >>> study = study_prototypes(bags, milviz.PrototypeEncoder(3, random_state=0))
    >>> [each.title for each in pair_distances(study)]
    ['Training pairs', 'Held-out queries']
    """
    found, stages = [], (study.before, study.after)
    if study.supervised:
        first, second = study.pairs.positions.T
        distances = (np.linalg.norm(each[first] - each[second], axis=1) for each in stages)
        found.append(PairDistances("Training pairs", study.encoder.similar_, *distances))
    labels, queries, database = study.bags.labels, study.held_out, study.database
    if labels is not None and has_classes(study.bags) and len(queries):
        similar = (labels[queries, None] == labels[database]).ravel()
        distances = (feature_distances(each[queries], each[database]).ravel() for each in stages)
        found.append(PairDistances("Held-out queries", similar, *distances))
    return found
