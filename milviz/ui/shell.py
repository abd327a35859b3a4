"""What every page stands in: navigation, the choice of data, the address and error messages."""

import logging
from pathlib import Path

import streamlit as st

from milviz.errors import DataError
from milviz.paths import PAGES
from milviz.ui import address
from milviz.ui.figures import add_download_buttons
from milviz.ui.jobs import Halt
from milviz.ui.sources import choose_data
from milviz.ui.text import escape

# Script and address → title. The first is the landing page.
PAGE_TITLES = {
    "home": "milviz",
    "learn": "Learn",
    "data": "Data",
    "dissimilarity": "Dissimilarity",
    "classify": "Classify",
    "prototypes": "Prototypes",
    "retrieve": "Retrieve",
    "papers": "Papers",
}

_STATIC = Path(__file__).parent / "static"
_log = logging.getLogger("milviz")


def main() -> None:
    # A Material icon here would be fetched from the internet.
    st.set_page_config(layout="wide", page_icon="🫧", initial_sidebar_state=270)
    pages = [
        st.Page(PAGES / f"{name}.py", title=title, url_path=name, default=name == "home")
        for name, title in PAGE_TITLES.items()
        if (PAGES / f"{name}.py").exists()
    ]
    page = st.navigation(pages, position="top")
    st.html(_STATIC / "style.css")
    add_download_buttons()
    address.begin(page.url_path)
    try:
        choose_data()
        address.publish(final=False)
        page.run()
    except Halt:
        pass
    except DataError as error:
        st.error(escape(error))
    except MemoryError:
        st.error("This needs more memory than there is. Shrink the data in the sidebar.")
    except Exception as error:
        _log.exception("The page %r failed", page.title)
        st.error(
            f"This view failed, which is a fault in milviz ({type(error).__name__}). "
            "Your data is untouched, and the terminal has the details."
        )
    address.publish(final=True)
