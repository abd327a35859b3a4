"""New bags under a fitted model: what it calls them, how sure it is, and what they resemble."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from milviz.arrays import AnyArray, Bools, Floats, Ints
from milviz.bags import Bags, BagsLike, as_bags
from milviz.bags.grouping import grouping
from milviz.bags.rows import sampled_rows
from milviz.bags.splits import left_out_together
from milviz.bags.targets import Binary, Classes, Target
from milviz.classifiers.model import BagModel, ClassificationModel
from milviz.dissimilarity import MeasureLike, estimate_pairwise, pairwise
from milviz.dissimilarity.block import MetricLike
from milviz.dissimilarity.measures import APPROXIMATE
from milviz.errors import DataError
from milviz.evaluation.cost import estimate_evaluation
from milviz.evaluation.plan import quick_measure
from milviz.evaluation.result import Evaluation
from milviz.inspection.instances import most_telling
from milviz.runtime.estimate import Estimate
from milviz.runtime.parallel import Progress, part_of
from milviz.runtime.wording import counted, listed

if TYPE_CHECKING:
    import pandas as pd

_NEAREST = _TELLING = 3
# So many known bags show how far a bag usually lies from its nearest.
_MOST_SPACINGS = 100
_FENCE = 3.0
# One on all the bags, and five to calibrate the probabilities.
_FITS = 6


@dataclass(frozen=True, eq=False)
class Prediction:
    """What ``milviz.predict`` says of each new bag.

    Attributes
    ----------
    bags : Bags
        The new bags.
    scores : array
        As in ``Evaluation.scores``, for one repeat.
    predictions : array
        Each bag's class or number.
    probabilities : array of shape (bags, classes), or None
        For each of ``target.classes``. None for numbers, and if a class had one known bag.
    nearest, dissimilarities : arrays of shape (bags, 3)
        The positions among ``known_ids`` of the nearest known bags, and how far they are.
    far : array of bool
        Whether a bag lies much further from all known bags than they do from each other.
    instance_scores : array or None
        For each row of ``bags.instances``, how much it speaks for the class that its bag was given.
        With two classes, how much it speaks for the positive one.
    """

    bags: Bags
    target: Target
    known_ids: AnyArray
    known_groups: AnyArray | None
    scores: Floats
    probabilities: Floats | None
    nearest: Ints
    dissimilarities: Floats
    far: Bools
    instance_scores: Floats | None

    @property
    def predictions(self) -> AnyArray:
        return self.target.predict(self.scores)

    @property
    def truth(self) -> AnyArray | None:
        """The new bags' own labels in the terms of ``predictions``, if they are of that kind."""
        labels, target = self.bags.labels, self.target
        if labels is None:
            return None
        if not isinstance(target, Classes):
            return labels if labels.dtype.kind in "biuf" else None
        known = np.unique(target.labels)
        # One file may have "Tumour" or 1.0 where the other has "tumour" or 1.
        exact, loose = ({form(each): each for each in known.tolist()} for form in (str, _loosely))
        found = [exact.get(str(each), loose.get(_loosely(each))) for each in labels.tolist()]
        if None in found:
            return None
        truth = np.array(found)
        return target.predict(truth == target.positive) if isinstance(target, Binary) else truth

    @property
    def test(self) -> Evaluation | None:
        """The external test, if the new bags have labels and every class is among them."""
        truth, target = self.truth, self.target
        needed = len(target.classes) if isinstance(target, Classes) else 2
        if truth is None or len(np.unique(truth)) < needed:
            return None
        return Evaluation(
            "model",
            "On the new bags",
            "mixed",
            target.of(truth, target.sides[0] if len(target.sides) else None),
            self.bags.ids,
            np.zeros((1, len(truth)), np.int64),
            self.scores[None],
            standardize=False,
            seconds=0.0,
            groups=grouping(self.bags, truth).groups,
        )

    def columns(self) -> dict[str, AnyArray]:
        """A table with a row for each new bag."""
        table = {"bag": self.bags.ids, "predicted": self.predictions}
        shares = {}
        if self.probabilities is not None and isinstance(self.target, Classes):
            classes = self.target.classes
            given = classes.searchsorted(self.predictions)
            table["probability"] = self.probabilities[np.arange(len(given)), given]
            shares = {f"probability {c}": self.probabilities[:, at] for at, c in enumerate(classes)}
        if self.bags.labels is not None:
            table["label"] = self.bags.labels
        table["far from known bags"] = self.far
        table["nearest known bags"] = np.array(list(map("; ".join, self.known_ids[self.nearest])))
        table["dissimilarity to nearest"] = self.dissimilarities[:, 0]
        if self.instance_scores is not None:
            table["most telling instances"] = np.array(self._telling(self.instance_scores))
        return table | shares

    def to_frame(self) -> pd.DataFrame:
        """``columns`` as a DataFrame."""
        import pandas as pd

        return pd.DataFrame(self.columns())

    def _telling(self, scores: Floats) -> list[str]:
        names, cells = self.bags.instance_names, []
        for rows in map(self.bags.rows, range(len(self.bags))):
            top = most_telling(scores[rows], _TELLING)
            places = top.rows[: top.ranked]
            named = [f"#{at}" for at in places] if names is None else names[rows][places].tolist()
            if top.tied:
                named.append(f"({'then ' * bool(named)}{top.tied:,} with the same score)")
            cells.append("; ".join(map(str, named)))
        return cells

    def summary(self) -> str:
        """The outcome in a sentence or two: the external test, or else what was predicted."""
        bags, truth, test = counted(len(self.bags), "new bag"), self.truth, self.test
        parts = [] if test is None else [f"{test.target.score_name} {test.score_text}"]
        if isinstance(self.target, Classes) and truth is not None:
            parts.append(f"{(truth == self.predictions).sum():,} called rightly")
        if parts:
            brackets = "" if test is None else " In brackets: a 95% interval."
            return f"External test on {bags}: {', and '.join(parts)}.{brackets}"
        if not isinstance(self.target, Classes):
            return f"{bags}, predicted from {self.scores.min():.4g} to {self.scores.max():.4g}."
        calls = zip(*np.unique(self.predictions, return_counts=True), strict=True)
        return f"{bags}: {listed(f'{count:,} called {name}' for name, count in calls)}."

    def cautions(self) -> list[str]:
        """A sentence for each reason to doubt the predictions, or the test."""
        bags, found = self.bags, []
        if self.far.any():
            found.append(
                f"Far from all known bags, so that the prediction is a guess: "
                f"{listed(bags.ids[self.far])}."
            )
        if bags.labels is None:
            return found
        if self.truth is None:
            found.append(
                f"The new bags' labels ({listed(bags.classes)}) are not all of a kind that the "
                "known bags have, so there is no test."
            )
        seen = self.dissimilarities[:, 0] == 0
        if bags.groups is not None and self.known_groups is not None:
            seen |= np.isin(bags.groups.astype(str), self.known_groups.astype(str))
        if seen.any() and self.truth is not None:
            found.append(
                "The test is not wholly external, as these are no different from a known bag, or "
                f"have the group of one: {listed(bags.ids[seen])}."
            )
        return found


def _loosely(label: object) -> str:
    return str(label).casefold().removesuffix(".0")


def predict(
    model: BagModel,
    known: BagsLike,
    new: BagsLike,
    measure: MeasureLike = "mean_min",
    *,
    metric: MetricLike = "sqeuclidean",
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> Prediction:
    """Score new bags, and set each beside the known bags that it is nearest to.

    Parameters
    ----------
    model : estimator
        From ``milviz.fit``.
    known : Bags or list of 2-D arrays
        The bags that it was fitted on.
    new : Bags or list of 2-D arrays
        Named features are matched by name. With labels, these bags are an external test.
    measure, metric, n_jobs, progress
        As for ``pairwise``. They find the nearest known bags, and do not affect the predictions.

    Returns
    -------
    Prediction

    Examples
    --------
    >>> import milviz
    >>> known, new = (milviz.make_three_class(10, random_state=seed) for seed in (0, 1))
    >>> prediction = milviz.predict(milviz.fit(known, "simple_mil"), known, new)
    >>> list(prediction.columns())[:3], prediction.test.auc > 0.9
    (['bag', 'predicted', 'probability'], True)
    """
    known, new = as_bags(known), as_bags(new)
    reference, prepared = model.prepare(known), model.prepare(new)
    if len(known) != len(model.target_.labels):
        raise DataError(
            f"The model was fitted on {len(model.target_.labels)} bags, but {len(known)} are given "
            "as known."
        )
    scores = model.score_prepared(prepared)
    sample = sampled_rows(len(known), _MOST_SPACINGS)
    middle = len(new) / (len(new) + len(sample))
    options: dict[str, Any] = {"measure": measure, "metric": metric, "n_jobs": n_jobs}
    # Only in the same precision is a copy of a known bag at exactly zero from it.
    is_alike = new.dtype == known.dtype or new.is_large
    alike = prepared if is_alike else model.prepare(new.replace(dtype=known.dtype))
    to_known = pairwise(alike, reference, **options, progress=part_of(progress, 0, middle))
    among_known = pairwise(
        reference if len(sample) == len(known) else reference.view(sample),
        reference,
        **options,
        progress=part_of(progress, middle, 1),
    )
    nearest = np.argsort(to_known, axis=1, kind="stable")[:, :_NEAREST]
    is_calibrated = isinstance(model, ClassificationModel) and model.calibration_ is not None
    return Prediction(
        new,
        model.target_,
        known.ids,
        known.groups,
        scores,
        model.probabilities(scores) if is_calibrated else None,
        nearest,
        np.take_along_axis(to_known, nearest, axis=1),
        to_known.min(axis=1) > _far_beyond(among_known, sample, known),
        _for_given_class(model.score_prepared_instances(prepared), scores, new),
    )


def _far_beyond(among_known: Floats, sample: Ints, known: Bags) -> float:
    """Tukey's outer fence of the known bags' spacing, and no less than its 95th percentile."""
    units = left_out_together(len(known), known.groups)
    spacings = np.where(units[sample, None] == units, np.inf, among_known).min(axis=1)
    if np.isinf(spacings).any():
        return np.inf
    low, high, top = np.quantile(spacings, [0.25, 0.75, 0.95])
    return float(max(high + _FENCE * (high - low), top))


def _for_given_class(of_instances: Floats | None, scores: Floats, bags: Bags) -> Floats | None:
    if of_instances is None or of_instances.ndim == 1:
        return of_instances
    given = scores.argmax(axis=1)[bags.bag_of_instance, None]
    return np.take_along_axis(of_instances, given, axis=1).ravel()


def measure_for(method: str, known: Bags, new: Bags, metric: str, other: str = "mean_min") -> str:
    """What to find the nearest bags by: the method's own measure or else ``other``, made quick."""
    n_rows = len(new) + min(len(known), _MOST_SPACINGS)
    return quick_measure(known, method.rpartition("+")[0] or other, metric, n_rows)


def estimate_prediction(
    known: Bags, new: Bags, method: str, measure: str, *, task: str, metric: str
) -> Estimate:
    """What ``fit`` and then ``predict`` will cost, from the data's sizes alone."""
    fits = 1 if task == "regression" else _FITS
    fitting = estimate_evaluation(known, [method], 1, fits, metric=metric, task=task, n_jobs=1)
    rows = new.n_instances / known.n_instances + min(_MOST_SPACINGS / len(known), 0.5)
    # An approximation reads all the known bags for each of the two matrices, however few rows.
    matrices = 2 + rows if measure.startswith(APPROXIMATE) else 2 * rows
    return fitting + estimate_pairwise(known, measure, metric=metric).times(matrices)
