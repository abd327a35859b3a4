"""The controls that say how bags are compared. Their choices follow the user to every page."""

import streamlit as st

from milviz.dissimilarity import MEASURES, METRICS, OPERATORS, Distance, Reduction
from milviz.dissimilarity.instances import keeps_units
from milviz.dissimilarity.measures import preset_name
from milviz.ui import controls

_CUSTOM = "custom"
_STEPS = ("O1, down columns", "O2, along rows", "O3, over O1", "O4, over O2", "O5, over O3 and O4")
_FIRST_CUSTOM = ("min", "min", "mean", "mean", "mean")


def measure_picker(
    label: str = "Measure", name: str = "measure", *, metric: str = "sqeuclidean"
) -> Distance:
    """A named measure or the user's own five operators, on this distance between instances."""
    titles = {key: named.title for key, named in MEASURES.items()}
    chosen = controls.choice(label, name, {**titles, _CUSTOM: "Build your own (O1–O5)"})
    prefix = "" if name == "measure" else f"{name}_"
    return Distance(_builder(prefix) if chosen == _CUSTOM else MEASURES[chosen].measure, metric)


def measure_settings(distance: Distance) -> dict[str, object]:
    """What a link sets, for ``measure_picker`` to return this measure."""
    if distance.name in MEASURES or not isinstance(distance.measure, Reduction):
        return {"measure": distance.name}
    steps = {f"o{step}": name for step, name in enumerate(distance.measure.operators, start=1)}
    return {"measure": _CUSTOM, "symmetric": 0, **steps}


def distance_picker() -> tuple[str, bool]:
    """The distance between instances, and whether to standardise the features."""
    metric = controls.choice("Instance distance", "metric", METRICS)
    if keeps_units(metric):
        st.caption("Features are not standardised, as this distance counts on their zeros.")
        return metric, False
    hint = "Zero mean and unit variance for each feature, so that no feature wins by its units."
    return metric, controls.switch("Standardise features", "standardize", help=hint)


def _builder(prefix: str) -> Reduction:
    def operator(step: int) -> str:
        name = f"{prefix}o{step + 1}"
        return controls.choice(_STEPS[step], name, list(OPERATORS), _FIRST_CUSTOM[step])

    with st.container(border=True):
        hint = "O2 follows O1 and O4 follows O3, so A to B equals B to A."
        tied = controls.switch("Keep symmetric", f"{prefix}symmetric", True, help=hint)
        o1 = operator(0)
        o2 = o1 if tied else operator(1)
        o3 = operator(2)
        o4 = o3 if tied else operator(3)
        reduction = Reduction(o1, o2, o3, o4, operator(4))
        preset = preset_name(reduction)
        st.caption(f"This is **{MEASURES[preset].title}**." if preset else "This has no name yet.")
    return reduction
