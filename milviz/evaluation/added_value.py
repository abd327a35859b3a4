"""What the bags add to columns that are known anyway, such as age and stage."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from milviz.bags import BagsLike, as_bags
from milviz.bags.labels import labelled
from milviz.bags.relabelling import has_value
from milviz.bags.targets import target_of
from milviz.classifiers.methods import MethodLike, build_method
from milviz.classifiers.with_columns import WithColumns
from milviz.errors import DataError
from milviz.evaluation.classification import compare
from milviz.evaluation.result import Evaluation
from milviz.evaluation.uncertainty import gap_from_luck
from milviz.runtime.tabular import Tabular
from milviz.runtime.wording import listed


@dataclass(frozen=True, eq=False)
class AddedValue(Tabular):
    """Three evaluations on the same folds: of the ``columns`` alone, the ``bags`` and ``both``."""

    names: tuple[str, ...]
    columns: Evaluation
    bags: Evaluation
    both: Evaluation

    @property
    def gain(self) -> float:
        """The main score of both, less that of the columns alone."""
        return self.both.score - self.columns.score

    @cached_property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of the gain."""
        margin = gap_from_luck(self.both, self.columns)
        return self.gain - margin, self.gain + margin

    @property
    def results(self) -> dict[str, Evaluation]:
        return {"columns": self.columns, "bags": self.bags, "both": self.both}

    @property
    def sentence(self) -> str:
        """The answer, with its figures."""
        text, names, (low, high) = self.both.target.text, listed(self.names), self.interval
        verdict = f"The bags are not shown to add anything to {names}"
        if low > 0:
            verdict = f"The bags add to {names}"
        elif high < 0:
            verdict = f"The bags add nothing to {names}"
        return (
            f"{verdict}: with them the {self.both.target.score_name} goes from "
            f"{text(self.columns.score)} to {text(self.both.score)}, a gain of {text(self.gain)} "
            f"(95% interval {text(low)} to {text(high)})."
        )

    def _headline(self) -> str:
        return self.sentence

    def _table(self) -> dict[str, list[Any]]:
        rows = [(name, each.score, *each.interval) for name, each in self.results.items()]
        rows.append(("gain", self.gain, *self.interval))
        headings = "model", self.both.target.score_name, "low", "high"
        return dict(zip(headings, map(list, zip(*rows, strict=True)), strict=True))


def added_value(
    bags: BagsLike, method: MethodLike = "auto", columns: Sequence[str] = (), **options: Any
) -> AddedValue:
    """Whether the bags predict anything that some metadata columns do not.

    The columns alone go into a ridge model. The model of both adds the method's score of each
    bag, which it learns to weigh on four inner folds. So it takes about five times as long as
    ``evaluate``.

    Parameters
    ----------
    bags : Bags
    method : str or estimator
    columns : list of str
        Keys of ``bags.metadata``. A number or a date gets a slope, and a missing one the training
        bags' mean. Any other column gets a level for each value.
    **options
        As for ``evaluate``.

    Returns
    -------
    AddedValue
        With the evaluations ``columns``, ``bags`` and ``both``, and ``gain``, ``interval`` and
        ``sentence``.

    Examples
    --------
    >>> import milviz
    >>> bags = milviz.datasets.make_survival(random_state=0)
    >>> added = milviz.added_value(bags, "summary_ridge", ["age", "stage"], repeats=1)
    >>> added.sentence.split(":")[0]
    'The bags add to age and stage'
    """
    bags = labelled(as_bags(bags), options.pop("labels", None))
    names = (columns,) if isinstance(columns, str) else tuple(dict.fromkeys(columns))
    if not names:
        raise DataError(
            f"Name the columns to add to. There are: {listed(bags.metadata) or 'none'}."
        )
    if empty := [name for name in names if not has_value(bags, name).any()]:
        raise DataError(f"No bag has a value for {listed(empty)}.")
    target = target_of(bags, options.get("task"), options.get("positive"))
    passed = {key: options[key] for key in ("metric", "n_representatives") if key in options}
    estimator = build_method(method, target, n_jobs=1, **passed)
    # With the site among the columns, the others' slopes are those within sites.
    read = tuple(dict.fromkeys([*names, *filter(None, [options.get("within")])]))
    methods = {"columns": WithColumns(read), "bags": method, "both": WithColumns(read, estimator)}
    titles = f"{listed(names)} alone", "The bags alone", "Both together"
    results = compare(bags, methods, **options).values()
    return AddedValue(names, *(replace(e, title=t) for e, t in zip(results, titles, strict=True)))
