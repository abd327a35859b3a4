"""What a browser keeps across reloads: its uploads, its marks and its last choice of data.

A reload starts a new Streamlit session, so a browser is known by a random cookie. The cookie is
never in the address, so a shared link gives nothing away. All of it is in memory, none on disk.
"""

import secrets
import threading
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import streamlit as st
from cachetools import TTLCache
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from milviz.runtime.limits import limit_in_bytes
from milviz.ui.cache import size_of

Value = TypeVar("Value")

KEPT_VARIABLE = "MILVIZ_KEPT_MB"
DEFAULT_KEPT_MB = 2000
KEPT_HOURS = 2
COOKIE = "milviz_browser"
_HISTORY = Path(__file__).parent / "static" / "history.js"


class Belongings(dict[Hashable, Any]):
    """One browser's objects by name. A plain dict could not be referred to weakly."""


class Store:
    """Holds each browser's belongings for ``seconds`` after its last use, within ``limit`` bytes.

    A tab that is open holds them too, so neither limit takes anything from under a user's hands.
    """

    def __init__(self, limit: int, seconds: float) -> None:
        self._recent: TTLCache[str, Belongings] = TTLCache(limit, seconds, getsizeof=size_of)
        self._alive: WeakValueDictionary[str, Belongings] = WeakValueDictionary()
        self._lock = threading.Lock()

    def open(self, token: str) -> Belongings:
        with self._lock:
            self._recent.expire()
            return self._alive.setdefault(token, Belongings())

    def renew(self, token: str, belongings: Belongings) -> bool:
        """Weigh them again and restart their time. False if they alone are over the limit."""
        with self._lock:
            self._recent.pop(token, None)
            try:
                self._recent[token] = belongings
            except ValueError:
                return False
            return True

    def expire(self) -> None:
        with self._lock:
            self._recent.expire()


def kept(name: Hashable, make: Callable[[], Value]) -> Value:
    """This browser's own object of that name, which ``make()`` gives the first time.

    Change it in place. All tabs of the browser share it, and it survives a reload for
    ``KEPT_HOURS`` after its last use, while there is room. With no cookie it lasts one session.
    """
    belongings = _belongings()
    if name not in belongings:
        belongings[name] = make()
    value: Value = belongings[name]
    return value


def renewal() -> Callable[[], bool]:
    """A function that keeps what this browser has then, and says if that would survive a reload.

    It does not call Streamlit, so it works in a run that is being stopped.
    """
    token, belongings, store = _token(), _belongings(), _store()
    return lambda: token is not None and store.renew(token, belongings)


def with_page_additions(app: ASGIApp) -> ASGIApp:
    """Middleware that adds the history script to each page, and to the first one the cookie."""
    script = b"<script>" + _HISTORY.read_bytes() + b"</script>"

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


def _belongings() -> Belongings:
    if "_kept" not in st.session_state:
        token = _token()
        st.session_state["_kept"] = _store().open(token) if token else Belongings()
    belongings: Belongings = st.session_state["_kept"]
    return belongings


@st.cache_resource(show_spinner=False)
def _store() -> Store:
    store = Store(limit_in_bytes(KEPT_VARIABLE, DEFAULT_KEPT_MB), KEPT_HOURS * 3600)

    def sweep() -> None:
        # A TTLCache lets go only when it is used, and a server may stand idle all night.
        while not threading.Event().wait(60):
            store.expire()

    threading.Thread(target=sweep, name="milviz expiry", daemon=True).start()
    return store
