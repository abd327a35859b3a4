"""What every page stands in: navigation, the choice of data, the address and error messages."""

import logging
from pathlib import Path

import streamlit as st

from milviz.errors import DataError
from milviz.ui import address, browser, controls, navigation, state, warmup
from milviz.ui.jobs import Halt, end_outdated
from milviz.ui.settings import OnData
from milviz.ui.sources import choose_data
from milviz.ui.text import escape

_STATIC = Path(__file__).parent / "static"
_log = logging.getLogger("milviz")


def main() -> None:
    # A Material icon here would be fetched from the internet.
    st.set_page_config(layout="wide", page_icon="🫧", initial_sidebar_state=270)
    page = navigation.show_navigation()
    st.html(_STATIC / "style.css")
    address.begin(navigation.settings_of(page.url_path))
    warmup.wait(warmup.needs_of(page.url_path or "home", bool(st.query_params)))
    with controls.drawing(page.url_path):
        _run(page)
    end_outdated()
    address.finish()
    warmup.load_the_rest()


def _run(page: st.Page) -> None:
    renew = browser.renewal()
    try:
        state.set_current(None)
        if isinstance(address.settings(), OnData):
            # This takes one place, however much it draws. Tabs that move down the page are sent
            # anew, one by one, and the browser misses a change to a tab that has yet to arrive.
            with st.container(key="choice"):
                choose_data()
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
    finally:
        # Also when a reload cuts the run short.
        renew()
