"""The sidebar's choices: what to predict, on which folds, and how bags are compared."""

from dataclasses import dataclass
from typing import Any

import streamlit as st

from milviz.arrays import AnyArray
from milviz.bags import Bags
from milviz.bags.grouping import grouping
from milviz.bags.hold_out import folds_from_column
from milviz.bags.labels import labels_of, positive_class, positive_is_arbitrary
from milviz.bags.targets import TARGETS, Binary, Target, target_of
from milviz.classifiers.methods import find_method
from milviz.dissimilarity import Distance
from milviz.errors import DataError
from milviz.evaluation.plan import Plan, quick_plan, testable_target
from milviz.inspection.columns import metadata_columns
from milviz.plots.classification.views import VIEWS, Views
from milviz.ui import address, controls
from milviz.ui.cache import remember
from milviz.ui.jobs import Halt
from milviz.ui.measure import distance_picker, measure_picker
from milviz.ui.settings import MOST_FOLDS, MOST_REPEATS, Classify
from milviz.ui.sites import categories, within_picker
from milviz.ui.text import escape


@dataclass(frozen=True)
class Setup:
    """The data, the sidebar's measure, and ``milviz.compare``'s keywords."""

    bags: Bags
    """Each in a group of its own, if the user ``ignores_groups``."""
    measure: str
    ignores_groups: bool
    options: dict[str, Any]
    target: Target
    plan: Plan
    runs: tuple[int, int]
    """The repeats and the folds, also where a column makes them."""

    @property
    def task(self) -> str:
        return self.target.task

    @property
    def views(self) -> Views:
        return VIEWS[self.task]

    @property
    def known_columns(self) -> list[str]:
        """The metadata that a model can take in beside the bags."""
        columns = metadata_columns(self.bags).items()
        return [name for name, each in columns if each.type != "text" and each.known.any()]

    def distance_for(self, method: str) -> Distance:
        """What to find a bag's neighbours by: the method's own measure, or else the sidebar's."""
        own = find_method(method).build().distance
        return Distance.of(self.measure if own is None else own.measure, self.options["metric"])


def choose_setup(bags: Bags) -> Setup:
    """Draw the sidebar. For data that cannot be cross-validated, say why and end the page."""
    try:
        labels = labels_of(bags)
    except DataError as error:
        st.info(f"{escape(error)} The Data and Dissimilarity pages work without classes.")
        raise Halt from None
    found = remember(grouping, bags)
    with st.sidebar:
        task = _task(bags)
        positive = _positive(bags, labels) if task == Binary.task else None
        measure = measure_picker().name
        hold_out = _hold_out(bags)
    within = within_picker(bags, suggest=hold_out is None)
    with st.sidebar:
        together = (bags.groups is None and found.column is None) or controls.switch(
            "Keep groups together",
            "groups",
            help="A group, such as a patient, stays on one side of every split, inner ones too.",
        )
    target = target_of(bags, task, positive, within)
    plan = remember(quick_plan, bags, task)
    if not together:
        bags = remember(bags.replace, groups=bags.ids)
        found = remember(grouping, bags)
    possible = target.most_folds(found.groups)
    if possible < 2 and hold_out is None:
        unit = "bags" if found.groups is None else "groups"
        lack = (
            f"There are fewer {unit} than folds: cross-validation needs at least "
            f"{target.needs(unit)}, one to train on and one to test."
        )
        st.info(escape(" ".join([*found.notes, lack])))
        raise Halt
    with st.sidebar:
        with st.expander("Seed" if hold_out else "Folds and seed"):
            folds = {"hold_out": hold_out} if hold_out else _folds(plan, possible)
            options = {"task": task, "positive": positive, **folds, "random_state": controls.seed()}
        options |= {"within": within, **_distances(bags)}
    if hold_out:
        runs = 1, len(folds_from_column(bags, hold_out, target).names)
    else:
        runs = options["repeats"], options["folds"]
    return Setup(bags, measure, not together, options, target, plan, runs)


def _task(bags: Bags) -> str:
    whole = target_of(bags)
    suited = [kind for kind in TARGETS.values() if kind.suits(bags)]
    if len(whole.classes) == 2 or len(suited) < 2:
        return whole.task
    # To name a class, or to ask for a threshold, means that class against the rest.
    named = address.recall(Classify)
    if named.task is None and (named.positive is not None or named.view == "threshold"):
        address.request_now(task=Binary.task)
    default = remember(testable_target, bags).task
    titles = {kind.task: kind.title for kind in suited}
    task = controls.choice("Predict", "task", titles, default)
    if task == default != whole.task:
        st.caption("Some class has a single bag or group, too few to test all classes at once.")
    return task


def _positive(bags: Bags, labels: AnyArray) -> Any:
    positive = controls.positive_picker(bags)
    if not (positive_is_arbitrary(labels) and positive == positive_class(labels)):
        return positive
    concept = "try both classes" if len(bags.classes) == 2 else "look for its instances"
    st.caption(f"Only alphabetical order chose it. Concept methods {concept}.")
    return None


def _hold_out(bags: Bags) -> str | None:
    if not (names := categories(bags)):
        return None
    hint = (
        "Each value of the column, such as each site, is tested by a model that has seen only the "
        "others. A column that says train and test is used as it stands."
    )
    titles = {"": "Nothing: random folds", **controls.name_titles(names)}
    return controls.choice("Hold out", "hold_out", titles, help=hint) or None


def _folds(plan: Plan, possible: int) -> dict[str, Any]:
    hint = "The 2011 paper uses 5 repeats of 10 folds. Larger data starts with fewer."
    most = min(possible, MOST_FOLDS)
    return {
        "repeats": controls.number("Repeats", "repeats", 1, MOST_REPEATS, plan.repeats, help=hint),
        "folds": controls.number("Folds", "folds", 2, most, plan.folds),
    }


def _distances(bags: Bags) -> dict[str, Any]:
    with st.expander("Distances and scaling"):
        metric, standardize = distance_picker()
        count = None
        hint = "In dissimilarity space, a bag's features are its dissimilarities to these bags."
        if not controls.switch("Represent by all training bags", "all_bags", help=hint):
            count = controls.number(
                "R, drawn from each fold's training bags", "R", 1, len(bags), 20
            )
    return {"standardize": standardize, "metric": metric, "n_representatives": count}
