"""The sidebar's settings for the encoder, and the study that follows from them."""

from dataclasses import dataclass
from functools import partial
from textwrap import fill
from typing import Any

import numpy as np
import streamlit as st

from milviz.bags import Bags
from milviz.evaluation.prototypes import Study, study_prototypes
from milviz.evaluation.prototypes.study import (
    QUERY_SHARE,
    has_classes,
    study_split,
    usual_prototype_count,
)
from milviz.retrieval import PrototypeEncoder
from milviz.retrieval.cost import estimate_fit, estimate_scoring
from milviz.retrieval.objective import COSTS
from milviz.retrieval.recipes import RECIPES
from milviz.runtime.estimate import Estimate
from milviz.runtime.parallel import Progress
from milviz.ui import address, controls
from milviz.ui.export import as_python
from milviz.ui.jobs import compute
from milviz.ui.retrieval.feedback import Verdicts, feedback_on

_MOST_PROTOTYPES, _MOST_WRITTEN_PAIRS = 256, 2000
_GAMMAS = {"auto": "Automatic"} | {f: f"{f} ÷ features" for f in ("0.5", "1", "3", "6", "12")}
_RANGES = {"auto": "Automatic", "inside": "Within the data's range", "free": "Anywhere"}
_ENCODINGS = {"unit": "Unit length (eq. 6)", "miles": "Unnormalised (MILES)"}


@dataclass(frozen=True)
class Setup:
    """``options`` are the encoder's other parameters, where they differ from its defaults."""

    bags: Bags
    n_prototypes: int
    seed: int
    options: dict[str, Any]
    pairs: Verdicts
    use_labels: bool

    def study(self) -> Study:
        return compute(self._study, label="Optimising the prototypes", estimate=self._estimate)

    @property
    def _encoder(self) -> partial[PrototypeEncoder]:
        return partial(
            PrototypeEncoder, n_prototypes=self.n_prototypes, **self.options, random_state=self.seed
        )

    def _study(self, progress: Progress) -> Study:
        own: dict[str, Any] = {"pairs": list(self.pairs), "similar": list(self.pairs.values())}
        study = study_prototypes(
            self.bags,
            self._encoder(),
            **own if self.pairs else {},
            use_labels=self.use_labels,
            progress=progress,
        )
        # Slow on many bags, so worked out here and not on the page.
        _ = study.maps_and_chances
        return study

    def _estimate(self) -> Estimate:
        scored, recipe = has_classes(self.bags), self.options.get("recipe", "validated")
        fit = estimate_fit(
            self.bags, self.n_prototypes, recipe, optimised=scored or bool(self.pairs)
        )
        return fit + estimate_scoring(self.bags, QUERY_SHARE).times(3) if scored else fit

    def script(self, *names: str) -> str:
        """Python that makes ``study``, and imports ``names`` from beside ``study_prototypes``."""
        imported = ", ".join(sorted([*names, "study_prototypes"]))
        lines = [
            f"from milviz.evaluation.prototypes import {imported}\n",
            f"encoder = {as_python(self._encoder)}",
        ]
        if len(self.pairs) > _MOST_WRITTEN_PAIRS:
            lines.append("# pairs.csv is the download under Retrieve, My pairs.")
            lines.append('pairs, similar = milviz.retrieval.read_pairs("pairs.csv", bags)')
        elif self.pairs:
            lists = f"pairs = {list(self.pairs)}", f"similar = {list(self.pairs.values())}"
            lines += [fill(each, 88, subsequent_indent="    ") for each in lists]
        given = ", pairs=pairs, similar=similar" if self.pairs else ""
        given += "" if self.use_labels else ", use_labels=False"
        return "\n".join([*lines, f"study = study_prototypes(bags, encoder{given})\n"])


def choose_setup(bags: Bags) -> Setup:
    """Draw the settings, which both pages share, into the sidebar."""
    feedback, use_labels = feedback_on(bags), True
    pairs = feedback.applied
    with st.sidebar:
        hint = (
            "Validated relocates stuck prototypes, may tether them to the instances, and chooses "
            "its settings on a fifth of the training bags. "
            "As printed is γ = 1 ÷ features and 100 steps of conjugate gradient."
        )
        recipe = controls.choice("Algorithm", "recipe", RECIPES, widget=st.radio, help=hint)
        count_area = st.container()
        if (pairs or feedback.verdicts) and has_classes(bags):
            use_labels = controls.switch("Learn from classes too", "classes")
        with st.expander("Encoder settings"):
            options = _expert_options(bags) | ({} if recipe == "validated" else {"recipe": recipe})
            seed = controls.seed()
    database, _ = study_split(bags, seed)
    most = min(_MOST_PROTOTYPES, int(bags.sizes[database].sum()))
    usual = usual_prototype_count(bags, seed)
    with count_area:
        count = controls.number("Prototypes", "prototypes", 1, most, usual, widget=st.number_input)
    if bags.n_features == 2 and (starts := _chosen_starts(count)):
        options["init"] = starts
    return Setup(bags, count, seed, options, pairs, use_labels)


def _expert_options(bags: Bags) -> dict[str, Any]:
    cost = controls.choice("Cost", "cost", COSTS)
    encoding = controls.choice("Bag features", "encoding", _ENCODINGS)
    gamma = controls.choice("Sharpness, γ in exp(−γ·d²)", "gamma", _GAMMAS)
    room = controls.choice("Prototypes may go", "range", _RANGES)
    options = {
        "cost": None if cost == "correlation" else cost,
        "normalize": None if encoding == "unit" else False,
        "gamma": None if gamma == "auto" else float(gamma) / bags.n_features,
        "confine": None if room == "auto" else room == "inside",
    }
    return {name: value for name, value in options.items() if value is not None}


def _chosen_starts(count: int) -> list[list[float]]:
    def parse(text: str) -> list[list[float]]:
        starts = np.array([point.split(",") for point in text.split(";")], dtype=float)
        if starts.shape != (count, 2) or not np.isfinite(starts).all():
            raise ValueError(text)
        return [list(point) for point in starts.tolist()]

    return address.read("starts", [], parse)
