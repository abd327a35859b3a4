"""Run the app without a browser."""

import json

from streamlit.testing.v1 import AppTest
from streamlit.util import calc_hash

from milviz.ui.navigation import settings_of


def open_page(page, *, upload=None, **address):
    """The app after one run of ``/page?address``, on the ``upload`` bags if they are given."""
    # AppTest.from_file("app.py") would render nothing, and pass.
    app = AppTest.from_string("from milviz.ui.shell import main; main()", default_timeout=180)
    app._page_hash = calc_hash(page)
    if upload is not None:
        from milviz.ui.state import Dataset

        app.session_state["_upload"] = Dataset(upload, "Mine", 'milviz.load("mine.npz")')
        address["data"] = "upload"
    app.query_params.update({name: str(value) for name, value in address.items()})
    return app.run()


def choose(app, page=None, **texts):
    """Change settings for the next run, as a click would: of the open page, or of the one named."""
    tab = app.session_state["_tab"]
    tab.memory.change(settings_of(page) if page else tab.page, texts)


def assert_healthy(app):
    """No exception and no error message."""
    assert not app.exception, app.exception[0].value
    assert not app.error, app.error[0].value


def figures(app):
    """Each chart's figure, as JSON text."""
    return [json.loads(chart.proto.json)["figure"] for chart in app.get("bidi_component")]


def run_shown_python(app):
    """Run the page's "Show the Python" script, and return its variables."""
    [script] = [block.value for block in app.code if block.value.startswith("import milviz")]
    variables = {}
    exec(script, variables)
    return variables
