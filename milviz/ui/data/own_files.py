"""A visitor's own files: the one in use, one that is being opened, and the one before.

Each tab has its own. A reloaded tab is a new session, which finds them again by its address.
"""

import os
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import streamlit as st

from milviz.errors import DataError
from milviz.io.files import files_at
from milviz.io.options import Options
from milviz.runtime.parallel import Progress
from milviz.runtime.wording import listed
from milviz.ui import address, browser, state
from milviz.ui.cache import RESULTS
from milviz.ui.data.networks import FEATURES, LAUNCHED_VARIABLE
from milviz.ui.data.opening import OPTION_NAMES, Opening, options_as_text, options_from_text
from milviz.ui.jobs import Stopped, compute
from milviz.ui.settings import COMPONENTS_VARIABLE, FILE_VARIABLE, UPLOAD, OnData
from milviz.ui.state import Dataset
from milviz.ui.text import escape

Value = TypeVar("Value")

_FILES, _NEW_BAGS = "files", "new bags"


@dataclass(frozen=True)
class OwnFiles:
    in_use: Opening | None = None
    pending: Opening | None = None
    """A new file, or a correction, that has not given bags yet."""
    previous: Opening | None = None
    """The file that ``in_use`` replaced: only its bytes and options."""
    previous_fingerprint: str = ""


def current() -> OwnFiles:
    if "_own_files" not in st.session_state:
        if others := list(filter(None, browser.other_tabs())):
            browser.take_over(max(others, key=_likeness))
        st.session_state["_own_files"] = own = browser.own_tab().get(_FILES, OwnFiles())
        if own.in_use is not None:
            state.set_uploaded(_dataset(own.in_use))
    files: OwnFiles = st.session_state["_own_files"]
    return files


def _likeness(tab: browser.Belongings) -> tuple[float, ...]:
    """How likely it is that this session goes on from that tab."""
    own, mark = tab.get(_FILES, OwnFiles()), address.asked_for("file") or "none"
    return (
        _fingerprint(own.in_use).startswith(mark),
        own.previous is not None and own.previous_fingerprint.startswith(mark),
        own != OwnFiles() or bool(tab.get(_NEW_BAGS)),
        not browser.is_connected(tab.tab),
        own.pending is None,
        tab.used,
    )


def _fingerprint(opening: Opening | None) -> str:
    return opening.bags.fingerprint if opening and opening.bags else ""


def new_bags() -> dict[str, Any]:
    """The place for this tab's second file, whose bags are to be predicted."""
    current()
    held: dict[str, Any] = browser.own_tab().setdefault(_NEW_BAGS, {})
    return held


def own_data() -> Dataset | None:
    """Read what a drop, a correction or a link has asked for, and return the visitor's data."""
    pending = current().pending
    if pending is not None and not pending.is_read:
        _open(pending)
    else:
        _follow_link()
    _restore(opening := file_in_use())
    return state.uploaded() or (_dataset(opening) if opening and opening.bags else None)


def file_in_use() -> Opening | None:
    """The visitor's, or else the launcher's."""
    return current().in_use or launched()


def launched(*, preview: bool = False) -> Opening | None:
    """The launcher's file, as all visitors first see it. No other path is ever opened."""
    path = os.environ.get(FILE_VARIABLE)
    return (_read_with_table if preview else _read_path)(path) if path else None


def receive(opening: Opening) -> None:
    """Open a dropped file on the next run, with the options of a link that waits for its file."""
    if not opening.is_read and address.asked_for("file"):
        opening = opening.unread(_linked_options())
    _set(replace(current(), pending=opening))


def correct(option: str, value: Any, *, pending: bool) -> None:
    """Change a reading option of the ``pending`` file, or else of the one in use."""
    own = current()
    opening = (own.pending if pending else None) or own.in_use or launched(preview=True)
    if opening is None:
        return
    if (option, value) == ("missing", "error") and own.in_use and own.in_use.files is opening.files:
        # "Do not load" means that, also for a file that another answer has loaded.
        own = replace(own, in_use=None)
    _set(replace(own, pending=opening.corrected(option, value)))


def drop_options() -> None:
    """Read the pending file anew, with everything guessed."""
    if (pending := current().pending) is not None:
        _set(replace(current(), pending=pending.unread(Options())))


def discard_pending() -> None:
    _set(replace(current(), pending=None))


def go_back() -> None:
    _set(replace(current(), pending=current().previous))


def forget_all() -> None:
    for tab in (browser.own_tab(), *browser.other_tabs()):
        browser.forget(tab)
    _set(OwnFiles())
    RESULTS.drop_mentions(FEATURES)
    address.memory().forget("data", UPLOAD)
    address.request(data=None)


def stamp_address(dataset: Dataset) -> None:
    """Put into the address what someone else needs to get the same bags from the same file."""
    in_use = current().in_use
    texts = options_as_text(in_use.options) if in_use else {}
    for option in OPTION_NAMES:
        address.stamp(f"read_{option}", texts.get(option))
    mark = dataset.bags.fingerprint[:8]
    if address.stamp("file", mark) not in (None, mark):
        st.warning("The link was made on other data than this file, so the numbers will differ.")


def read_as_job(opening: Opening, work: Callable[[Progress], Value], *settings: Hashable) -> Value:
    """What ``work`` makes of the files and ``settings``, with progress and a Stop button."""
    key = ("reading", opening.token, *options_as_text(opening.options).items(), *settings)
    read = compute(work, label=f"Reading {escape(opening.name)}", key=key)
    # The visitor holds it from here on, and can remove it.
    RESULTS.drop_mentions(opening.token)
    return read


def _open(opening: Opening) -> None:
    try:
        opening = _read(opening)
    except Stopped:
        st.button("Carry on without it", on_click=discard_pending)
        raise
    if opening.lapsed:
        address.announce(f"The file has no column {listed(opening.lapsed)}, so that choice lapsed.")
    if opening.bags is None:
        _set(replace(current(), pending=opening))
    else:
        if (old := file_in_use()) and old.source != opening.source:
            address.memory().forget("data", UPLOAD)
        _use(opening)
        address.request_now(data=UPLOAD)


def _restore(opening: Opening | None) -> None:
    """A saved analysis gives its settings once, unless a link or a reload brings its own."""
    if not (opening and opening.analysis) or st.session_state.get("_restored") == opening.token:
        return
    st.session_state["_restored"] = opening.token
    if address.recall(OnData).data == UPLOAD and not address.asked_for("file"):
        from milviz.ui.classify.restoring import restore

        restore(opening.analysis)


def _follow_link() -> None:
    """Where a link or the Back button names other bags, see if a file at hand gives them."""
    mark, own, in_use = address.asked_for("file"), current(), file_in_use()
    if not mark or (in_use and in_use.bags and in_use.bags.fingerprint.startswith(mark)):
        return
    if own.pending is not None and own.in_use is None:
        return
    if own.previous is not None and own.previous_fingerprint.startswith(mark):
        wanted = own.previous
    elif in_use is not None and (options := _linked_options()) != in_use.options:
        wanted = in_use.with_options(options)
    else:
        return
    try:
        found = _read(wanted)
    except Stopped:
        return
    if found.bags is not None and found.bags.fingerprint.startswith(mark):
        _use(found)


def _linked_options() -> Options:
    texts = {option: address.asked_for(f"read_{option}") for option in OPTION_NAMES}
    try:
        return options_from_text({key: text for key, text in texts.items() if text is not None})
    except DataError:
        address.announce("The link's reading options are not valid, so they are left out.")
        return Options()


def _read(opening: Opening) -> Opening:
    return read_as_job(opening, opening.read)


def _use(opening: Opening) -> None:
    own = current()
    if own.previous is not None and own.previous.files is opening.files:
        own = replace(own, previous=None)
    old = file_in_use()
    if old and old.bags and old.files is not opening.files:
        own = replace(own, previous=old.unread(), previous_fingerprint=old.bags.fingerprint)
    _set(replace(own, in_use=opening, pending=None))


def _set(own: OwnFiles) -> None:
    old, new = current().in_use, own.in_use
    st.session_state["_own_files"] = browser.own_tab()[_FILES] = own
    if old is new:
        return
    state.set_uploaded(_dataset(new) if new else None)
    elsewhere = (tab.get(_FILES, OwnFiles()).in_use for tab in browser.other_tabs())
    if old and not any(each and each.files is old.files for each in (new, *elsewhere)):
        # Results hold copies of the data, such as the standardised bags.
        for fingerprint in {_fingerprint(old), *state.versions_seen(old.source)} - {""}:
            RESULTS.drop_mentions(fingerprint)


def _dataset(opening: Opening) -> Dataset:
    assert opening.bags is not None
    return Dataset(
        opening.bags,
        opening.bags.name or "My data",
        opening.code,
        state.OWN_DESCRIPTION,
        source=opening.source,
        code_note=opening.code_note,
    )


@cache
def _read_path(path: str) -> Opening:
    name, count = Path(path).name, os.environ.get(COMPONENTS_VARIABLE)
    try:
        model = os.environ.get(LAUNCHED_VARIABLE)
        options = Options(pretrained=model, components=int(count) if count else None)
        opening = _read(Opening(name, files_at(Path(path)), options, token=path))
    except DataError as error:
        return Opening(name, [], error=error)
    if opening.bags is None or opening.table is None:
        return opening
    matrix = opening.table.matrix
    if isinstance(matrix, np.ndarray) and np.may_share_memory(matrix, opening.bags.instances):
        return opening
    # This table is as large again as the bags, and is not needed until someone looks at it.
    return replace(opening, table=None, is_table_current=False, is_table_dropped=True)


@cache
def _read_with_table(path: str) -> Opening:
    opening = _read_path(path)
    if not opening.is_table_dropped:
        return opening
    # A job of another name, since one run may wait for both, each with its Stop button.
    return read_as_job(opening, opening.unread().read, "with its table")
