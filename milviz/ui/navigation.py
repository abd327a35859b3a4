"""The pages, and the way from one to another."""

from typing import NoReturn

import streamlit as st

from milviz.runtime.paths import PAGES
from milviz.ui import address, settings
from milviz.ui.memory import Settings, as_text

# Script and address → title. The first is the landing page.
PAGE_TITLES = {
    "home": "milviz",
    "learn": "Lessons",
    "playground": "Playground",
    "data": "Data",
    "dissimilarity": "Dissimilarity",
    "instances": "Instances",
    "prototypes": "Prototypes",
    "classify": "Classify",
    "retrieve": "Retrieve",
    "papers": "Papers",
}
# The page that each group starts with → what its pages are for.
_GROUPS = {"learn": "Learn", "data": "Explore", "classify": "Test"}


def show_navigation() -> st.Page:
    """Draw the links, and return the page that is open."""
    opened = st.navigation(list(map(page, PAGE_TITLES)), position="top")
    # Streamlit's own sections are menus, which hide the pages. style.css writes these before them.
    rules = (
        f'[data-testid$="NavLinkContainer"]:has(a[href$="/{first}"]) {{ --group: "{title}"; }}'
        for first, title in _GROUPS.items()
    )
    st.html(f"<style>{''.join(rules)}</style>")
    return opened


def page(name: str) -> st.Page:
    script = PAGES / f"{name}.py"
    return st.Page(script, title=PAGE_TITLES[name], url_path=name, default=name == "home")


def settings_of(name: str) -> type[Settings]:
    """The class of a page's settings, which has the page's name."""
    found: type[Settings] = getattr(settings, (name or "home").capitalize())
    return found


def open_page(name: str, **texts: object) -> NoReturn:
    """Go to a page, with these settings.

    Where they name the ``data``, all others start from their defaults, so that the page shows the
    numbers that were promised.
    """
    if "data" in texts:
        address.follow(settings_of(name), {key: as_text(text) for key, text in texts.items()})
    else:
        address.memory().change(settings_of(name), texts)
    st.switch_page(page(name))
