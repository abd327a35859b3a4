"""The data set that follows one visitor from page to page."""

from dataclasses import dataclass
from functools import partial

import streamlit as st

from milviz.bags import Bags
from milviz.ui.cache import key_of

OWN_DESCRIPTION = "Your own data. Check how it was read under Your file, and then its Health."


@dataclass(frozen=True)
class Dataset:
    bags: Bags
    title: str
    code: str
    """A Python expression for the bags, such as ``milviz.load("musk1")``."""
    description: str = ""
    credit: str = ""
    caveat: str = ""
    """How the bags were shrunk, if they were. Every result made from them must say so."""
    source: str = ""
    """Names the data set or file, however it was generated, read or shrunk."""
    code_note: str = ""
    """What must be in place for ``code`` to run."""
    label_column: str = ""
    """The metadata column that the user has made the label, if any."""
    label_events: tuple[str, str | None] = ("", None)
    """How its events were read: the ``event`` and ``event_value`` of ``relabel``."""
    as_read: "Dataset | None" = None
    """The data before that, with the bags that have no value in the column."""


def current_dataset() -> Dataset:
    dataset: Dataset = st.session_state["_dataset"]
    return dataset


def current_data() -> Bags:
    return current_dataset().bags


def data_if_any() -> Dataset | None:
    """The current data, or None on a page without any and while a file is awaited."""
    dataset: Dataset | None = st.session_state.get("_dataset")
    return dataset


def current_caveat() -> str:
    dataset = data_if_any()
    return dataset.caveat if dataset else ""


def set_current(dataset: Dataset | None) -> None:
    st.session_state["_dataset"] = dataset
    if dataset is not None:
        versions_seen(dataset.source).add(dataset.bags.fingerprint)


def versions_seen(source: str) -> set[str]:
    """The fingerprints that this tab has had of a data set, as read, relabelled and shrunk."""
    seen: set[str] = st.session_state.setdefault("_versions", {}).setdefault(source, set())
    return seen


def derived(call: partial[Bags]) -> Bags:
    """Bags made from the current data, of which this tab keeps each function's last.

    The shared cache would count the instances that both have twice.
    """
    last, key = st.session_state.setdefault("_derived", {}), key_of(call)
    if last.get(call.func, (None,))[0] != key:
        last[call.func] = key, call()
    bags: Bags = last[call.func][1]
    return bags


def uploaded() -> Dataset | None:
    """This visitor's own data, which ``milviz.ui.data.own_files`` sets."""
    dataset: Dataset | None = st.session_state.get("_upload")
    return dataset


def set_uploaded(dataset: Dataset | None) -> None:
    st.session_state["_upload"] = dataset
    st.session_state.pop("_derived", None)
