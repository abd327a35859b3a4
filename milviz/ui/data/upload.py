"""The door for a visitor's own data: drop a file, see how it was read, and correct that."""

import math
from collections.abc import Callable

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from milviz.errors import DataError
from milviz.io.files import File
from milviz.runtime.limits import check_upload, decoded_limit, upload_limit
from milviz.runtime.wording import MEGABYTE, counted, size_in_words
from milviz.ui import address, browser
from milviz.ui.cache import KEPT_HOURS
from milviz.ui.data import own_files
from milviz.ui.data.opening import Opening
from milviz.ui.settings import Data
from milviz.ui.text import escape

VIEW = "file"
"""The Data page's name for the view that shows ``upload_panel``."""

_FORMATS = """
- **A table** with an instance or a sentence a row: CSV, TSV, text, xlsx or Parquet.
- **Pictures**: a zip with a folder for each class, or the pictures and a table of their labels.
- **A file for each bag**, such as one .h5 a slide, with a table of labels: zipped, or all at once.
- AnnData (.h5ad), Weka ARFF, C4.5, MATLAB, svmlight or .npz.
- **An analysis** that Classify saved, as a .milviz file.
"""
_KEPT = (
    f"An upload stays in the server's memory until {KEPT_HOURS} hours after you last use "
    "it, unless room runs out, so a reload keeps it. Only this browser can see it: a link cannot."
)
_NOT_KEPT = "A reload may lose this upload: it is too large to keep, or cookies are turned off."


def drop_zone() -> None:
    """The uploader alone. On the Data page, a drop leads to the view with ``upload_panel``."""
    uploader("Open your own data", "drop", _open)


def uploader(label: str, name: str, receive: Callable[[Opening], None]) -> None:
    """A place to drop files, which are handed to ``receive`` before the next run."""
    # A new key empties the widget, so that the next drop replaces this one and does not join it.
    key = f"{name}_{st.session_state.get('_drops', 0)}"
    st.file_uploader(
        label,
        key=key,
        accept_multiple_files=True,
        max_upload_size=math.ceil(upload_limit() / MEGABYTE),
        on_change=_receive,
        args=(key, receive),
    )


def upload_panel() -> None:
    """The uploader, and the last file's preview. Only a file that loads becomes the data."""
    own = own_files.current()
    shown = own.pending or own.in_use or own_files.launched(preview=True)
    if shown is None:
        drop_zone()
        st.markdown(_FORMATS)
        limits = f"{size_in_words(upload_limit())}, and {size_in_words(decoded_limit())}"
        st.caption(f"Up to {limits} once decoded. {_KEPT}")
    else:
        with st.sidebar:
            drop_zone()
            _ways_back(own)
        # This brings Arrow and pandas, which the page does not need until there is a file.
        from milviz.ui.data.preview import Preview

        if own.pending and own.pending.table is None and own.in_use:
            # A file that is broken has next to no controls, so the one in use keeps its own.
            Preview(own.pending, prefix="retry").draw()
            shown = own.in_use
        Preview(shown).draw()


def _ways_back(own: own_files.OwnFiles) -> None:
    before = own_files.file_in_use()
    uploads = [
        each for each in (own.in_use, own.pending, own.previous) if each and each.upload_size
    ]
    if own.pending is not None and before is not None and before.bags is not None:
        text = "Undo this change" if own.pending.files is before.files else "Discard the new file"
        st.button(text, key="discard_file", on_click=own_files.discard_pending, width="stretch")
    if own.previous is not None:
        text = f"Go back to {escape(own.previous.name)}"
        st.button(text, key="previous_file", on_click=own_files.go_back, width="stretch", wrap=True)
    if uploads:
        st.button(
            "Remove my files", key="forget_files", on_click=own_files.forget_all, width="stretch"
        )
        st.caption(_KEPT if browser.store().renew(browser.own_tab()) else _NOT_KEPT)


def _receive(key: str, receive: Callable[[Opening], None]) -> None:
    # While a drop is being read, its widget is still on screen, and a click on Stop sends it again
    # with stand-ins for the files that were removed below.
    uploads = [each for each in st.session_state[key] if isinstance(each, UploadedFile)]
    if not uploads:
        return
    st.session_state["_drops"] = st.session_state.get("_drops", 0) + 1
    name = uploads[0].name if len(uploads) == 1 else f"folder of {counted(len(uploads), 'file')}"
    size = sum(upload.size for upload in uploads)
    try:
        check_upload(size)
        files = [File.of_bytes(each.name, each.getvalue()) for each in uploads]
        receive(Opening(name, files, upload_size=size))
    except DataError as error:
        receive(Opening(name, [], error=DataError(str(error))))
    # Streamlit would keep every upload for as long as the session lasts.
    if context := get_script_run_ctx():
        for upload in uploads:
            context.uploaded_file_mgr.remove_file(context.session_id, upload.file_id)  # type: ignore[attr-defined]


def _open(opening: Opening) -> None:
    own_files.receive(opening)
    if isinstance(address.settings(), Data):
        address.request(view=VIEW)
