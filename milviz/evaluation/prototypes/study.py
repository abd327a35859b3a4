"""An encoder trained on most of the bags, with the others held out as queries."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone

from milviz.arrays import Bools, Floats, Ints
from milviz.bags import Bags, BagsLike, as_bags
from milviz.bags.labels import is_numeric
from milviz.bags.projection import Projection
from milviz.bags.splits import hold_out
from milviz.retrieval.encoder import PrototypeEncoder
from milviz.retrieval.links import linked_distances
from milviz.retrieval.pairs import Pairs, checked_pairs, sample_pairs
from milviz.retrieval.parameters import Seed, seeded
from milviz.retrieval.scores import QueryScores
from milviz.retrieval.search import feature_distances
from milviz.runtime.parallel import Progress

_ONE_QUERY_IN = 5
QUERY_SHARE = 1 / _ONE_QUERY_IN
_PROJECTED_INSTANCES = 20_000


@dataclass(frozen=True)
class Study:
    """``database``, ``queries`` and ``trained`` are positions in ``bags``.

    ``trained`` is the database, and any queries that the user's own pairs name. ``before`` and
    ``after`` are all bags' features. ``plane`` maps instances and prototypes to a picture.
    ``marks`` are the user's own pairs.
    """

    bags: Bags
    database: Ints
    queries: Ints
    trained: Ints
    encoder: PrototypeEncoder
    before: Floats
    after: Floats
    plane: Projection
    marks: Pairs = field(default_factory=Pairs.none)

    @property
    def held_out(self) -> Ints:
        """The queries that had no part in training."""
        return np.setdiff1d(self.queries, self.trained)

    @property
    def searched(self) -> Ints:
        """What a search looks through. Only a score, which needs classes, keeps any bags out."""
        return self.trained if has_classes(self.bags) else np.arange(len(self.bags))

    @property
    def strays(self) -> Bools:
        """Which prototypes end outside the range of the instances."""
        instances, prototypes = self.bags.instances, self.encoder.prototypes_
        outside: Bools = (prototypes < instances.min(0)) | (prototypes > instances.max(0))
        return np.asarray(outside.any(axis=1))

    @cached_property
    def held_out_maps(self) -> tuple[float | None, float | None]:
        """``held_out_map`` before and after optimisation."""
        return self.held_out_map(self.before), self.held_out_map(self.after)

    @cached_property
    def linked_map(self) -> float | None:
        """Held-out MAP of linked search."""
        return self._map(
            self.after, partial(linked_distances, pairs=self.pairs.among(self.database))
        )

    @property
    def pairs(self) -> Pairs:
        """The training pairs, as positions in ``bags``."""
        return Pairs(self.trained[self.encoder.pairs_], self.encoder.similar_)

    @property
    def supervised(self) -> bool:
        """Whether there were pairs to learn from. If not, the prototypes are at their start."""
        return len(self.encoder.pairs_) > 0

    def held_out_map(self, features: Floats) -> float | None:
        """MAP by all bags' ``features``. None without labels, or with nothing to find or miss."""
        return self._map(features, feature_distances)

    def _map(self, features: Floats, between: Callable[[Floats, Floats], Floats]) -> float | None:
        labels, queries = self.bags.labels, self.held_out
        if labels is None or not has_classes(self.bags):
            return None
        if not np.isin(labels[queries], labels[self.database]).any():
            return None
        distances = between(features[queries], features[self.database])
        scores = QueryScores.of(distances, labels[queries], labels[self.database])
        return float(np.nanmean(scores.average_precision))


def has_classes(bags: Bags) -> bool:
    """Whether the labels can tell hits from misses. Measured values, such as activities, cannot."""
    labels = bags.labels
    if labels is None or len(bags.classes) < 2:
        return False
    return not (is_numeric(labels) and (labels % 1).any())


def study_split(bags: Bags, random_state: Seed) -> tuple[Ints, Ints]:
    """The database and the queries of a study whose encoder has this seed."""
    return hold_out(bags, _ONE_QUERY_IN, seeded(random_state))


def usual_prototype_count(bags: Bags, random_state: int | None) -> int:
    """A number of prototypes to begin with. In a plane, few enough to follow by eye."""
    classes = min(len(bags.classes), 32) if has_classes(bags) else 0
    usual = max(3, classes) if bags.n_features <= 2 else min(32, max(2, len(bags) // 2))
    database, _ = study_split(bags, random_state)
    return min(usual, int(bags.sizes[database].sum()))


def study_prototypes(
    bags: BagsLike,
    encoder: PrototypeEncoder,
    *,
    pairs: ArrayLike | None = None,
    similar: ArrayLike | None = None,
    use_labels: bool = True,
    progress: Progress | None = None,
) -> Study:
    """Hold a fifth of the bags out as queries, and fit a copy of an encoder to the others.

    Parameters
    ----------
    bags : Bags or sequence of arrays of shape (instances, features)
    encoder : PrototypeEncoder
        Its seed also chooses the queries.
    pairs, similar : arrays of shape (pairs, 2) and (pairs,), optional
        Pairs of any bags, as for ``PrototypeEncoder.fit``. They overrule the classes.
    use_labels : bool, default True
        Whether pairs are also drawn from the classes of the bags that are not held out.
    progress : callable, optional
        Is told the finished share of the work, and can stop it by raising.

    Returns
    -------
    Study

    Examples
    --------
    >>> import milviz
    >>> bags = milviz.make_three_class(bags_per_class=10, random_state=0)
    >>> from milviz.evaluation.prototypes import study_prototypes
    >>> study = study_prototypes(bags, milviz.PrototypeEncoder(3, random_state=0))
    >>> len(study.database), len(study.held_out)
    (24, 6)
    """
    bags, encoder = as_bags(bags), clone(encoder)
    database, queries = study_split(bags, encoder.random_state)
    use_labels = use_labels and has_classes(bags) and len(bags.view(database).classes) > 1
    trained, marks = database, Pairs.none()
    if pairs is None and similar is None:
        if not use_labels:
            encoder.set_params(max_iter=0)
        encoder.fit(bags.view(trained), progress=progress)
    else:
        known = marks = checked_pairs(
            bags, [] if pairs is None else pairs, [] if similar is None else similar
        )
        if use_labels:
            known = _with_sampled(known, bags, database, encoder)
        trained = np.union1d(database, known.positions)
        places = known.among(trained).positions
        encoder.fit(bags.view(trained), pairs=places, similar=known.similar, progress=progress)
    before, after = encoder.transform(bags, step=0), encoder.transform(bags)
    plane = _plane(bags, encoder)
    return Study(bags, database, queries, trained, encoder, before, after, plane, marks)


def _with_sampled(given: Pairs, bags: Bags, database: Ints, encoder: PrototypeEncoder) -> Pairs:
    random = seeded(encoder.random_state)
    drawn = sample_pairs(np.asarray(bags.labels)[database], encoder.pairs_per_bag, random)
    return given + Pairs(database[drawn.positions], drawn.similar).without(given.positions)


def _plane(bags: Bags, encoder: PrototypeEncoder) -> Projection:
    """The features themselves up to two; above, the standardised ones' principal components."""
    if bags.n_features <= 2:
        return Projection.fit(bags.instances, bags.feature_names)
    scaling = encoder.scaling_
    sample = bags.instances[:: 1 + bags.n_instances // _PROJECTED_INSTANCES]
    plane = Projection.principal(scaling.to_standard(sample))
    origin, axes = scaling.to_original(plane.origin), plane.axes / scaling.scale[:, None]
    return Projection(origin, axes, plane.titles)
