"""What ``milviz lessons`` does to its folder. tests/browser reads the site itself."""

import pytest

from milviz.cli import main
from milviz.lessons import export


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.setattr(export, "TITLES", {"bags": "Bags and instances"})
    return lambda: main(["lessons", "-o", str(tmp_path)])


def test_an_earlier_export_is_replaced_and_other_files_stay(write, tmp_path, capsys):
    (tmp_path / "syllabus.html").write_text("Week 1")
    assert (write(), write()) == (0, 0)
    assert str(tmp_path / "index.html") in capsys.readouterr().out
    assert (tmp_path / "syllabus.html").read_text() == "Week 1"


@pytest.mark.parametrize("is_edited_export", [False, True])
def test_a_lecturers_own_page_is_never_replaced(write, tmp_path, capsys, is_edited_export):
    if is_edited_export:
        write()
    with (tmp_path / "index.html").open("a") as page:
        page.write("<p>Office hours")
    before = sorted(tmp_path.rglob("*"))
    assert write() == 1
    assert "would replace index.html" in capsys.readouterr().err
    assert (tmp_path / "index.html").read_bytes().endswith(b"<p>Office hours")
    assert sorted(tmp_path.rglob("*")) == before
