"""An encoder trained on most of the bags, with the others held out as queries."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone

from milviz.arrays import Bools, Floats, Ints
from milviz.bags import Bags, BagsLike, as_bags
from milviz.bags.grouping import grouped
from milviz.bags.splits import hold_out, left_out_together
from milviz.decomposition.projection import Projection
from milviz.retrieval.encoder import PrototypeEncoder
from milviz.retrieval.links import linked_distances
from milviz.retrieval.pairs import Pairs, checked_pairs, sample_pairs
from milviz.retrieval.parameters import Seed, seeded
from milviz.retrieval.scores import QueryScores
from milviz.retrieval.search import feature_distances
from milviz.runtime.parallel import Progress
from milviz.runtime.tabular import Tabular

_ONE_QUERY_IN = 5
QUERY_SHARE = 1 / _ONE_QUERY_IN
_PROJECTED_INSTANCES = 20_000
FEWEST_NEW_PAIRS = 10
"""A fit on fewer would teach next to nothing, and would move every list by luck."""


@dataclass(frozen=True)
class Study(Tabular):
    """``database``, ``queries`` and ``trained`` are positions in ``bags``.

    ``trained`` is the database, and any queries in the user's pairs that it learned from.
    ``before`` and ``after`` are all bags' features. ``plane`` maps instances and prototypes to a
    picture. ``marks`` are the user's own pairs.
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
        """The queries that had no part in training, and nor had any bag of their group."""
        units = left_out_together(len(self.bags), self.bags.groups)
        return self.queries[~np.isin(units[self.queries], units[self.trained])]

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

    @property
    def held_out_maps(self) -> tuple[float | None, float | None]:
        """``held_out_map`` before and after optimisation."""
        before, after = (self.maps_and_chances[stage] for stage in ("before", "after"))
        return (before[0], after[0]) if before and after else (None, None)

    @property
    def linked_map(self) -> float | None:
        """Held-out MAP of linked search."""
        return None if (found := self.maps_and_chances["linked"]) is None else found[0]

    @cached_property
    def maps_and_chances(self) -> dict[str, tuple[float, float] | None]:
        """For each of the study's own searches, held-out MAP and what shuffled labels give."""
        linked = partial(linked_distances, pairs=self.pairs.among(self.database))
        return {
            "before": self._map(self.before, feature_distances),
            "after": self._map(self.after, feature_distances),
            "linked": self._map(self.after, linked),
        }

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
        return None if (found := self._map(features, feature_distances)) is None else found[0]

    def _headline(self) -> str:
        before, after = self.held_out_maps
        score = "" if after is None else f" Held-out MAP goes from {before:.2f} to {after:.2f}."
        return f"Bag features on prototypes, from {len(self.trained):,} training bags.{score}"

    def _table(self) -> dict[str, Any]:
        bags = self.bags
        return {
            "bag": bags.ids,
            **({} if bags.labels is None else {"label": bags.labels}),
            "role": np.where(np.isin(range(len(bags)), self.held_out), "held out", "training"),
            **{f"prototype {u}": column for u, column in enumerate(self.after.T, start=1)},
        }

    def _map(
        self, features: Floats, between: Callable[[Floats, Floats], Floats]
    ) -> tuple[float, float] | None:
        labels, queries = self.bags.labels, self.held_out
        if labels is None or not has_classes(self.bags):
            return None
        if not np.isin(labels[queries], labels[self.database]).any():
            return None
        distances = between(features[queries], features[self.database])
        scores = QueryScores.of(distances, labels[queries], labels[self.database])
        return float(np.nanmean(scores.average_precision)), float(np.nanmean(scores.chance[:, 1]))


def has_classes(bags: Bags) -> bool:
    """Whether the labels can tell hits from misses. Measured values, such as activities, cannot."""
    return bags.label_type not in (None, "number") and len(bags.classes) > 1


def study_split(bags: Bags, random_state: Seed) -> tuple[Ints, Ints]:
    """The database and the queries of a study whose encoder has this seed."""
    return hold_out(grouped(bags), _ONE_QUERY_IN, seeded(random_state))


def usual_prototype_count(bags: Bags, random_state: int | None) -> int:
    """A number of prototypes to begin with. In a plane, few enough to follow by eye."""
    classes = min(len(bags.classes), 32) if has_classes(bags) else 0
    usual = max(3, classes) if bags.n_features <= 2 else min(32, max(2, len(bags) // 2))
    database, _ = study_split(bags, random_state)
    return min(usual, int(bags.sizes[database].sum()))


def new_pairs(bags: Bags, pairs: Pairs, use_labels: bool) -> int:
    """How many of the user's pairs say something that the classes in use do not."""
    if not (use_labels and has_classes(bags)):
        return len(pairs)
    first, second = np.asarray(bags.labels)[pairs.positions.T]
    return int(((first == second) != pairs.similar).sum())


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
        Pairs of any bags, as for ``PrototypeEncoder.fit``. They overrule the classes. The encoder
        learns from them once ten say something that the classes do not. Until then they act only
        as marks in ``search``.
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
    bags, encoder = grouped(as_bags(bags)), clone(encoder)
    database, queries = study_split(bags, encoder.random_state)
    use_labels = use_labels and has_classes(bags) and len(bags.view(database).classes) > 1
    trained, marks = database, Pairs.none()
    if pairs is not None or similar is not None:
        marks = checked_pairs(
            bags, [] if pairs is None else pairs, [] if similar is None else similar
        )
    if new_pairs(bags, marks, use_labels) < FEWEST_NEW_PAIRS:
        if not use_labels:
            encoder.set_params(max_iter=0)
        encoder.fit(bags.view(trained), progress=progress)
    else:
        known = _with_sampled(marks, bags, database, encoder) if use_labels else marks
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
