"""A saved figure has the stated size on paper, is made of vectors, and has no cursor."""

import re
import sys
from xml.etree import ElementTree

import plotly.graph_objects as go
import pytest

from milviz import DataError
from milviz.plots import save_figure
from milviz.plots.theme import new_figure

FIGURE = new_figure(go.Scattergl(x=[1, 2, 3], y=[2, 1, 3], mode="markers"), x="from $1 to $3")


def test_an_svg_has_its_width_and_text_size_and_draws_each_point(tmp_path, needs_chromium):
    save_figure(FIGURE, tmp_path / "a.svg", "3.5 in", 60, points=7)
    text = (tmp_path / "a.svg").read_text()
    drawing = ElementTree.fromstring(text)
    width, height = (float(drawing.get(side).removesuffix("mm")) for side in ("width", "height"))
    assert (width, height) == (88.9, pytest.approx(60, abs=0.2))
    points_a_pixel = 3.5 * 72 / float(drawing.get("viewBox").split()[2])
    assert 13 * points_a_pixel == pytest.approx(7, abs=0.05)
    assert (text.count('class="point"'), text.count("<image")) == (3, 0)
    assert "from $1 to $3" in text


def test_a_pdf_has_one_page_of_its_width(tmp_path, needs_chromium):
    save_figure(FIGURE, tmp_path / "a.pdf", 85)
    content = (tmp_path / "a.pdf").read_bytes()
    [width] = re.findall(rb"/MediaBox \[0 0 ([\d.]+)", content)
    assert float(width) / 72 * 25.4 == pytest.approx(85, abs=0.3)
    assert b"/Font" in content
    assert b"/Subtype /Image" not in content


def test_what_cannot_be_saved_is_refused_with_the_remedy(tmp_path, monkeypatch):
    with pytest.raises(DataError, match=r'in millimetres.*"3\.5 in"'):
        save_figure(FIGURE, tmp_path / "a.svg", 3.5)
    with pytest.raises(DataError, match=r"\.svg or \.pdf"):
        save_figure(FIGURE, tmp_path / "a.gif")
    monkeypatch.setitem(sys.modules, "kaleido", None)
    with pytest.raises(DataError, match=r"milviz\[figures\]"):
        save_figure(FIGURE, tmp_path / "a.svg")
    assert not list(tmp_path.iterdir())
