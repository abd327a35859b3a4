"""``milviz.Analysis``: the bags, the method and every setting of its evaluation."""

from __future__ import annotations

import json
import os
from dataclasses import KW_ONLY, InitVar, dataclass, field, fields, replace
from pathlib import Path
from typing import IO, Any

import numpy as np

from milviz.analysis.description import methods_paragraph
from milviz.bags import Bags, as_bags
from milviz.bags.labels import labelled
from milviz.bags.neighbourhoods import with_neighbourhoods_of
from milviz.bags.scaling import with_names
from milviz.bags.selection import bag_columns, described, meeting, select
from milviz.bags.targets import target_of
from milviz.classifiers.methods import SCORES, build_method
from milviz.classifiers.model import BagModel
from milviz.datasets import load
from milviz.errors import DataError, decoding
from milviz.evaluation.added_value import AddedValue, added_value
from milviz.evaluation.classification import evaluate
from milviz.evaluation.result import Evaluation, Standardize
from milviz.io.projecting import projected_like
from milviz.prediction.fitting import fit
from milviz.prediction.predicting import predict
from milviz.prediction.result import Prediction
from milviz.runtime import storage
from milviz.runtime.checks import check_count, check_seed
from milviz.runtime.storage import ANALYSIS_KIND, ANALYSIS_SUFFIX, ANALYSIS_VERSION
from milviz.runtime.wording import listed
from milviz.version import __version__

_OF_FOLDS = ("repeats", "folds", "hold_out")


@dataclass(frozen=True, repr=False)
class Analysis:
    """Everything that decides a result, as one frozen value.

    The bags bring the schema by which their file was read, and the selection that was made of
    them. A saved analysis **holds the training data**: features, labels, ids and metadata.

    Parameters
    ----------
    bags : Bags
    method : str
        A method's name. An estimator works too, but cannot be saved.
    columns : list of str
        Metadata columns, for ``added_value``.
    positive, repeats, folds, random_state, task, hold_out, within, labels, standardize, metric
        As for ``evaluate``.

    Examples
    --------
    >>> import milviz
    >>> known, new = (milviz.datasets.make_survival(random_state=seed) for seed in (0, 1))
    >>> analysis = milviz.Analysis(known, "summary_ridge", within="site", repeats=1)
    >>> analysis.evaluate().score > 0.6, analysis.predict(new).test.score > 0.6
    (True, True)
    """

    bags: Bags
    method: Any = "auto"
    positive: Any = None
    repeats: int = 5
    folds: int = 10
    random_state: int = 0
    _: KW_ONLY
    task: str | None = None
    hold_out: str | None = None
    within: str | None = None
    standardize: Standardize = True
    metric: str = "sqeuclidean"
    n_representatives: int | None = None
    columns: tuple[str, ...] = ()
    labels: InitVar[Any] = None
    n_jobs: int | None = field(default=None, compare=False)
    """It changes no result, and is not saved."""
    version: str = field(default=__version__, compare=False)
    """Of the milviz that made it."""

    def __post_init__(self, labels: Any) -> None:
        columns = (self.columns,) if isinstance(self.columns, str) else tuple(self.columns)
        vars(self).update(bags=labelled(as_bags(self.bags), labels), columns=columns)
        check_count("repeats", self.repeats)
        check_seed(self.random_state)
        if self.random_state is None:
            raise DataError("An analysis needs a seed, or it could not be repeated.")
        target = target_of(self.bags, self.task, self.positive, self.within)
        if not str(self.method).startswith(SCORES):
            build_method(self.method, target)

    def __repr__(self) -> str:
        usual = {each.name: each.default for each in fields(self)}
        given = [f"{k}={v!r}" for k, v in self.options.items() if v != usual[k]]
        return f"Analysis({', '.join([repr(self.bags), repr(self.method), *given])})"

    @property
    def options(self) -> dict[str, Any]:
        """The keywords of ``evaluate``."""
        others = ("bags", "method", "columns", "version", "n_jobs")
        return {f.name: getattr(self, f.name) for f in fields(self) if f.name not in others}

    @property
    def notes(self) -> tuple[str, ...]:
        if self.version == __version__:
            return ()
        return (
            f"This analysis was made with milviz {self.version} and is run by {__version__}. "
            "Its changelog says which results differ.",
        )

    def _on(self, running: dict[str, Any]) -> dict[str, Any]:
        return {"n_jobs": self.n_jobs} | running

    def evaluate(self, **running: Any) -> Evaluation:
        """Cross-validate, once. ``running`` may be ``n_jobs``, ``client`` and ``progress``."""
        if "_result" not in vars(self):
            result = evaluate(self.bags, self.method, **self.options, **self._on(running))
            vars(self)["_result"] = replace(result, notes=result.notes + self.notes)
        return vars(self)["_result"]  # type: ignore[no-any-return]

    def added_value(self, **running: Any) -> AddedValue:
        """What the bags add to ``columns``."""
        if "_added" not in vars(self):
            options = self.options | self._on(running)
            vars(self)["_added"] = added_value(self.bags, self.method, self.columns, **options)
        return vars(self)["_added"]  # type: ignore[no-any-return]

    def fit(self, **running: Any) -> BagModel:
        """Train the method on all the bags, once. The seed makes it the same every time."""
        if "_model" not in vars(self):
            options = {key: value for key, value in self.options.items() if key not in _OF_FOLDS}
            options["standardize"] = True if self.standardize == "once" else self.standardize
            vars(self)["_model"] = fit(self.bags, self.method, **options, **self._on(running))
        return vars(self)["_model"]  # type: ignore[no-any-return]

    def predict(self, new: Any, **running: Any) -> Prediction:
        """Score new bags, or a file of them, which is read as the training bags' file was.

        They lose the instances that the selection took from the training bags, and get the same
        neighbourhoods. A bag that the selection would have left out is still scored, with a note.
        """
        is_source = isinstance(new, str | os.PathLike) or hasattr(new, "iloc")
        new = load(new, like=self.bags) if is_source else projected_like(self.bags, new)
        bags = with_neighbourhoods_of(self.bags, with_names(new, self.bags.feature_names))
        notes = list(self.notes)
        of_file = self.bags.schema and self.bags.schema["roles"].get("label")
        if bags.labels is not None and bags.label_name == of_file != self.bags.label_name:
            # The training bags were relabelled, so the file's label is another outcome.
            bags = bags.replace(labels=None)
            notes.append(f"The new bags' label, {of_file}, is not the analysis's: it is no test.")
        for selection in self.bags.selections:
            if selection.get("instances"):
                bags = select(bags, instances=selection["instances"])
                notes.append(bags.notes[-1])
            where = {k: v for k, v in selection.get("where", {}).items() if k in bag_columns(bags)}
            if not (inside := meeting(bags, where, strict=False)).all():
                words = described({"where": where})
                notes.append(f"The analysis is of {words}, unlike {listed(bags.ids[~inside])}.")
        prediction = predict(self.fit(), self.bags, bags, **self._on(running))
        return replace(prediction, notes=(*prediction.notes, *notes))

    def describe(self) -> str:
        """The methods paragraph of a paper, with counts, versions and the result."""
        added = self.added_value() if self.columns else None
        return methods_paragraph(self.bags, self.evaluate(), self.random_state, added)

    def save(self, path: str | os.PathLike[str] | IO[bytes]) -> None:
        """Write one file, without pickle. It holds the training bags, so share it with care."""
        if not (isinstance(self.method, str) and isinstance(self.metric, str)):
            raise DataError("Only a method and a metric that have names can be saved.")
        settings = {"method": self.method, "columns": self.columns, "version": self.version}
        text = json.dumps(settings | self.options, default=np.generic.item)
        contents = {"settings": text, **self.bags.contents()}
        storage.write_arrays(path, ANALYSIS_KIND, ANALYSIS_VERSION, contents, ANALYSIS_SUFFIX)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Analysis:
        """Open what ``save`` wrote. Its model is trained again, from the same bags and seed."""
        with Path(path).open("rb") as file:
            return cls.read(file, Path(path).name)

    @classmethod
    def read(cls, file: IO[bytes], name: str) -> Analysis:
        """``load``, from an open file called ``name``."""
        arrays = storage.read_npz(file, name)
        arrays = storage.without_marks(arrays, name, ANALYSIS_KIND, ANALYSIS_VERSION)
        with decoding(name, "a milviz analysis"):
            settings = json.loads(str(arrays.pop("settings")))
            return cls(Bags.of_contents(arrays), **settings)
