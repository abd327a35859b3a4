"""The outcome of cross-validating one method, or of judging scores as they stand."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from milviz.arrays import AnyArray, Bools, Floats, Ints
from milviz.bags.checks import read_only
from milviz.bags.indexes import position_of
from milviz.bags.splits import left_out_together
from milviz.bags.targets import Binary, Target
from milviz.bags.targets.base import mean_scores
from milviz.runtime.tabular import Tabular
from milviz.runtime.wording import counted

if TYPE_CHECKING:
    from milviz.dissimilarity import Distance

Standardize = bool | Literal["once", "unbounded"]
"""True fits the scaling on each fold's training bags; "once" on all bags, test bags included."""


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(Tabular):
    """Every bag's out-of-fold score in every repeat, and the figures that follow from them.

    Scores that were given to ``scored`` make one fold, and the result ``is_given``.

    It also has the ``figures`` of its target: for classes ``auc``, ``class_aucs``, ``fold_aucs``,
    ``average_precision``, ``balanced_accuracy`` and ``confusion``; for a number ``r2``,
    ``spearman``, ``rmse`` and ``mae``; for a time to an event ``c_index``.

    Attributes
    ----------
    score, interval
        The main score, and its 95% interval. That is ``auc`` for classes and ``r2`` for numbers.
    folds : array of shape (repeats, bags)
        The fold that tested each bag. Below zero for a bag that ``hold_out`` never tests.
    scores : array of shape (repeats, bags), or (repeats, bags, classes) for all classes
        High for ``positive``; or highest for the predicted class; or the predicted number.
    instance_scores : array or None
        Out of fold too, and averaged over the repeats.
    groups : array or None
        Those that the folds kept together. ``notes`` say where milviz found any itself.
    held_out : tuple of str
        The value of the column ``hold_out`` that each fold tested.
    chosen : tuple of dict
        What each fold's training bags decided, such as k.
    distance : Distance or None
        The measure and instance metric that the method compares bags by, if it has one.
    seconds : float
        The CPU time that the method would take alone.
    """

    method: str
    title: str
    family: str
    target: Target
    ids: AnyArray
    folds: Ints
    scores: Floats
    standardize: Standardize
    seconds: float
    chosen: tuple[Mapping[str, float], ...] = ()
    instance_scores: Floats | None = None
    groups: AnyArray | None = None
    hold_out: str | None = None
    held_out: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    distance: Distance | None = None
    within: str | None = None

    def __post_init__(self) -> None:
        for part in fields(self):
            if isinstance(value := getattr(self, part.name), np.ndarray):
                value.flags.writeable = False

    def __getattr__(self, name: str) -> Any:
        # While a result is being unpickled, it has no target yet.
        offered = getattr(vars(self).get("target"), "figures", ())
        if name not in offered:
            raise AttributeError(f"This result has no {name}. It has {', '.join(offered)}.")
        value = getattr(self.tested_target, name)(*self.outcomes)
        return vars(self).setdefault(name, value if np.isscalar(value) else read_only(value))

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.target.figures]

    def _headline(self) -> str:
        once = ", scaled once on all bags" if self.standardize == "once" else ""
        positive = "" if self.positive is None else f", positive class {self.positive}"
        folds = (
            f"{self.hold_out} held out" if self.hold_out else f"{self.repeats}×{self.n_folds} folds"
        )
        folds = "scores as they stand" if self.is_given else folds
        folds += f", within {self.within}" if self.within else ""
        notes = "".join(f"\n{note}" for note in self.notes)
        return (
            f"Evaluation of {self.method}: {self.target.score_name} {self.score:.3f} "
            f"({self.interval[0]:.3f} to {self.interval[1]:.3f}){positive}, {folds}{once}{notes}"
        )

    @property
    def is_given(self) -> bool:
        """Whether the scores are another model's, so that milviz knows of no folds behind them."""
        return self.family == "given"

    @property
    def origin(self) -> str:
        """What to call the scores, before a word such as "score" or "risk"."""
        return "given" if self.is_given else "out-of-fold"

    @property
    def task(self) -> str:
        return self.target.task

    @property
    def labels(self) -> AnyArray:
        return self.target.labels

    @property
    def positive(self) -> Any:
        """The class that stands against the rest, if one does."""
        return getattr(self.target, "positive", None)

    @property
    def is_positive(self) -> Bools:
        return np.asarray(self.labels == self.positive)

    @property
    def classes(self) -> AnyArray:
        """In the order of the columns of ``scores``, and of both axes of ``confusion``."""
        return self.target.classes

    @property
    def repeats(self) -> int:
        return len(self.folds)

    @property
    def n_folds(self) -> int:
        return int(self.folds.max()) + 1

    @property
    def tested(self) -> Bools:
        return np.asarray(self.folds[0] >= 0)

    @cached_property
    def tested_target(self) -> Target:
        return self.target[self.tested]

    @property
    def outcomes(self) -> tuple[Floats, Ints]:
        """The scores and folds of the tested bags, as ``tested_target`` takes them."""
        return self.scores[:, self.tested], self.folds[:, self.tested]

    @property
    def units(self) -> Ints:
        """A number for each tested bag, which the bags of a group share."""
        groups = None if self.groups is None else self.groups[self.tested]
        return left_out_together(int(self.tested.sum()), groups)

    @cached_property
    def score(self) -> float:
        return self.tested_target.score(*self.outcomes)

    @cached_property
    def interval(self) -> tuple[float, float]:
        """Where the main score would lie on many more such bags. NaN if one group was tested."""
        if not self.units.any():
            return math.nan, math.nan
        return self.tested_target.interval(*self.outcomes, self.units)

    @cached_property
    def chance_band(self) -> tuple[float, float]:
        """Where luck alone leaves the main score, 19 times in 20."""
        return self.tested_target.chance_band(self.outcomes[1], self.units)

    @cached_property
    def fold_scores(self) -> Floats:
        """The main score of each fold alone, as (repeats, folds). NaN where there is none."""
        return read_only(self.tested_target.fold_scores(*self.outcomes))

    @property
    def held_out_scores(self) -> dict[str, float]:
        """The main score of each value of ``hold_out``. NaN for one that cannot be scored."""
        return dict(zip(self.held_out, self.fold_scores[0].tolist(), strict=False))

    @property
    def sd(self) -> float:
        """The SD of the repeats' main scores, as in the 2011 paper. NaN for a single repeat."""
        return self.spread if self.repeats > 1 else math.nan

    @cached_property
    def spread(self) -> float:
        """``sd``, or for a single repeat the standard error over its folds."""
        scores, folds = self.outcomes
        if self.repeats > 1:
            repeats = zip(scores[:, None], folds[:, None], strict=True)
            return float(np.std([self.tested_target.score(*each) for each in repeats], ddof=1))
        known = self.fold_scores[np.isfinite(self.fold_scores)]
        return float(known.std(ddof=1) / np.sqrt(len(known))) if len(known) > 1 else math.nan

    @property
    def mean_scores(self) -> Floats:
        """Each bag's out-of-fold score, averaged over the repeats."""
        return mean_scores(self.scores)

    @property
    def predictions(self) -> AnyArray:
        """Each bag's class or number, from ``mean_scores``. Only those of ``tested`` bags count."""
        return self.target.predict(self.mean_scores)

    @property
    def score_text(self) -> str:
        """The main score and its 95% interval, such as "89.9 (80 to 95)"."""
        return f"{self.target.text(self.score)} ({self._range_text(*self.interval)})"

    @property
    def chance_text(self) -> str:
        return self._range_text(*self.chance_band)

    def _range_text(self, low: float, high: float) -> str:
        start, end = (self.target.text(each, rough=True) for each in (low, high))
        if math.isnan(low):
            return "no interval"
        return f"below {end}" if math.isinf(low) else f"{start} to {end}"

    def against_rest(self, label: Any) -> Evaluation:
        """Of a result for all classes, one class's scores, as if it had been the positive one."""
        column, of_instances = self.classes.tolist().index(label), self.instance_scores
        return replace(
            self,
            target=replace(
                Binary.of(self.labels, label),
                sites=self.target.sites,
                threshold=self.target.threshold,
            ),
            scores=self.scores[..., column],
            instance_scores=None if of_instances is None else of_instances[:, column],
        )

    def for_bag(self, position: int | str) -> Evaluation:
        """The result with one score a bag: of all classes, that of the class this bag was given."""
        position = position_of(self.ids, position)
        return self.against_rest(self.predictions[position]) if self.target.score_shape else self

    def _table(self) -> dict[str, AnyArray]:
        """A row for each bag in each repeat: its id, label, fold, score and any group."""
        return score_columns([self])


class Comparison(Tabular, dict[str, Evaluation]):
    """Each method's result, by its name. ``to_frame()`` has a row for each method."""

    def _headline(self) -> str:
        notes = dict.fromkeys(note for result in self.values() for note in result.notes)
        where = "bags" if any(each.is_given for each in self.values()) else "folds"
        return "\n".join([f"{counted(len(self), 'method')} on the same {where}", *notes])

    def _table(self) -> dict[str, list[Any]]:
        results = list(self.values())
        return {
            "method": list(self),
            results[0].target.score_name if results else "score": [each.score for each in results],
            "low": [each.interval[0] for each in results],
            "high": [each.interval[1] for each in results],
            "family": [each.family for each in results],
            "seconds": [each.seconds for each in results],
        }


def score_columns(results: Iterable[Evaluation]) -> dict[str, AnyArray]:
    """The columns of a table with a row for each method, repeat and bag."""
    tables = list(map(_score_table, results))
    return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}


def _score_table(result: Evaluation) -> dict[str, AnyArray]:
    repeat, bag = np.nonzero(result.folds >= 0)
    fold = result.folds[repeat, bag]
    table = {"method": np.full(len(bag), result.method), "bag": result.ids[bag]}
    table |= {"label": result.labels[bag], "repeat": repeat, "fold": fold}
    table |= result.target[bag].columns(result.scores[repeat, bag])
    if result.groups is not None:
        table["group"] = result.groups[bag]
    if result.hold_out is not None:
        table["held out"] = np.array(result.held_out)[fold]
    if result.target.sites is not None:
        table["within"] = result.target.sites[bag]
    return table
