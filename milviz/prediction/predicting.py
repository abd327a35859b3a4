"""``milviz.predict``: score new bags, and set each beside the known bags."""

from functools import partial

import numpy as np

from milviz.arrays import AnyArray, Bools, Floats, Ints
from milviz.bags import Bags, BagsLike
from milviz.bags.neighbourhoods import with_neighbourhoods_of
from milviz.bags.rows import sampled_rows
from milviz.bags.scaling import BoundedScaling, with_names
from milviz.bags.splits import left_out_together
from milviz.bags.targets import TARGETS, Classes, Numeric
from milviz.classifiers.model import BagModel
from milviz.dissimilarity import Distance, DistanceLike, estimate_pairwise, pairwise
from milviz.dissimilarity.block import MetricLike
from milviz.errors import DataError
from milviz.evaluation.cost import estimate_evaluation
from milviz.io.projecting import projected_like
from milviz.prediction.result import Prediction
from milviz.prediction.seen import copies_of_known, of_known_patients
from milviz.runtime.estimate import Estimate
from milviz.runtime.parallel import Progress, part_of

_NEAREST = 3
# So many known bags show how far a bag usually lies from its nearest.
_MOST_SPACINGS = 100
_FENCE = 3.0
_MOST_STRAY_FEATURES = 0.1
# One on all the bags, and five to calibrate the probabilities or the intervals.
_FITS = 6


def predict(
    model: BagModel,
    known: BagsLike,
    new: BagsLike,
    measure: DistanceLike | None = None,
    *,
    metric: MetricLike | None = None,
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> Prediction:
    """Score new bags, and set each beside the known bags that it is nearest to.

    A bag is far if its nearest known bag is further than known bags are from theirs: past the 95th
    percentile, and the upper quartile plus 3 interquartile ranges. So is a bag with stray values in
    over a tenth of its features.

    Parameters
    ----------
    model : estimator
        From ``milviz.fit``.
    known : Bags or list of 2-D arrays
        The bags that it was fitted on.
    new : Bags or list of 2-D arrays
        Named features are matched by name, and projected if the known bags were read with
        ``components``. With labels, these bags are an external test.
    measure, metric : optional
        They find the nearest known bags, and do not affect the predictions. By default they are
        the model's own, or else ``mean_min``; for very large bags, its approximation.
    n_jobs, progress
        As for ``pairwise``.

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
    new = projected_like(known, new)
    known, new = (with_names(each, model.feature_names_in_) for each in (known, new))
    new = with_neighbourhoods_of(known, new)
    if len(known) != len(model.target_.labels):
        raise DataError(
            f"The model was fitted on {len(model.target_.labels)} bags, but {len(known)} are given "
            "as known."
        )
    reference, prepared = model.prepare(known), model.prepare(new)
    scores, probabilities = model.decide(prepared)
    distance = distance_of(model, measure, metric)
    if measure is None:
        distance = sized_for_prediction(distance, known, new)
    sample = sampled_rows(len(known), _MOST_SPACINGS)
    middle = len(new) / (len(new) + len(sample))
    to = partial(pairwise, other=reference, measure=distance, n_jobs=n_jobs)
    to_known = to(prepared, progress=part_of(progress, 0, middle))
    spaced = reference if len(sample) == len(known) else reference.view(sample)
    among_known = to(spaced, progress=part_of(progress, middle, 1))
    nearest = np.argsort(to_known, axis=1, kind="stable")[:, :_NEAREST]
    unscaled = model.preprocessing_.matched(new)
    is_far = to_known.min(axis=1) > _far_beyond(among_known, sample, model.groups_)
    is_copy = copies_of_known(unscaled, model.preprocessing_.matched(known))
    sites = model.preprocessing_.sites
    return Prediction(
        new,
        model.target_,
        known.ids,
        scores,
        probabilities,
        distance,
        nearest,
        np.take_along_axis(to_known, nearest, axis=1),
        is_far | _has_many_strays(model, new),
        is_copy | of_known_patients(new, known, model.target_),
        _for_given_class(model.score_prepared_instances(prepared), scores, new),
        model.notes_ + (() if sites is None else sites.notes(new)),
        model.within,
        model.margin_,
    )


def distance_of(
    model: BagModel, measure: DistanceLike | None = None, metric: MetricLike | None = None
) -> Distance:
    """What is not given is the model's own, or else the usual."""
    own = model.distance_ or Distance.of(metric=getattr(model.estimator_, "metric", "sqeuclidean"))
    if isinstance(measure, Distance) and metric is None:
        return measure
    return Distance.of(own.measure if measure is None else measure, metric or own.metric)


def sized_for_prediction(distance: Distance, known: Bags, new: Bags) -> Distance:
    """The distance, or its approximation where the search for the nearest bags is very large."""
    return distance.sized_for(known, len(new) + min(len(known), _MOST_SPACINGS))


def _far_beyond(among_known: Floats, sample: Ints, groups: AnyArray | None) -> float:
    """Tukey's outer fence of the known bags' spacing, and no less than its 95th percentile."""
    units = left_out_together(among_known.shape[1], groups)
    spacings = np.where(units[sample, None] == units, np.inf, among_known).min(axis=1)
    if np.isinf(spacings).any():
        return np.inf
    low, high, top = np.quantile(spacings, [0.25, 0.75, 0.95])
    return float(max(high + _FENCE * (high - low), top))


def _has_many_strays(model: BagModel, bags: Bags) -> Bools:
    """The scaling brings stray values home, which must not hide a bag from somewhere else."""
    if not isinstance(scaling := model.preprocessing_.scaling, BoundedScaling):
        return np.zeros(len(bags), dtype=bool)
    return np.asarray(
        scaling.strays(model.preprocessing_.adjusted(bags)).mean(axis=1) > _MOST_STRAY_FEATURES
    )


def _for_given_class(of_instances: Floats | None, scores: Floats, bags: Bags) -> Floats | None:
    if of_instances is None or of_instances.ndim == 1:
        return of_instances
    given = scores.argmax(axis=1)[bags.bag_of_instance, None]
    return np.take_along_axis(of_instances, given, axis=1).ravel()


def estimate_prediction(
    known: Bags, new: Bags, method: str, distance: Distance, *, task: str
) -> Estimate:
    """What ``fit`` and then ``predict`` will cost, from the data's sizes alone."""
    fits = _FITS if issubclass(TARGETS[task], Classes | Numeric) else 1
    metric = distance.metric
    fitting = estimate_evaluation(known, [method], 1, fits, metric=metric, task=task, n_jobs=1)
    rows = new.n_instances / known.n_instances + min(_MOST_SPACINGS / len(known), 0.5)
    # An approximation reads all the known bags for each of the two matrices, however few rows.
    matrices = 2 + rows if distance.approximate else 2 * rows
    return fitting + estimate_pairwise(known, distance).times(matrices)
