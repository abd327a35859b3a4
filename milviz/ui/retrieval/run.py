"""The Prototypes page's views: the animation, before and after, starts and nearest instances."""

from functools import partial
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from milviz.evaluation.prototypes import Study, nearest_real_instances, trace_study
from milviz.evaluation.prototypes.study import has_classes
from milviz.evaluation.prototypes.trace import estimate_trace
from milviz.plots.retrieval.animation import animation_figure
from milviz.plots.retrieval.before_after import before_after_figure
from milviz.plots.retrieval.halos import has_halos
from milviz.plots.retrieval.pictures import nearest_patches_figure
from milviz.plots.retrieval.starts import starts_figure
from milviz.plots.thumbnails import are_pictures, thumbnail_strip
from milviz.retrieval.objective import EXACT_TARGETS
from milviz.runtime.parallel import Progress
from milviz.runtime.wording import counted
from milviz.ui import address
from milviz.ui.cache import remember
from milviz.ui.export import download_table, show_python
from milviz.ui.figures import show_figure
from milviz.ui.jobs import compute
from milviz.ui.retrieval.setup import Setup
from milviz.ui.retrieval.take_away import study_downloads
from milviz.ui.wide import show_wide_figure

_MOST_FEATURE_COLUMNS = 12


def _animation(study: Study, progress: Progress) -> go.Figure:
    return animation_figure(trace_study(study, progress=progress))


def animation_view(setup: Setup, study: Study) -> None:
    if study.supervised:
        st.markdown(
            "Press **Play**: prototypes move from × to +, similar bags draw together, and the cost "
            "falls." + " Halos show what they respond to most." * has_halos(study)
        )
    estimate = partial(estimate_trace, study)
    figure = compute(partial(_animation, study), label="Drawing the run", estimate=estimate)
    show_wide_figure(figure, key="animation")
    if study.supervised and has_classes(study.bags):
        st.caption(
            "MAP, the mean average precision, is 1 when every query finds its own class first. If "
            "it drops on held-out queries while the training cost falls, the run is overfitting."
        )
    _footer(
        study,
        setup.script("trace_study") + "trace = trace_study(study)\n"
        "print(study.encoder.costs_[-1], study.held_out_map(study.after))\n"
        "figure = milviz.plots.animation_figure(trace)",
    )


def before_after_view(setup: Setup, study: Study) -> None:
    st.markdown(
        "The paper's Figure 2. Each point on the right is a bag; good prototypes give each class "
        "a cluster of its own."
    )
    figure = remember(before_after_figure, study)
    show_wide_figure(figure, key="before_after")
    _footer(study, setup.script() + "figure = milviz.plots.before_after_figure(study)")


def starts_view(setup: Setup, study: Study) -> None:
    """For two features only: elsewhere a point on the screen is no one position."""
    starts = study.encoder.trajectory_[0].tolist()

    def moved(index: int, x: float, y: float) -> None:
        points = [[x, y] if place == index else point for place, point in enumerate(starts)]
        address.request(starts=";".join(f"{x:.10g},{y:.10g}" for x, y in points))

    _, score = study.held_out_maps
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            "**Drag a number** to start that prototype elsewhere. "
            f"The cost ends at **{study.encoder.costs_[-1]:.1f}**"
            + ("." if score is None else f", and held-out MAP at **{score:.2f}**."),
            width="stretch",
        )
        st.button(
            "Back to k-means",
            key="reset_starts",
            disabled="init" not in setup.options,
            on_click=address.request,
            kwargs={"starts": None},
        )
    show_figure(starts_figure(study), key="start_map", on_drag=moved)
    _footer(study, setup.script() + "figure = milviz.plots.starts_figure(study)")


def nearest_view(setup: Setup, study: Study) -> None:
    bags = study.bags
    rows, distances = nearest_real_instances(study)
    owners = bags.bag_of_instance[rows]
    details = {"Class": (bags.labels, owners), "Name": (bags.instance_names, rows)}
    if bags.events is not None:
        details = {"Time": details.pop("Class"), "Event": (bags.events, owners), **details}
    details["Instance label"] = bags.instance_labels, rows
    columns: dict[str, Any] = {
        "Prototype": range(1, len(rows) + 1),
        "Distance": distances,
        "Bag": bags.ids[owners],
        "Instance": rows - bags.offsets[owners],
        **{name: values[at] for name, (values, at) in details.items() if values is not None},
    }
    if bags.n_features <= _MOST_FEATURE_COLUMNS:
        values = zip(bags.feature_names.tolist(), bags.instances[rows].T, strict=True)
        columns |= {f"Its {name}": column for name, column in values}
    pictures = {}
    if bags.thumbnails is not None:
        pictures["Picture"] = [thumbnail_strip(bags.thumbnails[[row]]) for row in rows]
    st.markdown(
        "A prototype can be anywhere. Here is the **training instance nearest to each**, with its "
        "distance in standard deviations."
    )
    if are_pictures(bags):
        show_figure(nearest_patches_figure(bags, rows), key="nearest_patches")
        st.caption(f"Each is framed in its picture. The table has all {len(rows)} prototypes.")
    formats = {
        "Picture": st.column_config.ImageColumn(),
        "Distance": st.column_config.NumberColumn(format="%.2f"),
    }
    height = min(460, 38 + 35 * len(rows))
    st.dataframe(pictures | columns, column_config=formats, height=height, hide_index=True)
    download_table("This table", "nearest_instances", lambda: columns)
    _footer(
        study,
        setup.script("nearest_real_instances") + "rows, distances = nearest_real_instances(study)\n"
        "print(bags.ids[bags.bag_of_instance[rows]], distances)",
    )


def _footer(study: Study, script: str) -> None:
    if study.supervised:
        st.caption(_account(study))
    study_downloads(study)
    show_python(script)


def _account(study: Study) -> str:
    """What the run did, and with which settings."""
    encoder, strays = study.encoder, study.strays
    facts = [
        f"γ = {encoder.gamma_ * study.bags.n_features:.3g} ÷ features",
        f"{len(encoder.costs_) - 1} steps",
        f"relocations: {len(encoder.relocations_)}",
        "prototypes kept within the data's range"
        if encoder.confined_
        else f"{strays.sum()} of {len(strays)} prototypes left the data's range",
    ]
    if encoder.tether_:
        facts.append("tethered, so the cost also counts their distance from the nearest bags")
    if encoder.targets_ != EXACT_TARGETS:
        facts.append("pairs asked for correlations of {} and {}".format(*encoder.targets_))
    if encoder.recipe == "paper":
        origin = "The algorithm as printed"
    else:
        origin = "Chosen on validation bags" if encoder.validated_ else "Too few pairs to validate"
    pairs = counted(len(encoder.pairs_), "pair")
    learned = len(study.marks) - len(study.marks.without(study.pairs.positions))
    own = f", {learned:,} of them also yours," if learned else ""
    return (
        f"Trained on {pairs}{own} among {len(study.trained):,} bags, "
        f"with {len(study.held_out):,} held out. {origin}: {'; '.join(facts)}."
    )
