"""``milviz.fit``: the model that ``evaluate`` tests, trained on all the bags."""

from typing import Any

from numpy.typing import ArrayLike

from milviz.bags import BagsLike, as_bags
from milviz.bags.labels import labelled
from milviz.bags.targets import Classes, target_of
from milviz.classifiers.composed import seed_of
from milviz.classifiers.methods import MethodLike, build_method
from milviz.classifiers.model import ClassificationModel, RegressionModel
from milviz.classifiers.preprocessing import Scale
from milviz.dissimilarity.block import MetricLike
from milviz.dissimilarity.instances import check_metric, keeps_units
from milviz.evaluation.fold import seeded
from milviz.runtime.parallel import Progress


def fit(
    bags: BagsLike,
    method: MethodLike = "auto",
    positive: Any = None,
    random_state: int | None = 0,
    *,
    task: str | None = None,
    within: str | None = None,
    labels: ArrayLike | None = None,
    standardize: Scale = True,
    metric: MetricLike = "sqeuclidean",
    n_representatives: int | None = None,
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> ClassificationModel | RegressionModel:
    """Train a method on all the bags, just as each fold of ``evaluate`` trains it on some.

    A patient's bags, and copies, stay together in every inner fold. ``model.notes_`` says where
    milviz has found any by itself.

    Parameters
    ----------
    task : {"binary", "multiclass", "regression", "survival"}, optional
        By default all classes, or a regression if the labels are measured values. Naming a
        ``positive`` class sets it against the rest.
    bags, method, positive, random_state, within, labels, standardize, metric, n_jobs
        As for ``evaluate``.

    Returns
    -------
    ClassificationModel or RegressionModel
        A scikit-learn estimator that scales new bags as the training bags were, and matches
        named features by name. It has ``predict``; for classes ``predict_proba``, calibrated on
        five inner folds; for a number ``margin_``, half the width of a 95% interval, from the same;
        and ``instance_scores`` if the method scores instances.

    Examples
    --------
    >>> import milviz
    >>> known, new = (milviz.make_three_class(random_state=seed) for seed in (0, 1))
    >>> model = milviz.fit(known, "mean_min+svm")
    >>> model.predict_proba(new).shape, model.score(new, new.labels) > 0.9
    ((150, 3), True)
    """
    seed = seed_of(random_state)
    check_metric(metric)
    bags = labelled(as_bags(bags), labels)
    target = target_of(bags, task, positive, within)
    options = {"metric": metric, "n_representatives": n_representatives, "n_jobs": n_jobs}
    estimator = seeded(build_method(method, target, **options), seed)
    standardize = not keeps_units(metric) and standardize
    if not isinstance(target, Classes):
        regression = RegressionModel(estimator, standardize=standardize, within=within)
        return regression.train(bags, target, progress)
    # With these settings, a clone that is fitted on other bags has the same positive class.
    model = ClassificationModel(
        estimator,
        standardize=standardize,
        within=within,
        task=target.task,
        positive=positive,
        classes=tuple(bags.classes.tolist()),
        random_state=seed,
    )
    return model.train(bags, target, progress)
