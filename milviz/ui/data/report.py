"""Make the offline report for the current data."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from milviz.bags import Bags
from milviz.report import report_html
from milviz.report.cost import estimate_report
from milviz.runtime.estimate import Estimate
from milviz.runtime.wording import MEGABYTE
from milviz.ui import address, controls
from milviz.ui.export import as_python, download_file
from milviz.ui.jobs import compute
from milviz.ui.measure import measure_picker
from milviz.ui.sites import within_picker
from milviz.ui.state import current_caveat


def report_panel(bags: Bags) -> str:
    within = within_picker(bags) or ""
    with st.sidebar:
        distance = measure_picker().sized_for(bags)
        positive = _positive(bags)
        repeats = controls.number("Repeats of cross-validation", "repeats", 1, 10)
        seed = controls.seed()
    st.markdown(
        "One HTML file with Health, the heatmap, what shapes the data, a comparison of methods and "
        "the prototype animation. It opens offline, and its figures stay interactive. **It holds "
        "the bags' ids and metadata, and a projection of the instances**, so share it as you would "
        "share the data."
    )
    if distance.approximate:
        st.caption(
            "The exact matrix would be slow, so the report has an approximation and says so."
        )
    call = partial(report_html, bags, distance.name, positive, repeats, seed, within=within)
    return offer_report(call, partial(estimate_report, bags, distance.name, repeats))


def offer_report(call: partial[str], estimate: Callable[[], Estimate]) -> str:
    """Make it, and return the Python that does."""
    call = partial(call, caveat=current_caveat())
    page = compute(call, label="Making the report", estimate=estimate)
    download_file(
        f"Download the report ({len(page) / MEGABYTE:.0f} MB)", "report.html", page.encode
    )
    return f"page = {as_python(call)}"


def _positive(bags: Bags) -> Any:
    """None for a numeric label, and to tell all of several classes apart."""
    if len(bags.classes) < 2 or bags.label_type == "number":
        return None
    is_named = address.settings().text("positive") is not None
    if len(bags.classes) > 2 and not controls.switch(
        "One class against the rest", "one_class", is_named
    ):
        return None
    return controls.positive_picker(bags)
