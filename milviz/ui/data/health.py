"""The health report, and the notes on how the data was read."""

from functools import partial

import streamlit as st

from milviz.bags import Bags
from milviz.inspection.health import check_health
from milviz.runtime.wording import counted, listed
from milviz.ui import warmup
from milviz.ui.filter import leave_out
from milviz.ui.jobs import compute
from milviz.ui.text import escape


def notes_panel(bags: Bags) -> None:
    """What was guessed, left out or changed when the bags were read."""
    if bags.notes:
        st.info("  \n".join(map(escape, bags.notes)), icon=":material/info:")


def health_panel(bags: Bags) -> str:
    warmup.wait()
    findings = compute(partial(check_health, bags), label="Checking")
    warnings = [finding for finding in findings if finding.is_warning]
    left, right = st.columns([3, 2], gap="medium")
    with left:
        st.subheader(counted(len(warnings), "warning"), anchor=False)
        for finding in warnings:
            text = f"**{finding.title}.** {escape(finding.fact)}  \n{escape(finding.meaning)}"
            st.warning(text, icon=":material/warning:")
            if finding.ids:
                label = f"Leave out {escape(listed(finding.ids, 3))}"
                leave = partial(leave_out, finding.ids)
                st.button(label, finding.check, icon=":material/filter_alt:", on_click=leave)
        if not warnings:
            st.success(
                "These checks found no fault. They cannot see a site or a patient that no column "
                "names."
            )
    with right:
        st.subheader("In order", anchor=False)
        for finding in findings[len(warnings) :]:
            st.markdown(f":green[:material/check:] **{finding.title}.** {escape(finding.fact)}")
    return """
        for finding in milviz.datasets.check_health(bags):
            print(finding.title, finding.fact, finding.meaning)
    """
