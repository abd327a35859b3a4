"""Another model's scores, judged as they stand."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from milviz.arrays import Floats
from milviz.bags import Bags, BagsLike, as_bags
from milviz.bags.grouping import grouping
from milviz.bags.hold_out import UNUSED
from milviz.bags.labels import labelled
from milviz.bags.outputs import are_probabilities, class_named, columns_like
from milviz.bags.targets import Binary, Classes, Survival, Target, target_of
from milviz.classifiers.methods import SCORES, find_method
from milviz.errors import DataError
from milviz.evaluation.protocol import Protocol, unscored_sites
from milviz.evaluation.result import Evaluation
from milviz.runtime.wording import counted, listed, shortened

Columns = dict[str, Floats]


def scored(
    bags: BagsLike,
    scores: Any,
    instances: Any = None,
    *,
    positive: Any = None,
    task: str | None = None,
    within: str | None = None,
    labels: Any = None,
) -> Evaluation:
    """Judge another model's scores as they stand. Nothing is fitted, and nothing is turned round.

    The figures hold for new bags only if that model was not trained on these, which milviz cannot
    check. The result's ``notes`` say how the scores were read. To set them beside milviz's own
    methods, name "scores:COLUMN" in ``compare``, or hand both results to ``gap_from_luck``.

    Parameters
    ----------
    bags : Bags or list of 2-D arrays
        In the interval, a patient's bags count together.
    scores : str, array, or several
        A metadata column, or a number for each bag: in the bags' order, or in a Series, dict or
        DataFrame by their ids. A bag with NaN is left out. A high score stands for the positive
        class or a high risk, and for a numeric label it is the predicted number. Scores from 0 to
        1 call a bag positive above 0.5, and any others above 0.
        For a column for each class, give a pattern such as "p_*", a list of columns, a dict or
        DataFrame by class, or an array of shape (bags, classes). Names say which class is whose,
        and without them the columns are in the order of ``bags.classes``.
    instances : str, array or list of arrays, optional
        A column of ``instance_metadata``, a number for each instance, or an array for each bag.
        A batch of shape (bags, largest size) loses the padding at the end of its rows.
    positive, task, within, labels
        As for ``evaluate``. With ``within``, a bag is only compared with those of its own site.

    Returns
    -------
    Evaluation
        With one fold, and the family "given".

    Examples
    --------
    >>> bags = Bags([[[0.0]]] * 4, [0, 0, 1, 1], metadata={"p": [0.1, 0.6, 0.4, 0.9]})
    >>> scored(bags, "p").auc, scored(bags, 1 - bags.metadata["p"]).auc
    (0.75, 0.25)
    """
    bags = labelled(as_bags(bags), labels)
    target = target_of(bags, task, positive, within)
    # Only where nothing else says which class is meant may the column's name do so.
    is_open = target.score_shape or getattr(target, "is_open", False)
    if is_open and positive is None and isinstance(scores, str) and scores in bags.metadata:
        named = class_named(bags, scores)
        target = target if named is None else target_of(bags, Binary.task, named, within)
    result = judged(bags, scores, target, within)
    return result if instances is None else with_instances(result, bags, instances)


def judged(
    bags: Bags, scores: Any, target: Target, within: str | None, held: Protocol | None = None
) -> Evaluation:
    """``scored`` for a target. ``held`` has the folds of a column that is held out."""
    method = SCORES + (scores if isinstance(scores, str) else "given")
    name = shortened(scores) if isinstance(scores, str) else "the model"
    values, target, reading = _read(bags, _columns(bags, scores), target, name)
    is_known = np.isfinite(values).reshape(len(bags), -1).all(axis=1)
    folds = np.where(is_known, 0 if held is None else held.folds[0], UNUSED)[None]
    tested, found = folds[0] >= 0, grouping(bags)
    if not tested.any():
        raise DataError(f"No bag that is tested has a score from {name}.")
    if lacking := target[tested].lacks(target):
        raise DataError(f"The bags that have a score from {name} lack {lacking}.")
    if not target[tested].can_score(folds[:, tested]):
        raise DataError(f"No bags that can be compared by {name} differ in their label.")
    notes = [
        f"The scores from {name} are judged as they stand. milviz cannot tell whether their model "
        "was trained on these bags; if it was, they flatter it.",
        reading,
        *found.notes,
        *unscored_sites(target[tested], within),
    ]
    if not is_known.all():
        notes.append(
            f"Left out {counted(int((~is_known).sum()), 'bag')} with no score from {name}: "
            f"{listed(bags.ids[~is_known], 3)}. A gap to another method is tested on the rest."
        )
    result = Evaluation(
        method=method,
        title=find_method(method).title if isinstance(scores, str) else "Given scores",
        family="given",
        target=target,
        ids=bags.ids,
        folds=folds,
        scores=values[None],
        standardize=True,
        seconds=0.0,
        groups=found.groups,
        held_out=() if held is None else held.held_out,
        within=within,
    )
    # The band alone is too narrow where one class's scores vary more than the other's.
    if result.score < result.chance_band[0] and result.interval[1] < target.chance:
        notes.append(
            f"The scores from {name} do worse than luck. They may run the other way, or stand for "
            "another class."
        )
    return replace(result, notes=tuple(notes))


def with_instances(result: Evaluation, bags: Bags, instances: Any) -> Evaluation:
    """The result with these instance scores. A single column serves all classes."""
    if isinstance(instances, str):
        instances = _column(bags.instance_metadata, instances, "instances")
    elif isinstance(instances, list | tuple) and len(instances) == len(bags):
        for bag, size, own in zip(bags.ids, bags.sizes, instances, strict=True):
            if np.size(own) != size:
                raise DataError(f"Bag {bag} has {size} instances, but {np.size(own)} scores.")
        instances = np.concatenate([np.ravel(own) for own in instances])
    values, shape = _numbers(instances), (bags.n_instances, *result.target.score_shape)
    if values.shape == (len(bags), bags.sizes.max()):
        values = values[np.arange(values.shape[1]) < bags.sizes[:, None]]
    if values.shape in (shape[:1], (shape[0], 1)):
        values = np.broadcast_to(values.ravel(), shape[::-1]).T
    if values.shape != shape:
        raise DataError(
            f"The instance scores have shape {values.shape}, but there are {shape[0]} instances."
        )
    return replace(result, instance_scores=values)


def _columns(bags: Bags, scores: Any) -> Columns:
    """Each with a number for every bag, under its name or else under its place."""
    if isinstance(scores, str):
        scores = [scores] if scores in bags.metadata else columns_like(bags, scores) or [scores]
    if isinstance(scores, Mapping) and all(isinstance(v, Real) for v in scores.values()):
        scores = pd.Series(scores)
    if isinstance(scores, pd.DataFrame):
        # Numbered ids would otherwise pass for the scores of a class.
        ids = [name for name, own in scores.items() if own.dtype.kind != "f" and own.is_unique]
        scores = scores.set_index(ids[0]) if len(ids) == 1 < scores.shape[1] else scores
    if isinstance(scores, list | tuple) and all(isinstance(each, str) for each in scores):
        scores = {name: name for name in scores}
    elif not isinstance(scores, Mapping | pd.DataFrame):
        table = _of_each_bag(bags, scores).reshape(len(bags), -1)
        return {f"column {at + 1}": each for at, each in enumerate(table.T)}
    return {str(name): _of_each_bag(bags, each) for name, each in scores.items()}


def _of_each_bag(bags: Bags, given: Any) -> Floats:
    if isinstance(given, str):
        given = _column(bags.metadata, given, "bags")
    elif isinstance(given, pd.Series) and not _only_counts_rows(given.index):
        given, ids = given.rename(str), bags.ids.astype(str)
        if given.index.has_duplicates or not given.index.isin(ids).any():
            raise DataError(
                f"The scores are labelled {listed(given.index, 3)}, and need each bag's id once, "
                f"such as {listed(ids, 3)}. For scores in the bags' order, give a plain array."
            )
        given = given.reindex(ids)
    values = _numbers(given)
    if values.shape[:1] != (len(bags),):
        raise DataError(f"The scores have shape {values.shape}, but there are {len(bags)} bags.")
    return values


def _only_counts_rows(index: pd.Index) -> bool:
    """pandas keeps ids such as 1, 2, 3 as a range too, but under their column's name."""
    return isinstance(index, pd.RangeIndex) and index.start == 0 and index.name is None


def _column(columns: Mapping[str, Any], name: str, owners: str) -> Any:
    if name not in columns:
        raise DataError(
            f"The {owners} have no metadata column {name}. They have {listed(columns) or 'none'}."
        )
    return columns[name]


def _numbers(given: Any) -> Floats:
    try:
        values = np.array(given, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise DataError(f"Scores must be numbers: {error}.") from None
    if np.isinf(values).any():
        raise DataError("Some scores are infinite. Give finite ones, or probabilities.")
    return values


def _read(bags: Bags, columns: Columns, target: Target, name: str) -> tuple[Floats, Target, str]:
    """The scores as the target takes them, the target with their threshold, and how they read."""
    table = np.column_stack(list(columns.values()))
    if not isinstance(target, Classes):
        if len(columns) > 1:
            raise DataError(f"This label needs one score a bag, and {name} has {len(columns)}.")
        if not isinstance(target, Survival):
            return table[:, 0], target, "They are read as predictions in the label's own units."
        usual = float(np.median(table[np.isfinite(table)])) if np.isfinite(table).any() else 0.0
        reading = "They are read as risks: the higher, the sooner the event."
        return table[:, 0], replace(target, threshold=usual), reading
    threshold, kind = (0.5, "probabilities") if are_probabilities(table) else (0.0, "logits")
    target, reading = replace(target, threshold=threshold), f"They are read as {kind}"
    if len(columns) > 1 or target.score_shape:
        order = _in_class_order(bags, list(columns), name)
        table = np.column_stack([columns[each] for each in order])
        pairs = (f"{each} for {label}" for each, label in zip(order, bags.classes, strict=True))
        reading += f" ({listed(pairs, 8)})"
    if not isinstance(target, Binary):
        return table, target, f"{reading}, and the highest wins."
    own = bags.classes.tolist().index(target.positive) if len(columns) > 1 else 0
    values, side = table[:, own], shortened(target.positive)
    if len(columns) == 2 and kind == "logits":
        # Only their difference decides between two logits.
        values, reading = values - table[:, 1 - own], f"{reading}, by their difference"
    reading += f", and one above {threshold:g} says class {side}."
    named = class_named(bags, next(iter(columns))) if len(columns) == 1 else None
    if named not in (None, target.positive):
        reading += (
            f" But {name} seems to stand for class {shortened(named)}. If so, make that the "
            "positive class."
        )
    return values, target, reading


def _in_class_order(bags: Bags, names: list[str], model: str) -> list[str]:
    classes = bags.classes.tolist()
    if len(names) != len(classes):
        raise DataError(
            f"There are {len(classes)} classes, and {model} has {counted(len(names), 'score')} a "
            "bag. Give one for each class, or one alone with its class as the positive one."
        )
    named = {class_named(bags, name): name for name in names}
    if list(named) == [None]:
        return names
    if lacking := [each for each in classes if each not in named]:
        raise DataError(
            f"None of {listed(names)} is named after class {listed(lacking)}. Name each after "
            "its class."
        )
    return [named[each] for each in classes]
