"""The view's settings, kept in the session and mirrored in the page's address.

The address holds names rather than labels, so that rewording a label breaks no link, and leaves
defaults out. ``milviz.ui.controls`` has the widgets that read and write it.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import streamlit as st

from milviz.ui.text import escape

Value = TypeVar("Value")
Scope = str
"""Who shares a setting: one "page", the whole "app", or all pages for the same "data".

Any other text is a scope of its own, across pages.
"""

# Stands for "no choice made". Empty text is a choice, of nothing from a list.
_DEFAULT = "\0"


@dataclass
class _Settings:
    chosen: dict[tuple[str, str], str] = field(default_factory=dict)
    """What the user has set, by owner and name."""
    unread: dict[str, str] = field(default_factory=dict)
    """From the address, and not yet checked by the control that knows what is valid."""
    requested: dict[str, str] = field(default_factory=dict)
    in_view: dict[str, str] = field(default_factory=dict)
    """What this run's controls hold."""
    published: dict[str, str] = field(default_factory=dict)
    on_screen: dict[str, object] = field(default_factory=dict)
    """The widgets that the browser is known to have: those of this page's last whole run."""
    drawn: dict[str, object] = field(default_factory=dict)
    page: str | None = None
    data: str = ""
    edited: bool = False
    finished: bool = False
    notices: Any = None


def _settings() -> _Settings:
    settings: _Settings = st.session_state.setdefault("_settings", _Settings())
    return settings


def begin(page: str) -> None:
    """Take in the address of a new link, or of the browser's Back button."""
    settings, arrived = _settings(), st.query_params.to_dict()
    if page != settings.page:
        settings.unread, settings.published = dict(arrived), dict(arrived)
    elif arrived != settings.published and not settings.edited:
        dropped = dict.fromkeys(settings.published.keys() - arrived.keys(), _DEFAULT)
        settings.unread, settings.published = {**dropped, **arrived}, dict(arrived)
    settings.unread.update(settings.requested)
    settings.on_screen = settings.drawn if settings.finished and page == settings.page else {}
    settings.drawn, settings.finished = {}, False
    settings.page, settings.edited = page, False
    settings.requested, settings.in_view = {}, {}
    settings.notices = st.container()


def enter_data(fingerprint: str) -> None:
    """Settings of scope "data" now belong to this data set."""
    _settings().data = fingerprint


def publish(*, final: bool) -> None:
    """Write the address. Until the page is ``final``, settings it has yet to read stay in it."""
    settings = _settings()
    settings.finished = final
    view = {**({} if final else settings.published), **settings.unread, **settings.in_view}
    settings.published = {name: text for name, text in view.items() if text != _DEFAULT}
    if settings.published != st.query_params.to_dict():
        st.query_params.from_dict(settings.published)


def request(**texts: object) -> None:
    """Set controls from code, as a link would, for the next run. None restores a default.

    Call it from a callback, or before ``st.rerun`` or ``st.switch_page``.
    """
    _settings().requested.update(
        {name: _DEFAULT if text is None else str(text) for name, text in texts.items()}
    )


def asked_for(name: str) -> str | None:
    """What a link or a request has just set a setting to, before any control has read it."""
    return _settings().unread.get(name)


def remembered(name: str, scope: Scope) -> str | None:
    """What the user last set a setting to, without reading it into the view."""
    return _settings().chosen.get(_key(name, scope))


def stamp(name: str, text: str) -> str | None:
    """Put a fact into the address. Returns what an arriving link said in its place, if anything."""
    settings = _settings()
    settings.in_view[name] = text
    linked = settings.unread.pop(name, _DEFAULT)
    return None if linked == _DEFAULT else linked


def read(name: str, default: Value, parse: Callable[[str], Value], scope: Scope = "page") -> Value:
    """A setting's value. ``parse`` raises ValueError for text that is not valid now."""
    settings, key = _settings(), _key(name, scope)
    linked = settings.unread.pop(name, None)
    remembered = settings.chosen.pop(key, _DEFAULT)
    text = remembered if linked is None else linked
    value = default
    if text != _DEFAULT:
        try:
            value = parse(text)
            settings.chosen[key] = text
        except ValueError:
            if linked is not None:
                notice = f"The link's {name} = {linked[:60]} is not valid, so the default is used."
                settings.notices.warning(escape(notice))
    settings.in_view[name] = _DEFAULT if value == default else text
    return value


def is_new_widget(name: str, limits: object) -> bool:
    """Note that a widget is being drawn, and say whether the browser may not have it yet."""
    settings = _settings()
    settings.drawn[name] = limits
    return name not in settings.on_screen or settings.on_screen[name] != limits


def write(name: str, text: str, scope: Scope = "page") -> None:
    """Record what the user has just chosen. For widgets' callbacks."""
    settings = _settings()
    settings.chosen[_key(name, scope)] = text
    settings.unread.pop(name, None)
    settings.edited = True


def _key(name: str, scope: Scope) -> tuple[str, str]:
    settings = _settings()
    return {"page": f"/{settings.page}", "data": settings.data}.get(scope, scope), name
