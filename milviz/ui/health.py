"""The Data page's closer looks: the health report, the features, and one bag's instances."""

from typing import Any

import streamlit as st

from milviz.arrays import AnyArray
from milviz.bags import Bags
from milviz.datasets.health import check_health
from milviz.datasets.wording import counted
from milviz.plots.coordinates import coordinates_figure
from milviz.plots.features import features_figure, telling_features
from milviz.plots.thumbnails import thumbnail_strip
from milviz.ui import controls
from milviz.ui.cache import remember
from milviz.ui.export import download_table
from milviz.ui.figures import show_figure
from milviz.ui.text import escape

_MOST_FEATURES_DRAWN = 12
_MOST_ROWS, _MOST_COLUMNS = 2000, 300
_HEIGHT = 400
_PLAIN, _BY_LABEL = -1, -2


def notes_panel(bags: Bags) -> None:
    """What was guessed, left out or changed when the bags were read."""
    if bags.notes:
        st.info("  \n".join(map(escape, bags.notes)), icon=":material/info:")


def health_panel(bags: Bags) -> None:
    findings = remember(("health", bags.fingerprint), lambda: check_health(bags))
    warnings = [finding for finding in findings if finding.is_warning]
    left, right = st.columns([3, 2], gap="medium")
    with left:
        st.subheader(counted(len(warnings), "warning"), anchor=False)
        for finding in warnings:
            text = f"**{finding.title}.** {escape(finding.fact)}  \n{escape(finding.meaning)}"
            st.warning(text, icon=":material/warning:")
        if not warnings:
            st.success("None of the checks found anything that would mislead an analysis.")
    with right:
        st.subheader("In order", anchor=False)
        for finding in findings[len(warnings) :]:
            st.markdown(f":green[:material/check:] **{finding.title}.** {escape(finding.fact)}")


def features_panel(bags: Bags) -> None:
    telling = remember(("telling features", bags.fingerprint), lambda: telling_features(bags))
    with st.sidebar:
        chosen = controls.choices(
            "Features",
            "features",
            dict(enumerate(bags.feature_names.tolist())),
            telling,
            scope="data",
            max_selections=_MOST_FEATURES_DRAWN,
        )
    chosen = chosen[:_MOST_FEATURES_DRAWN] or telling
    key = ("features", bags.fingerprint, *chosen)
    show_figure(remember(key, lambda: features_figure(bags, chosen)), key="feature_distributions")
    reading = "Each outline shows how a class's instances are spread over one feature."
    if bags.labels is not None and chosen == telling and bags.n_features > len(telling):
        reading += " These are the features whose bag means differ most between the classes."
    st.caption(reading)


def instances_panel(bags: Bags, position: int) -> None:
    """A table of one bag's instances, beside a map of them if they have coordinates."""
    rows = bags.rows(position)
    if bags.coordinates is None:
        _instance_table(bags, rows)
        return
    left, right = st.columns(2)
    with left:
        _instance_map(bags, position)
    with right:
        _instance_table(bags, rows)


def _instance_map(bags: Bags, position: int) -> None:
    titles = {_PLAIN: "The bag's class", **dict(enumerate(bags.feature_names.tolist()))}
    labels = bags.instance_labels
    if labels is not None and labels.dtype.kind in "biuf":
        titles = {_BY_LABEL: "Instance label", **titles}
    with st.sidebar:
        default = _BY_LABEL if _BY_LABEL in titles else 0
        by = controls.choice("Colour by", "colour", titles, default, scope="data")
    scores = bags[position][:, by] if by >= 0 else labels if by == _BY_LABEL else None
    figure = coordinates_figure(
        bags, position, scores=scores, score_name=titles[by], height=_HEIGHT
    )
    show_figure(figure, key="coordinates")
    st.caption("Each square is an instance, at its coordinates.")


def _instance_table(bags: Bags, rows: slice) -> None:
    columns = _columns(bags, rows)
    size = rows.stop - rows.start
    shown: dict[str, Any] = {
        title: values[:_MOST_ROWS] for title, values in list(columns.items())[:_MOST_COLUMNS]
    }
    settings = {}
    if bags.thumbnails is not None:
        shown = {
            " ": [thumbnail_strip(image[None]) for image in bags.thumbnails[rows][:_MOST_ROWS]],
            **shown,
        }
        settings[" "] = st.column_config.ImageColumn(width=50)
    height = min(_HEIGHT, 35 * (size + 1) + 3)
    st.dataframe(shown, column_config=settings, height=height, hide_index=False)
    if size > _MOST_ROWS or len(columns) > _MOST_COLUMNS:
        st.caption(
            f"At most {_MOST_ROWS:,} rows and {_MOST_COLUMNS} columns are shown. "
            "The download has them all."
        )
    download_table(f"Download {counted(size, 'instance')}", "instances", lambda: columns)


def _columns(bags: Bags, rows: slice) -> dict[str, AnyArray]:
    places = (None, None) if bags.coordinates is None else bags.coordinates.T
    details = {
        "instance": bags.instance_names,
        "instance label": bags.instance_labels,
        "coord x": places[0],
        "coord y": places[1],
    }
    columns = {title: values[rows] for title, values in details.items() if values is not None}
    for number, title in enumerate(bags.feature_names.tolist()):
        unique = title if title not in columns else f"{title} (feature {number + 1})"
        columns[unique] = bags.instances[rows, number]
    return columns
