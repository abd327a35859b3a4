"""Cross-validation over bags: the repeated folds of Tax et al. 2011, or a column held out."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn.utils import check_random_state

from milviz.bags import Bags, BagsLike, as_bags, scaling
from milviz.bags.components import component_notes
from milviz.bags.labels import labelled
from milviz.bags.outputs import is_model_output
from milviz.bags.targets import Target, target_of
from milviz.bags.targets.concordance import Concordance
from milviz.classifiers.foreign import adapted
from milviz.classifiers.methods import COLUMN, SCORES, MethodLike, build_method, find_method
from milviz.classifiers.preprocessing import without_answers
from milviz.dissimilarity.block import MetricLike
from milviz.dissimilarity.instances import check_metric, keeps_units
from milviz.errors import DataError
from milviz.evaluation.fold import Experiment
from milviz.evaluation.given import judged
from milviz.evaluation.protocol import held_out_folds, random_folds, within_sites
from milviz.evaluation.result import Comparison, Evaluation, Standardize
from milviz.evaluation.schedule import Outcomes, run_methods
from milviz.runtime.checks import check_count, check_seed
from milviz.runtime.parallel import Progress
from milviz.runtime.wording import shortened

if TYPE_CHECKING:
    from distributed import Client
    from numpy.typing import ArrayLike

Methods = Sequence[MethodLike] | Mapping[str, MethodLike]


def evaluate(
    bags: BagsLike,
    method: MethodLike = "emd+knnd",
    positive: Any = None,
    repeats: int = 5,
    folds: int = 10,
    random_state: int | None = 0,
    *,
    task: str | None = None,
    hold_out: str | None = None,
    within: str | None = None,
    labels: ArrayLike | None = None,
    standardize: Standardize = True,
    metric: MetricLike = "sqeuclidean",
    n_representatives: int | None = None,
    n_jobs: int | None = None,
    client: Client | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """Cross-validate one method. Everything is fitted inside each fold, the scaling too.

    Parameters
    ----------
    bags : Bags or list of 2-D arrays
        Their ``groups``, such as patients, stay on one side of every split, and so do copies of a
        bag. Without ``groups``, a metadata column that names patients is found by its structure.
    method : str or estimator
        A name in ``milviz.classifiers.METHODS``, or a scikit-learn estimator over bags.
        "column:age" fits a model on that metadata column alone. "scores:p" takes a column as it
        stands, as ``scored`` does, and so does "column:p" for one that is named as a model's.
    positive : optional
        The class that stands against the rest. Of two, by default its name decides.
    repeats, folds, random_state : int
        The folds are drawn ``repeats`` times. The seed also fills an estimator's open seeds.
    task : {"binary", "multiclass", "regression", "survival"}, optional
        By default all classes, a regression if the label is a number, or survival if there
        are ``events``.
    hold_out : str, optional
        A metadata column that makes the folds, once: each of its values is tested in turn. If
        they are "train" and "test", that split is used as it stands.
    within : str, optional
        A metadata column to take out, such as the site. Each site's features are standardised by
        its training bags, without labels, and a bag is only compared with those of its own site.
    labels : array, optional
        In place of the bags' own.
    standardize : bool, "once" or "unbounded"
        "once" is faster, but lets test bags shape the scaling. "unbounded" keeps test values that
        lie over 20 SDs beyond the training range. Tanimoto is never standardised.
    metric, n_representatives
        For the named methods that have a use for them.
    n_jobs, client, progress
        As for ``pairwise``. During a slow fold, that fold's thread calls ``progress``.

    Returns
    -------
    Evaluation

    Examples
    --------
    >>> import milviz
    >>> result = milviz.evaluate(milviz.load("musk1"), "min_min+knnd")
    >>> round(result.auc, 3), [round(end, 1) for end in result.interval]
    (0.899, [0.8, 1.0])
    """
    [result] = evaluate_each(
        bags,
        [method],
        positive,
        repeats,
        folds,
        random_state,
        task=task,
        hold_out=hold_out,
        within=within,
        labels=labels,
        standardize=standardize,
        metric=metric,
        n_representatives=n_representatives,
        n_jobs=n_jobs,
        client=client,
        progress=progress,
    )
    return result


def compare(bags: BagsLike, methods: Methods, *args: Any, **options: Any) -> Comparison:
    """``evaluate`` several methods on the same folds, with each fold's matrices computed once.

    Parameters
    ----------
    methods : list or dict
        Names and estimators, or a dictionary that names them. The rest is as for ``evaluate``.

    Returns
    -------
    dict of Evaluation
        Its ``to_frame()`` has a row for each method, with the score and its 95% interval.

    Examples
    --------
    >>> import milviz
    >>> results = milviz.compare(milviz.load("musk1"), ["emd+knn", "bag_size"], repeats=1)
    >>> results["emd+knn"].auc > results["bag_size"].auc
    True
    """
    results = {result.method: result for result in evaluate_each(bags, methods, *args, **options)}
    return Comparison((name, results[name]) for name in _by_name(methods))


def evaluate_each(
    bags: BagsLike,
    methods: Methods,
    positive: Any = None,
    repeats: int = 5,
    folds: int = 10,
    random_state: int | None = 0,
    *,
    task: str | None = None,
    hold_out: str | None = None,
    within: str | None = None,
    labels: ArrayLike | None = None,
    standardize: Standardize = True,
    metric: MetricLike = "sqeuclidean",
    n_representatives: int | None = None,
    n_jobs: int | None = None,
    client: Client | None = None,
    progress: Progress | None = None,
) -> Iterator[Evaluation]:
    """Like ``compare``, but yield each method's result as soon as its last fold is done."""
    _check(repeats, random_state, standardize, metric)
    bags = labelled(as_bags(bags), labels)
    target = target_of(bags, task, positive, within)
    named, standardize = _by_name(methods), False if keeps_units(metric) else standardize
    options = {"metric": metric, "n_representatives": n_representatives, "n_jobs": 1}
    given = {name: col for name, each in named.items() if (col := _given(bags, target, each))}
    estimators = {n: build_method(m, target, **options) for n, m in named.items() if n not in given}
    random = check_random_state(random_state)
    held = None if hold_out is None else held_out_folds(bags, target, hold_out, random)
    for name, column in given.items():
        result = judged(bags, column, target, within, held)
        title = result.title if name == named[name] else name
        yield replace(result, method=name, title=title, hold_out=hold_out)
    if not estimators:
        return
    split = held or random_folds(bags, target, repeats, folds, random)
    split = within_sites(split, target, within)
    bare = without_answers(bags.replace(groups=split.groups), list(estimators.values()), within)
    experiment = Experiment(
        scaling.standardize(bare) if standardize == "once" else bare,
        target,
        split.folds,
        split.seeds,
        estimators,
        scale_in_fold=standardize != "once" and standardize,
        within=within,
    )
    for name, outcomes, seconds in run_methods(experiment, n_jobs, client, progress):
        method = named[name]
        row = find_method(method) if isinstance(method, str) else None
        result = Evaluation(
            method=name,
            title=row.title if row and name == method else name,
            family=row.family if row else "mixed",
            target=target,
            ids=bags.ids,
            groups=split.groups,
            hold_out=hold_out,
            within=within,
            held_out=split.held_out,
            notes=(
                *split.notes,
                *component_notes(bags.feature_names),
                *_method_notes(experiment, name, outcomes),
            ),
            distance=adapted(estimators[name]).distance,
            folds=split.folds,
            standardize=standardize,
            seconds=seconds + sum(outcome.seconds for outcome in outcomes.values()),
            **_assemble(experiment, outcomes),
        )
        is_column = isinstance(method, str) and method.startswith(COLUMN)
        yield _with_direction(result, bags, method.removeprefix(COLUMN)) if is_column else result


def _given(bags: Bags, target: Target, method: MethodLike) -> str | None:
    """The column that a method takes as it stands. A fit would hide that a model's is flipped."""
    if not isinstance(method, str) or not method.startswith((SCORES, COLUMN)):
        return None
    column = method.partition(":")[2]
    if method.startswith(SCORES):
        return column
    is_score = column in bags.metadata and bags.metadata[column].dtype.kind == "f"
    return column if is_score and _has_direction(target) and is_model_output(bags, column) else None


def _has_direction(target: Target) -> bool:
    return isinstance(target, Concordance) and not target.score_shape


def _with_direction(result: Evaluation, bags: Bags, column: str) -> Evaluation:
    """A column's result, which says so if the fit has turned the column round."""
    target, (_, folds) = result.tested_target, result.outcomes
    if bags.types[column] != "number" or not _has_direction(target):
        return result
    values = bags.metadata[column][result.tested].astype(np.float64)
    values = np.nan_to_num(values, nan=np.nansum(values) / max(np.isfinite(values).sum(), 1))
    as_it_stands = target.score(np.broadcast_to(values, folds.shape), folds)
    if not as_it_stands < target.chance < result.score:
        return result
    note = (
        f"The fit turned {shortened(column)} round, so that its low values score high. As it "
        f"stands, its {target.score_name} is {target.text(as_it_stands)}."
    )
    return replace(result, title=f"{result.title}, reversed", notes=(*result.notes, note))


def _check(
    repeats: int, random_state: int | None, standardize: Standardize, metric: MetricLike
) -> None:
    check_count("repeats", repeats)
    check_seed(random_state)
    check_metric(metric)
    if standardize not in (True, False, "once", "unbounded"):
        raise DataError(
            f"standardize is {standardize!r}, but must be True, False, 'once' or 'unbounded'."
        )


def _by_name(methods: Methods) -> dict[str, MethodLike]:
    if isinstance(methods, Mapping):
        return dict(methods)
    named: dict[str, MethodLike] = {}
    for place, method in enumerate([methods] if isinstance(methods, str) else methods):
        name = method if isinstance(method, str) else " ".join(repr(method).split())
        named[name if named.get(name, method) == method else f"{name} #{place + 1}"] = method
    return named


def _method_notes(experiment: Experiment, name: str, outcomes: Outcomes) -> Iterator[str]:
    method = adapted(experiment.estimators[name])
    if not method.distance and any(each.approximate for each in method.distances(experiment.bags)):
        yield f"For bags of this size, {name} works on approximate dissimilarities."
    if turned := sum(each.is_turned for each in outcomes.values()):
        yield (
            f"In {turned} of {len(outcomes)} folds, {name} found the telling instances in class "
            f"{shortened(experiment.target.sides[1])}. Those have the lowest instance scores."
        )


def _assemble(experiment: Experiment, outcomes: Outcomes) -> dict[str, Any]:
    bags, folds, first = experiment.bags, experiment.folds, outcomes[0, 0]
    scores, of_instances = np.full((*folds.shape, *first.scores.shape[1:]), np.nan), None
    if first.instance_scores is not None:
        of_instances = np.zeros((bags.n_instances, *first.instance_scores.shape[1:]))
        of_instances[folds[0, bags.bag_of_instance] < 0] = np.nan
    for (repeat, fold), outcome in sorted(outcomes.items()):
        tested = folds[repeat] == fold
        scores[repeat, tested] = outcome.scores
        if of_instances is not None and outcome.instance_scores is not None:
            of_instances[tested[bags.bag_of_instance]] += outcome.instance_scores / len(folds)
    chosen = tuple(outcomes[at].chosen for at in sorted(outcomes))
    return {"scores": scores, "instance_scores": of_instances, "chosen": chosen}
