"""What the page's views draw on: the kinds, the instance scores, and the ways to take them away."""

from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np
import streamlit as st

from milviz.arrays import Floats
from milviz.bags import Bags
from milviz.bags.grouping import grouping
from milviz.bags.outputs import instance_score_columns
from milviz.bags.targets import Binary, Survival, target_of
from milviz.classifiers.methods import COLUMN, METHODS
from milviz.errors import DataError
from milviz.evaluation.classification import evaluate
from milviz.evaluation.cost import estimate_evaluation
from milviz.evaluation.result import Evaluation
from milviz.inspection.confounding import caution
from milviz.inspection.instances import instance_table
from milviz.inspection.kinds import InstanceKinds, instance_kinds, usual_kind_count
from milviz.inspection.own_types import type_columns
from milviz.ui import address, controls
from milviz.ui.cache import remember
from milviz.ui.export import as_python, download_table, show_python
from milviz.ui.jobs import compute
from milviz.ui.sites import influential, within_notice
from milviz.ui.text import escape

_METHODS = ("attention", "rare", "kinds", "miles", "simple_mil")
_FOLDS = 5
_MOST_KINDS = 300


@dataclass(frozen=True)
class Scores:
    values: Floats
    name: str
    reading: str
    """A sentence of Markdown on where they come from."""
    code: str
    about: dict[str, object]
    """The same for a file: the class that a high score speaks for, and the method."""


@dataclass
class Sources:
    """Each part draws its controls, and is computed, when a view first asks for it."""

    bags: Bags
    within: str | None
    python: list[str] = field(default_factory=list)

    @cached_property
    def kinds(self) -> InstanceKinds:
        bags = self.bags
        own = remember(type_columns, bags)
        titles = {**controls.name_titles(own), "": "Found by milviz"}
        # A number of kinds asks for found ones, and so do neighbourhoods, whose kinds are niches.
        default = "" if any(map(address.settings().text, ("kinds", "around"))) else None
        with st.sidebar:
            by = controls.choice("Types of instance", "by", titles, default) if own else ""
        call = partial(instance_kinds, bags, by=by, within=self.within)
        if not by:
            with st.sidebar.expander("Number of kinds"):
                most = min(_MOST_KINDS, bags.n_instances)
                count = controls.number("Kinds", "kinds", 1, most, usual_kind_count(bags))
                seed = controls.seed()
            call = partial(instance_kinds, bags, count, random_state=seed, within=self.within)
        self.python.append(f"kinds = {as_python(call)}")
        return compute(call, label="Sorting the instances into kinds")

    @cached_property
    def score_titles(self) -> dict[str, str]:
        """The methods that can score these instances, and the columns that could be scores."""
        bags = self.bags
        methods = _METHODS if len(bags.classes) > 1 else ()
        served = (name for name in methods if METHODS[name].serves(target_of(bags).task))
        columns = instance_score_columns(bags)
        own = {COLUMN + name: f"Column: {name}" for name in columns}
        learned = {name: METHODS[name].title for name in served}
        # Someone who brings a model's attention has come to see that.
        return own | learned if any(columns.values()) else learned | own

    @cached_property
    def scores(self) -> Scores | None:
        """None, after saying why, if there are none to be had."""
        if not self.score_titles:
            st.info(
                "Scoring instances needs bags of two classes or more, a numeric label, or a column "
                "of numbers that vary within a bag, such as another model's attention. Choose one "
                "under Your file."
            )
            return None
        with st.sidebar:
            source = controls.choice("Scores from", "scores", self.score_titles)
        return self._scores(source, "scores")

    def beside(self) -> Scores | None:
        """A second model's scores, if the user asks for them."""
        with st.sidebar:
            source = controls.choice("Beside them", "beside", {"": "Nothing", **self.score_titles})
        return self._scores(source, "beside") if source else None

    def _scores(self, source: str, variable: str) -> Scores | None:
        try:
            scores = self._own(source) if source.startswith(COLUMN) else self._learned(source)
        except DataError as error:
            st.info(escape(error))
            return None
        self.python.append(f"{variable} = {scores.code}")
        return scores

    def _own(self, source: str) -> Scores:
        name = source.removeprefix(COLUMN)
        values = self.bags.instance_metadata[name].astype(np.float64)
        reading = f"The scores are your column {escape(name)}, as it stands."
        code = f"bags.instance_metadata[{name!r}]"
        return Scores(values, name, reading, code, {"method": source})

    @cached_property
    def _positive(self) -> Any:
        if not len((usual := target_of(self.bags)).classes):
            return None
        with st.sidebar:
            positive = controls.positive_picker(self.bags)
        is_open = isinstance(usual, Binary) and usual.is_open and positive == usual.positive
        return None if is_open else positive

    def _learned(self, method: str) -> Scores:
        bags, positive = self.bags, self._positive
        target = target_of(bags, None, positive)
        folds = max(2, min(_FOLDS, target.most_folds(grouping(bags).groups)))
        call = partial(evaluate, bags, method, positive, repeats=1, folds=folds, within=self.within)
        result = compute(
            call,
            label="Scoring the instances",
            estimate=lambda: estimate_evaluation(bags, [method], 1, folds, task=target.task),
        )
        assert result.instance_scores is not None
        self.python.append(f"result = {as_python(call)}")
        code = "result.instance_scores"
        side = {} if result.positive is None else {"score for class": result.positive}
        about = {**side, "predicting": bags.label_name or "label", "method": method}
        return Scores(result.instance_scores, "Out-of-fold score", _reading(result), code, about)


def _reading(result: Evaluation) -> str:
    side = result.positive
    raised = "risk" if isinstance(result.target, Survival) else "prediction"
    meaning = f"raises the {raised}" if side is None else f"speaks for class {escape(side)}"
    quality = f"{result.target.score_name} {result.target.text(result.score)}"
    text = f"A high score {meaning}. It comes from {result.title}, which had not seen the bag"
    if result.score <= result.chance_band[1]:
        return f"{text}. :orange[Its {quality} on bags may be no better than luck, so trust none.]"
    return " ".join([f"{text}, and has {quality} on bags.", *map(escape, result.notes)])


def warn_of_columns(sources: Sources, what: str) -> None:
    """Health's warning of a site or the like, beside the result that it may have shaped."""
    if sources.within:
        within_notice(sources.bags, sources.within)
    found = [each for each in influential(sources.bags) if each.name != sources.within]
    if words := caution(found, what):
        st.warning(f"{escape(words)}", icon=":material/warning:")


def take_away(sources: Sources, drawing: str) -> None:
    """``drawing`` is the Python that makes the view's figures."""
    bags, scores = sources.bags, vars(sources).get("scores")
    values, about = (scores.values, scores.about) if scores else (None, {})
    if scores or "kinds" in vars(sources):
        kinds = sources.kinds
        download_table(
            f"Every instance's {'score and ' * bool(scores)}kind (CSV)",
            "instances",
            lambda: instance_table(bags, kinds, values, scored=about),
        )
    show_python("\n".join([*sources.python, drawing]))
