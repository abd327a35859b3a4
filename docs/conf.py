"""Sphinx's settings. The source is the whole checkout, so links work as they do in the files."""

import re
import shutil
import sys
import warnings
from pathlib import Path
from typing import Any

import plotly.io
from docutils.nodes import document
from plotly.io.base_renderers import MimetypeRenderer
from plotly.offline import get_plotlyjs
from sphinx.addnodes import pending_xref
from sphinx.application import Sphinx
from sphinx_gallery.py_source_parser import remove_ignore_blocks

import milviz

DOCS = Path(__file__).parent
sys.path.append(str(DOCS.parent))

from docs import reference  # noqa: E402

project, release = "milviz", milviz.__version__
extensions = [
    "myst_parser",
    "sphinx.ext.autodoc",
    "sphinx.ext.napoleon",
    "sphinx_gallery.gen_gallery",
]
root_doc = "README"
include_patterns = ["*.md", "data/*.md", "docs/*.md", "build/reference/*", "build/tutorials/*"]
exclude_patterns = [".*", "build/site", "build/tutorials/index.rst", "**/sg_execution_times.rst"]

myst_heading_anchors = 3
smartquotes_action = "D"  # Dashes only, since docstrings quote values that are to be typed.
autodoc_typehints = "none"
autodoc_inherit_docstrings = False
napoleon_custom_sections = [("Attributes", "params_style")]
napoleon_use_param = False
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = f"milviz {release}"
html_static_path = ["static"]
html_css_files = ["manual.css"]
html_copy_source = html_show_copyright = False

sphinx_gallery_conf = {
    "examples_dirs": "docs/tutorials",
    "gallery_dirs": "build/tutorials",
    "filename_pattern": "",
    # The library may have changed, although the script has not.
    "run_stale_examples": True,
    "abort_on_example_error": True,
    "image_scrapers": (),
    "reset_modules": (),
    "download_all_examples": False,
    "write_computation_times": False,
    "min_reported_time": 10**6,
    "remove_config_comments": True,
    "show_signature": False,
}

CONTENTS = {
    "Tutorials": "papers cohort photographs dataframe",
    "Using milviz": "guide teaching formats exploring classification answers large-bags hosting",
    "Methods": "dissimilarities classifiers retrieval",
    "Evidence": "results results-retrieval simulations performance /data/README",
    "Reference": f"api {' '.join(reference.PAGES)}",
    "Project": "architecture /CHANGELOG",
}


class WithoutScript(MimetypeRenderer):  # type: ignore[misc]
    """A figure that uses the site's own copy of plotly.js, where Plotly would fetch one."""

    def to_mimebundle(self, figure: dict[str, Any]) -> dict[str, str]:
        figure["layout"] |= {"paper_bgcolor": "white", "plot_bgcolor": "white"}
        html = plotly.io.to_html(
            figure, include_plotlyjs=False, full_html=False, auto_play=False, validate=False
        )
        return {"text/html": html}


def place_of(page: str) -> str:
    if (DOCS / "tutorials" / f"{page}.py").exists():
        return f"build/tutorials/{page}"
    if page in reference.PAGES:
        return f"build/reference/{page}"
    return page if page.startswith("/") else f"docs/{page}"


def link(app: Sphinx, page: str, source: list[str]) -> None:
    """Lead from a page's names to the reference, and from a tutorial's script to its page."""
    if page.startswith("build/"):
        return
    text = re.sub(r"\]\((docs/)?tutorials/(\w+)\.py\)", r"](/build/tutorials/\2.rst)", source[0])
    source[0] = re.sub(r"(?<![`\[])`([\w.]+)`", lambda found: reference.linked(found[1]), text)
    if page == root_doc:
        for caption, pages in CONTENTS.items():
            entries = "\n".join(map(place_of, pages.split()))
            source[0] += f"\n```{{toctree}}\n:hidden:\n:caption: {caption}\n{entries}\n```\n"


def is_routing(app: Sphinx, what: str, name: str, *_: object) -> bool | None:
    """Skip the methods for routing metadata, which scikit-learn gives every estimator."""
    return True if re.fullmatch(r"set_\w+_request", name) else None


def add_plotly(app: Sphinx, page: str, template: str, context: dict[str, Any], *_: object) -> None:
    """In the head, since the theme puts added scripts after the figures that need this one."""
    if page.startswith("build/tutorials/"):
        context["metatags"] += '<script src="../../_static/plotly.js"></script>'


def drop_empty_code(app: Sphinx, page: str, source: list[str]) -> None:
    """A tutorial's last cell has only its hidden checks."""
    source[0] = re.sub(r"\.\. code-block:: Python\s*\n(?=\S)", "", source[0])


def plain_types(app: Sphinx, page: document) -> None:
    """Docstrings give types in words, which Sphinx would link to any attribute of the same name."""
    for word in list(page.findall(pending_xref)):
        if word.get("refspecific") and word["reftarget"].islower():
            word.replace_self(word.children)


def finish(app: Sphinx, error: Exception | None) -> None:
    if error is None:
        (app.outdir / "_static" / "plotly.js").write_text(get_plotlyjs(), encoding="utf-8")
        shutil.copy(app.outdir / "README.html", app.outdir / "index.html")
        # A reader's own data would fail the checks of a tutorial's conclusions.
        for script in app.outdir.glob("_downloads/*/*.py"):
            script.write_text(remove_ignore_blocks(script.read_text("utf-8")), "utf-8")


def setup(app: Sphinx) -> None:
    print(f"Running the tutorials on milviz {release} from {Path(milviz.__file__).parent}")
    # The notes of ``load`` belong in a tutorial's output, and the path of this checkout does not.
    warnings.formatwarning = lambda message, category, filename, lineno, line=None: (
        f"{category.__name__}: {message}\n"
    )
    plotly.io.renderers["manual"] = WithoutScript()
    plotly.io.renderers.default = "manual"
    reference.write(app.srcdir / "build" / "reference")
    app.connect("source-read", link)
    app.connect("source-read", drop_empty_code)
    app.connect("doctree-read", plain_types)
    app.connect("autodoc-skip-member", is_routing)
    app.connect("html-page-context", add_plotly)
    app.connect("build-finished", finish)
