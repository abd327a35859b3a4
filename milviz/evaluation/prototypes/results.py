"""What a study's database returns for a query, and how far apart its pairs lie."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from milviz.arrays import AnyArray, Bools, Floats, Ints
from milviz.bags.indexes import by_positions, position_of
from milviz.dissimilarity import Distance, DistanceLike
from milviz.errors import DataError
from milviz.evaluation.prototypes.study import Study, has_classes
from milviz.retrieval.links import linked_distances
from milviz.retrieval.marks import marked_order
from milviz.retrieval.pairs import Pairs, checked_pairs
from milviz.retrieval.search import (
    direct_distances,
    feature_distances,
    method_title,
    ranker_of,
    ranking,
)
from milviz.runtime.parallel import Progress
from milviz.runtime.tabular import Tabular

STAGES = {"before": "Before optimisation", "after": "After optimisation"}


@dataclass(frozen=True)
class Results(Tabular):
    """The nearest bags first. ``hits`` marks those of the query's class; None without classes.

    ``marks`` says, by position, which bags the user's pairs have put first (True) or last (False).
    """

    title: str
    query: int
    positions: Ints
    ids: AnyArray
    distances: Floats
    hits: Bools | None
    marks: Mapping[int, bool] = field(default_factory=dict)

    def top(self, k: int) -> "Results":
        """The first ``k`` alone."""
        hits = None if self.hits is None else self.hits[:k]
        first = {name: getattr(self, name)[:k] for name in ("positions", "ids", "distances")}
        return replace(self, **first, hits=hits)

    def _headline(self) -> str:
        return f"{self.title}: the bags nearest to the one at position {self.query}"

    def _table(self) -> dict[str, Any]:
        columns: dict[str, Any] = {"rank": np.arange(len(self.ids)) + 1, "bag": self.ids}
        columns |= {"position": self.positions, "distance": self.distances}
        if self.hits is not None:
            columns["hit"] = self.hits
        if self.marks:
            columns["marked similar"] = [self.marks.get(at) for at in self.positions.tolist()]
        return columns


@dataclass(frozen=True)
class PairDistances(Tabular):
    """How far apart the bags of each pair are, ``before`` and ``after`` optimisation."""

    title: str
    similar: Bools
    before: Floats
    after: Floats

    def _headline(self) -> str:
        return f"{self.title}: distances before and after optimisation"

    def _table(self) -> dict[str, Any]:
        return {"similar": self.similar, "before": self.before, "after": self.after}


def search(
    study: Study,
    query: int | str,
    k: int = 10,
    by: DistanceLike = "after",
    metric: str = "sqeuclidean",
    *,
    marked: Mapping[Any, bool | None] | None = None,
    progress: Progress | None = None,
) -> Results:
    """The bags nearest to a query, which never finds itself.

    In every search, bags marked similar to the query come first, and dissimilar ones last. In
    linked search, bags that are linked to those can follow them. The study's own pairs count as
    marks after optimisation and in linked search.

    Parameters
    ----------
    study : Study
        From ``study_prototypes``.
    query : int or str
        A position or an id in ``study.bags``.
    k : int, default 10
        The number of results.
    by : str, Measure or Distance, default "after"
        "before" or "after" optimisation, "linked", "min_dist", "mean_sim", or any measure of
        ``pairwise``.
    metric : str, default "sqeuclidean"
        The distance between instances, for a measure.
    marked : mapping of (bag, bag) to bool or None, optional
        The user's pairs since training: whether the bags with two positions or ids are similar.
        None withdraws a pair.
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
    [True, True, True]
    """
    bags = study.bags
    query = position_of(bags.ids, query) if isinstance(query, str) else query
    if not 0 <= query < len(bags):
        raise DataError(f"query is {query}, but positions run from 0 to {len(bags) - 1}.")
    others = study.searched[study.searched != query]
    if len(others) == 0:
        raise DataError(f"Bag {bags.ids[query]} is the whole database, so it has none to find.")
    marked = by_positions(bags.ids, marked or {})
    own, links = _own_pairs(study, marked, by in ("after", "linked")), Pairs.none()
    if by == "linked":
        # The graph is of the others alone, so the pairs that the query drew do not count.
        links = (own + study.pairs.without((study.marks + own).positions)).among(others)
        [distances] = linked_distances(study.after[[query]], study.after[others], links)
    elif isinstance(by, str) and by in STAGES:
        features = getattr(study, by)
        [distances] = feature_distances(features[[query]], features[others])
    elif isinstance(ranker := ranker_of(by, metric), Distance) or ranker == "mean_sim":
        sides = bags[[query]], bags.view(others)
        [distances] = direct_distances(*sides, ranker, study.encoder.scaling_, progress)
    else:
        raise DataError(f'For a study\'s prototypes, by is "before" or "after", not {by!r}.')
    marks, title = own.partners(query), STAGES.get(str(by)) or method_title(by)
    placed = {place: marks[at] for place, at in enumerate(others.tolist()) if at in marks}
    best = marked_order(ranking(distances), placed, links)[:k]
    hits = None
    if bags.labels is not None and has_classes(bags):
        hits = bags.labels[others[best]] == bags.labels[query]
    return Results(title, query, others[best], bags.ids[others[best]], distances[best], hits, marks)


def _own_pairs(study: Study, marked: Mapping[tuple[int, int], bool | None], taught: bool) -> Pairs:
    """``marked``, and for a search that the study has ``taught``, the study's own pairs."""
    earlier = study.marks if taught else Pairs.none()
    kept = earlier.without(np.array(list(marked), np.int64).reshape(-1, 2))
    new = {pair: similar for pair, similar in marked.items() if similar is not None}
    return kept + checked_pairs(study.bags, list(new), list(new.values())) if new else kept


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
