"""What a browser keeps across reloads: its marks and settings, and each tab's uploads.

A reload starts a new Streamlit session, so a browser is known by a random cookie. The cookie is
never in the address, so a shared link gives nothing away. All of it is in memory, none on disk.
"""

import secrets
import threading
import time
from collections.abc import Callable, Hashable
from copy import copy
from functools import cache
from pathlib import Path
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import plotly
import streamlit as st
from cachetools import TTLCache
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from milviz.runtime.limits import limit_in_bytes
from milviz.ui.cache import KEPT_HOURS, size_of

Value = TypeVar("Value")

KEPT_VARIABLE = "MILVIZ_KEPT_MB"
DEFAULT_KEPT_MB = 2000
COOKIE = "milviz_browser"
PLOTLY_ADDRESS = f"plotly-{plotly.__version__}.js"
_SCRIPTS = [Path(__file__).parent / "static" / name for name in ("history.js", "plotly_loader.js")]


class Belongings(dict[Hashable, Any]):
    """The objects of one browser, or of one of its tabs, by name."""

    def __init__(self, token: str | None, tab: str | None = None) -> None:
        self.token, self.tab, self.used = token, tab, 0.0


class Store:
    """Holds belongings for ``seconds`` after their last use, within ``limit`` bytes.

    A tab that is open holds its own too, so neither limit takes anything from under a user's hands.
    """

    def __init__(self, limit: int, seconds: float) -> None:
        self._recent: TTLCache[int, Belongings] = TTLCache(limit, seconds, getsizeof=size_of)
        self._alive: WeakValueDictionary[Hashable, Belongings] = WeakValueDictionary()
        self._lock = threading.Lock()

    def open(self, token: str, tab: str | None = None) -> Belongings:
        """A browser's belongings, or new ones for a ``tab`` of it."""
        new = Belongings(token, tab)
        with self._lock:
            self._recent.expire()
            return self._alive.setdefault(id(new) if tab else token, new)

    def tabs(self, token: str | None) -> list[Belongings]:
        with self._lock:
            return [each for each in self._alive.values() if each.token == token and each.tab]

    def renew(self, belongings: Belongings) -> bool:
        """Weigh them again and restart their time. False if they will not outlast their tab."""
        with self._lock:
            belongings.used = time.monotonic()
            self._recent.pop(id(belongings), None)
            if not (belongings and belongings.token):
                return False
            try:
                self._recent[id(belongings)] = belongings
            except ValueError:  # They alone are over the limit.
                return False
            return True

    def expire(self) -> bool:
        """Let go of those whose time is up, and say if there were any."""
        with self._lock:
            return bool(self._recent.expire())


@cache
def store() -> Store:
    return Store(limit_in_bytes(KEPT_VARIABLE, DEFAULT_KEPT_MB), KEPT_HOURS * 3600)


def kept(name: Hashable, make: Callable[[], Value]) -> Value:
    """This browser's own object of that name, which ``make()`` gives the first time.

    Change it in place. All tabs of the browser share it, and it survives a reload for
    ``KEPT_HOURS`` after its last use, while there is room. With no cookie it lasts one session.
    """
    belongings = _belongings("_kept")
    if name not in belongings:
        belongings[name] = make()
    value: Value = belongings[name]
    return value


def own_tab() -> Belongings:
    """What this tab alone has. It is kept as the browser's are, for a reload to ``take_over``."""
    return _belongings("_kept_by_tab", session_id())


def other_tabs() -> list[Belongings]:
    """What this browser's other tabs have, or had when they were closed or reloaded."""
    own = own_tab()
    return [each for each in store().tabs(own.token) if each is not own]


def take_over(other: Belongings) -> None:
    """Start from another tab's belongings. A tab that is gone gives them up."""
    own_tab().update({name: copy(value) for name, value in other.items()})
    if not is_connected(other.tab):
        forget(other)


def forget(belongings: Belongings) -> None:
    belongings.clear()
    store().renew(belongings)


def session_id() -> str:
    context = get_script_run_ctx()
    return context.session_id if context else ""


def is_connected(tab: str | None) -> bool:
    return not runtime.exists() or bool(runtime.get_instance().is_active_session(tab or ""))


def renewal() -> Callable[[], object]:
    """A function that restarts the time of what this tab and its browser have then.

    It does not call Streamlit, so it works in a run that is being stopped.
    """
    both = own_tab(), _belongings("_kept")
    return lambda: [store().renew(each) for each in both]


def with_page_additions(app: ASGIApp) -> ASGIApp:
    """Middleware that adds milviz's own scripts to each page, and to the first one the cookie."""
    texts = "".join(each.read_text(encoding="utf-8") for each in _SCRIPTS)
    script = f'<script>const PLOTLY_ADDRESS = "{PLOTLY_ADDRESS}";{texts}</script>'.encode()

    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        # Pages only: a proxy may cache a script, and would hand its cookie to everyone.
        if scope["type"] != "http" or "text/html" not in Headers(scope=scope).get("accept", ""):
            await app(scope, receive, send)
            return
        asked, addition = MutableHeaders(scope=scope), b""
        del asked["accept-encoding"], asked["if-none-match"], asked["if-modified-since"]

        async def send_more(message: Message) -> None:
            nonlocal addition
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if COOKIE not in HTTPConnection(scope).cookies:
                    headers.append("Set-Cookie", _new_cookie(scope))
                # The report is HTML too, but as a download.
                if (
                    "text/html" in headers.get("content-type", "")
                    and "/media/" not in scope["path"]
                ):
                    addition = script
                    del headers["content-length"]
            elif not message.get("more_body"):
                message["body"] += addition
            await send(message)

        await app(scope, receive, send_more)

    return answer


def _new_cookie(scope: Scope) -> str:
    """It ends when the browser closes. No script, and no app under another path, can read it."""
    path = (st.get_option("server.baseUrlPath") or "").strip("/")
    secure = "; Secure" if scope["scheme"] == "https" else ""
    return f"{COOKIE}={secrets.token_urlsafe()}; Path=/{path}; HttpOnly; SameSite=Lax{secure}"


def _token() -> str | None:
    token = st.context.cookies.get(COOKIE)
    return token if isinstance(token, str) and token else None


def _belongings(key: str, tab: str | None = None) -> Belongings:
    if key not in st.session_state:
        token = _token()
        st.session_state[key] = store().open(token, tab) if token else Belongings(None, tab)
    belongings: Belongings = st.session_state[key]
    return belongings
