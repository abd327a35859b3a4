"""For a few telling instances in hundreds: find some by their neighbours, then learn their look."""

from collections.abc import Iterator
from copy import copy

import numpy as np

from milviz.arrays import AnyArray, Bools, Floats, Ints
from milviz.bags import Bags
from milviz.bags.splits import Split, left_out_together
from milviz.bags.targets import Binary, Classes
from milviz.classifiers.base import InstanceClassifier
from milviz.classifiers.composed import Chosen, Composed, Head
from milviz.classifiers.concept.attention import OnComponents
from milviz.classifiers.concept.detector import Detector
from milviz.classifiers.concept.neighbourhood import Neighbourhood
from milviz.classifiers.matrices import Matrices

_SEARCHED_BAGS, _FEWEST_A_CLASS = 200, 20
# In units of a usual instance's distance from the centre.
_HEIGHT = 0.5
_LEAST_GAP = 0.01


class _OnSphere(OnComponents):
    """Each instance's direction, as seen from a point above the centre of the components.

    In many dimensions, instances near the centre are everyone's neighbours. On a sphere none is.
    """

    def __call__(self, bags: Bags, matrices: Matrices | None = None) -> AnyArray:
        return np.fromiter(map(self._directions, bags), object, len(bags))

    def _directions(self, bag: Floats) -> AnyArray:
        points = self.components_(bag)
        points = np.insert(points, 0, _HEIGHT * np.sqrt(points.shape[1]), axis=1)
        return np.asarray(points / np.linalg.norm(points, axis=1, keepdims=True))


class _Search:
    """The bags that are searched for witnesses. Their neighbours are found once, for all folds."""

    def __init__(self, items: AnyArray, target: Classes, groups: AnyArray | None) -> None:
        owners = left_out_together(len(items), groups)
        most = max(_SEARCHED_BAGS // len(target.masks), _FEWEST_A_CLASS)
        self.lent = np.sort(np.concatenate([_in_turn(m, owners)[:most] for m in target.masks]))
        self.bags, self.owners = items[self.lent], owners[self.lent]
        is_settled = isinstance(target, Binary) and not target.is_open
        self.masks = target.masks[: 1 if is_settled else None, self.lent]
        self.neighbours = Neighbourhood(self.bags, self.owners, self.masks.max(axis=0))

    def detectors(self, train: Ints) -> Iterator[Detector]:
        """One for each class that may have witnesses, from the labels of ``train`` alone."""
        seen = np.isin(self.lent, train)
        for members in self.masks:
            evidence = self.neighbours.evidence(members & seen, ~members & seen)
            yield Detector.fit(self.bags[seen], members[seen], self.owners[seen], evidence[seen])


def _in_turn(members: Bools, owners: Ints) -> Ints:
    """A class's bags, with one of each owner first, so that a few of them reach every fold."""
    bags = np.random.default_rng(0).permutation(np.flatnonzero(members))
    firsts = bags[np.sort(np.unique(owners[bags], return_index=True)[1])]
    return np.concatenate([firsts, bags[~np.isin(bags, firsts)]])


class _Witnesses(Head):
    def fit(self, items: AnyArray, target: Classes, groups: AnyArray | None) -> Chosen:
        self._learn(_Search(items, target, groups), np.arange(len(items)))
        return {}

    def held_out(
        self, items: AnyArray, target: Classes, groups: AnyArray | None, splits: list[Split]
    ) -> Floats:
        scores, head = np.zeros(target.answers.shape), copy(self)
        search = _Search(items, target, groups)
        for train, test in splits:
            head._learn(search, train)
            scores[test] = head(items[test])
        return scores

    def _learn(self, search: _Search, train: Ints) -> None:
        self.detectors, self.sign = list(search.detectors(train)), 1
        # Of two classes whose names do not say which has the witnesses, the clearer one has.
        if len(self.detectors) == 2:
            clearer = int(np.argmax([each.gap for each in self.detectors]))
            self.detectors, self.sign = [self.detectors[clearer]], (1, -1)[clearer]

    def __call__(self, items: AnyArray) -> Floats:
        tops = np.array([self._detected(bag).max(axis=0) for bag in items])
        if len(self.detectors) == 1:
            return np.asarray(self.sign * tops[:, 0])
        # A class with no witnesses has a detector of noise, and is known by the lack of others'.
        tops *= [max(each.gap, _LEAST_GAP) for each in self.detectors]
        rivals = [np.delete(tops, own, axis=1).max(axis=1) for own in range(tops.shape[1])]
        return np.asarray(tops - np.transpose(rivals))

    def instance_scores(self, items: AnyArray) -> Floats:
        scores = self.sign * np.concatenate([self._detected(bag) for bag in items])
        return scores[:, 0] if len(self.detectors) == 1 else scores

    def _detected(self, bag: Floats) -> Floats:
        return np.column_stack([detect(bag) for detect in self.detectors])


class RareClassifier(Composed, InstanceClassifier):
    """Seeks a kind of instance that only one class has, even if its bags hold just two or three.

    A k-d tree finds about the 32 nearest neighbours of each instance, in other bags. The first
    witnesses are the instances whose neighbours are most clearly in positive bags. Kernel ridge
    regression sets them against the likeliest instances of negative bags, and its scores choose
    both again, three times. A bag's score is that of its best instance.

    The classes share the 200 bags that are searched, but each may lend 20. With more than two
    classes, each has its own search, and a class with no witnesses wins where no others are found.
    Of two classes whose names do not say which is positive, either may have the witnesses: those
    of the negative class then get the lowest instance scores.

    Parameters
    ----------
    n_components : int
        Instances are compared on this many principal components of the training instances.

    Examples
    --------
    >>> bags = np.random.default_rng(0).normal(size=(40, 200, 2))
    >>> bags[1::2, 7] += 6
    >>> model = RareClassifier().fit(bags, np.arange(40) % 2)
    >>> int(model.instance_scores(bags[1:2]).argmax())
    7
    """

    head_: _Witnesses

    def __init__(self, n_components: int = 48) -> None:
        self.n_components = n_components

    def _representation(self) -> _OnSphere:
        return _OnSphere(self.n_components)

    def _head(self) -> _Witnesses:
        return _Witnesses()

    def _score_instances(self, bags: Bags) -> Floats:
        return self.head_.instance_scores(self.representation_(bags))
