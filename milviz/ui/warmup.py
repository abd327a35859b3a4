"""Load the heavy libraries and the first kernels while the browser is busy, or the visitor reads.

Threads import in turn, because Python can hand a half-imported package to one of two threads that
import it at the same time.
"""

import ast
import sys
import threading
from collections.abc import Iterable
from functools import cache
from importlib import import_module

import streamlit as st
from starlette.types import ASGIApp, Receive, Scope, Send

from milviz.runtime.paths import PAGES
from milviz.ui.navigation import PAGE_TITLES

# With their defaults, these pages open without the libraries.
_LIGHT = ("home", "data", "dissimilarity")
_LIBRARIES = (
    "pandas",
    "sklearn.cluster",
    "sklearn.datasets",
    "milviz.evaluation.classification",
    "milviz.evaluation.prototypes",
)
# Importing holds the GIL, which would slow the visitor's first clicks.
_PAUSE_SECONDS = 3

_importing = threading.Lock()
_first_request, _first_run = threading.Lock(), threading.Lock()


def with_early_imports(app: ASGIApp) -> ASGIApp:
    """Middleware that prepares the first page while the browser starts Streamlit's scripts."""

    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        page = scope.get("path", "").rpartition("/")[2]
        if page in PAGE_TITLES and _first_request.acquire(blocking=False):
            # Not a daemon: being ended in the middle of compiling can crash the interpreter's exit.
            arguments = page, bool(scope["query_string"])
            threading.Thread(target=_prepare, args=arguments, daemon=False).start()
        await app(scope, receive, send)

    return answer


def wait(modules: Iterable[str] = _LIBRARIES) -> None:
    """Load these modules, after any import that is under way."""
    due = [name for name in modules if name not in sys.modules]
    with st.empty():
        if due or _importing.locked():
            with st.spinner("Loading the numerical libraries"):
                _import(due)


def load_the_rest() -> None:
    """After the first run, and a pause."""
    if _first_run.acquire(blocking=False):
        timer = threading.Timer(_PAUSE_SECONDS, _load_all)
        timer.daemon = False
        timer.start()


@cache
def needs_of(page: str, is_link: bool) -> tuple[str, ...]:
    """The modules that a page opens with. A link may lead to any of its views."""
    script = ast.parse((PAGES / f"{page}.py").read_bytes())
    own = (line.module for line in script.body if isinstance(line, ast.ImportFrom) and line.module)
    return *(_LIBRARIES if is_link or page not in _LIGHT else ()), *own


def _import(modules: Iterable[str]) -> None:
    with _importing:
        for module in modules:
            import_module(module)


def _prepare(page: str, is_link: bool) -> None:
    _import(needs_of(page, is_link))
    if page not in ("home", "data"):
        _load_kernels()


def _load_all() -> None:
    _import(_LIBRARIES)
    with _importing:
        from milviz.dissimilarity.matching import load_pot

        load_pot()
    _load_kernels()


def _load_kernels() -> None:
    with _importing:
        from milviz.dissimilarity import pairwise
    pairwise([[[0.0], [1.0]], [[2.0]]])
