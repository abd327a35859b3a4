"""The open page's settings, which its address shows and from which a link restores them.

The address holds every setting that is not at its default. So it alone says what Back, Forward or a
reload shows, and the tab's memory only fills it in after a change of page, data set or lesson.
``static/history.js`` makes one step of history of all that one action writes.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

import streamlit as st
from cachetools import FIFOCache
from streamlit.runtime.scriptrunner import get_script_run_ctx

from milviz.ui.browser import kept
from milviz.ui.memory import Memory, Page, Settings
from milviz.ui.text import escape

Value = TypeVar("Value")

_ADDRESSES_A_BROWSER = 200


@dataclass
class _Tab:
    memory: Memory
    page: type[Settings]
    linked: dict[str, str] = field(default_factory=dict)
    """What a link has set, until its control has checked it."""
    notices: list[str] = field(default_factory=list)


def _tab() -> _Tab:
    tab: _Tab = st.session_state["_tab"]
    return tab


def memory() -> Memory:
    return _tab().memory


def settings() -> Settings:
    """The open page's settings."""
    return recall(_tab().page)


def recall(page: type[Page]) -> Page:
    return memory().recall(page)


def begin(page: type[Settings]) -> None:
    """Start a run of ``page``, from its address if that is a link, a reload, Back or Forward."""
    arrived, is_new = st.query_params.to_dict(), "_tab" not in st.session_state
    if is_new:
        earlier = _memories().get((page, frozenset(arrived.items())), Memory())
        st.session_state["_tab"] = _Tab(Memory(earlier), page)
    tab = _tab()
    tab.page = page
    st.session_state["_notice_area"] = area = st.container()
    # A run that was cut short may not have shown them for long enough to read.
    for notice in tab.notices:
        area.warning(escape(notice))
    if is_new or _is_back_or_forward():
        follow(page, arrived)
        tab.linked = arrived
    _publish()


def finish() -> None:
    _tab().notices.clear()


def follow(page: type[Settings], link: Mapping[str, str]) -> None:
    """Give ``page`` the link's settings, and the defaults for all others."""
    linked = page()
    for name, text in link.items():
        try:
            with suppress(KeyError):
                linked = linked.with_text(name, text)
        except ValueError:
            _refuse(name, text)
    memory().keep(linked)


def request(**texts: object) -> None:
    """Change settings from a callback. None restores a default."""
    tab = _tab()
    before = getattr(settings(), "data", None)
    tab.memory.change(tab.page, texts)
    if getattr(settings(), "data", None) != before:
        tab.linked = {}


def request_now(**texts: object) -> None:
    """Change settings in the middle of a run, before their controls are drawn."""
    memory().change(_tab().page, texts)
    _publish()


def read(name: str, usual: Value, parse: Callable[[str], Value]) -> Value:
    """A setting's value, or the ``usual`` one if it has none.

    Where ``parse`` raises ValueError, the setting does not suit the data and returns to its
    default. Only a link's gets a notice.
    """
    now, linked = settings(), _tab().linked.pop(name, None)
    if (text := now.text(name)) is None:
        return usual
    try:
        return parse(text)
    except ValueError:
        if name not in now.address:
            return usual
    if linked is not None:
        _refuse(name, linked)
    request_now(**{name: None})
    return read(name, usual, parse)


def asked_for(name: str) -> str | None:
    """What a link has set a setting to, until that is read or stamped."""
    return _tab().linked.get(name)


def stamp(name: str, text: str | None) -> str | None:
    """Put a fact into the address. Returns what an arriving link said in its place, if anything."""
    if settings().text(name) != text:
        request_now(**{name: text})
    return _tab().linked.pop(name, None)


def announce(notice: str) -> None:
    """Warn at the top of the page."""
    if notice not in _tab().notices:
        _tab().notices.append(notice)
        st.session_state["_notice_area"].warning(escape(notice))


def _refuse(name: str, text: str) -> None:
    announce(f"The link's {name} = {text[:60]} is not valid, so the default is used.")


def _publish() -> None:
    # Also when it seems unchanged: after Back, a late word from the last run may have changed it.
    tab, texts = _tab(), settings().address
    st.query_params.from_dict(texts)
    _memories()[tab.page, frozenset(texts.items())] = tab.memory


def _memories() -> FIFOCache[Any, Memory]:
    """By the addresses that this browser's tabs have shown, so that a reload keeps other pages."""
    return kept("memories", lambda: FIFOCache(_ADDRESSES_A_BROWSER))


def _is_back_or_forward() -> bool:
    context = get_script_run_ctx()
    return context is not None and context.is_history_navigation
