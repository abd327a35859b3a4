"""The Retrieve page's views of many queries: methods, the number of prototypes, and distances."""

import math
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from milviz.bags.grouping import grouping
from milviz.bags.splits import PROTOCOLS, choose_protocol
from milviz.evaluation.prototypes import Study, pair_distances
from milviz.evaluation.prototypes.study import QUERY_SHARE, has_classes
from milviz.plots.retrieval.curves import prototype_sweep_figure, retrieval_curves_figure
from milviz.plots.retrieval.pair_distances import pair_distances_figure
from milviz.retrieval.cost import estimate_direct, estimate_fit, estimate_scoring
from milviz.retrieval.methods import METHODS, TITLES
from milviz.retrieval.protocol import ENCODER_SETTINGS, evaluate_retrieval
from milviz.retrieval.scores import RetrievalResult
from milviz.retrieval.search import ranker_of
from milviz.runtime.estimate import Estimate
from milviz.runtime.parallel import Progress, part_of, thread_count
from milviz.runtime.wording import counted
from milviz.ui import controls
from milviz.ui.cache import MISSING, RESULTS, key_of, remember, remember_as
from milviz.ui.export import download_table, show_python
from milviz.ui.jobs import Halt, compute
from milviz.ui.retrieval.searching import LINKED_USES, choose_measure
from milviz.ui.retrieval.setup import Setup
from milviz.ui.text import escape
from milviz.ui.wide import show_wide_figure

_SWEEP = (2, 4, 8, 16, 32, 64, 128)
_NO_CLASSES = (
    "Scores need at least two classes, to tell hits from misses. "
    "Search and My pairs work without them."
)

Run = dict[str, Any]
"""The arguments of ``evaluate_retrieval`` that differ between the lines of a figure."""


def methods_view(setup: Setup) -> None:
    protocol = _Protocol.choose(setup)
    with st.sidebar:
        distance = choose_measure()
        linked = controls.switch("Add linked search", "linked", help=LINKED_USES)
    count = min(setup.n_prototypes, protocol.most_prototypes)
    runs = [_run(setup, method, count) for method in (TITLES if linked else METHODS)]
    runs.append({"method": distance.name, "metric": distance.metric})
    results = protocol.evaluate(runs)
    st.markdown(
        f"Higher is better. Held-out bags query the others ({protocol.words}), with "
        f"{counted(count, 'prototype')}. The sidebar's measure ranks too."
    )
    show_wide_figure(retrieval_curves_figure(results), key="retrieval_curves")
    if linked:
        st.caption(f"{LINKED_USES} The other methods search without them.")
    protocol.take_away(results, runs, "retrieval_curves")


def sweep_view(setup: Setup) -> None:
    protocol = _Protocol.choose(setup, "halves")
    counts = [count for count in _SWEEP if count <= protocol.most_prototypes] or [1]
    methods = [method for method in METHODS if method in ENCODER_SETTINGS]
    runs = [_run(setup, method, count) for count in counts for method in methods]
    results = protocol.evaluate(runs)
    st.markdown(
        "Does the number of prototypes matter as much as where they stand? Held-out scores "
        f"({protocol.words})."
    )
    show_wide_figure(prototype_sweep_figure(results), key="prototype_sweep")
    protocol.take_away(results, runs, "prototype_sweep")


def _distances_figure(study: Study) -> go.Figure | None:
    return pair_distances_figure(sets) if (sets := pair_distances(study)) else None


def distances_view(setup: Setup) -> None:
    figure = compute(
        partial(_distances_figure, setup.study()),
        label="Measuring the pairs",
        estimate=lambda: estimate_scoring(setup.bags, QUERY_SHARE * has_classes(setup.bags)),
    )
    if figure is None:
        st.info("There are no pairs yet. Mark results under Search, or upload some under My pairs.")
        return
    st.markdown(
        "The paper's Figure 3. Optimisation should push the two kinds apart; where it does so "
        "only for the training pairs, it has overfitted."
    )
    show_wide_figure(figure, key="pair_distances")
    show_python(
        setup.script("pair_distances")
        + "figure = milviz.plots.pair_distances_figure(pair_distances(study))"
    )


def _is_optimised(method: str) -> bool:
    return ENCODER_SETTINGS[method].get("max_iter") != 0


def _run(setup: Setup, method: str, count: int) -> Run:
    if method not in ENCODER_SETTINGS:
        return {"method": method}
    # Chosen starts belong to one split, and a baseline has no use for the optimiser's settings.
    unused = {"init"} if _is_optimised(method) else {"init", "recipe", "cost", "confine"}
    options = {name: value for name, value in setup.options.items() if name not in unused}
    return {"method": method, "n_prototypes": count, **options}


@dataclass(frozen=True)
class _Protocol:
    setup: Setup
    name: str
    repeats: int

    @classmethod
    def choose(cls, setup: Setup, default: str = "auto") -> "_Protocol":
        bags = setup.bags
        if not has_classes(bags):
            st.info(_NO_CLASSES)
            raise Halt
        groups = remember(grouping, bags).groups
        units = len(bags) if groups is None else len(np.unique(groups))
        usual = choose_protocol(bags, default) if units >= 10 else "halves"
        with st.sidebar.expander("Protocol"):
            name = controls.choice("Queries from", "split", PROTOCOLS, usual)
            return cls(setup, name, controls.number("Repeats", "repeats", 1, 10))

    @property
    def words(self) -> str:
        return PROTOCOLS[self.name].lower() + (f", {self.repeats} times" * (self.repeats > 1))

    @property
    def most_prototypes(self) -> int:
        """No more than any half of the bags has instances."""
        sizes = np.sort(self.setup.bags.sizes)
        return int(sizes[: len(sizes) // 2].sum())

    @property
    def _shared(self) -> Run:
        return {"protocol": self.name, "repeats": self.repeats, "random_state": self.setup.seed}

    def evaluate(self, runs: list[Run]) -> list[RetrievalResult]:
        """One job, in which each run is cached by itself, so that changing one keeps the others."""
        calls = [
            partial(evaluate_retrieval, self.setup.bags, **run, **self._shared) for run in runs
        ]
        costs = [
            self._estimate(run) if RESULTS.get(key_of(call)) is MISSING else Estimate(1e-3)
            for call, run in zip(calls, runs, strict=True)
        ]
        total = sum(costs, Estimate(0))
        stops = np.cumsum([0, *(cost.seconds for cost in costs)]) / total.seconds

        def work(progress: Progress, client: Any) -> list[RetrievalResult]:
            return [
                remember_as(
                    key_of(call), partial(call, client=client, progress=part_of(progress, *span))
                )
                for call, span in zip(calls, pairwise(stops.tolist()), strict=True)
            ]

        return compute(work, label="Scoring the methods", estimate=lambda: total, key=key_of(calls))

    def _estimate(self, run: Run) -> Estimate:
        bags, method = self.setup.bags, run["method"]
        parts, share = (10, 0.1) if self.name == "folds" else (1, 0.5)
        if method in ENCODER_SETTINGS:
            recipe, optimised = run.get("recipe", "validated"), _is_optimised(method)
            fit = estimate_fit(bags, run["n_prototypes"], recipe, optimised=optimised)
            one = fit.times((1 - share) / (1 - QUERY_SHARE))
        else:
            ranker = ranker_of(method, run.get("metric", "sqeuclidean"))
            one = estimate_direct(bags, ranker, share * len(bags)).times(1 - share)
        turns = math.ceil(parts * self.repeats / thread_count(None))
        return (one + estimate_scoring(bags, share)).times(turns)

    def take_away(self, results: list[RetrievalResult], runs: list[Run], figure: str) -> None:
        for note in results[0].notes:
            st.caption(escape(note))
        if self.setup.pairs:
            st.caption("These runs learn from the classes. Your own pairs have no part in them.")
        scores = ("precision_at_10", "mean_average_precision")
        spreads = [f"{score}_sd" for score in scores]
        chances = ("chance_precision", "chance_average_precision")
        names = ("method", "n_prototypes", *scores, *spreads, *chances)
        columns = {name: [getattr(result, name) for result in results] for name in names}
        by_query = {
            "bag": self.setup.bags.ids,
            **{
                f"{result.method} {result.n_prototypes or ''} repeat {repeat}": values
                for result in results
                for repeat, values in enumerate(result.average_precisions, start=1)
            },
        }
        with st.container(horizontal=True):
            download_table("Scores", "retrieval_scores", lambda: columns)
            download_table("Each query's average precision", "query_scores", lambda: by_query)
        listed = "".join(f"    {run!r},\n" for run in runs)
        shared = ", ".join(f"{name}={value!r}" for name, value in self._shared.items())
        show_python(
            f"runs = [\n{listed}]\nresults = [\n"
            f"    milviz.evaluate_retrieval(bags, **run, {shared})\n    for run in runs\n]\n"
            'print(*results, sep="\\n")\n'
            f"figure = milviz.plots.{figure}_figure(results)"
        )
