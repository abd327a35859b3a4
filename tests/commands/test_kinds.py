import sys

import numpy as np
import pandas as pd
import pytest

import milviz
from milviz.cli import main
from tests.inspection.test_confounding import two_sites
from tests.inspection.test_kinds import THREE, cells

BAGS = cells(np.where(THREE == 1, "tumour", "normal"), 3 + 9 * (THREE == 1))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    BAGS.save("cells.npz")


@pytest.fixture
def no_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "kaleido", None)


def test_the_tables_are_the_librarys_and_the_figures_say_how_to_get_vectors(
    tmp_path, no_extra, capsys
):
    assert main(["kinds", "cells.npz", "--by", "type", "-o", "new/folder"]) == 0
    for name, found in {
        "kinds": milviz.instance_kinds(BAGS, by="type"),
        "measurements": milviz.feature_differences(BAGS),
        "measurements_by_type": milviz.feature_differences(BAGS, "type"),
    }.items():
        expected = found.to_frame().iloc[found.ranked].reset_index(drop=True)
        saved = pd.read_csv(f"new/folder/{name}.csv")
        pd.testing.assert_frame_equal(saved, expected, check_dtype=False)
        assert found.titles[found.ranked[0]] in (tmp_path / f"new/folder/{name}.html").read_text()
    said = capsys.readouterr()
    assert "1 of the 5 types in type differs" in said.out and "milviz[figures]" in said.err


def test_with_the_extra_the_figure_is_a_vector_file(tmp_path, needs_chromium):
    BAGS.replace(labels=None).save("unlabelled.npz")
    assert main(["kinds", "unlabelled.npz", "-o", "out"]) == 0
    [figure] = (tmp_path / "out").glob("*.svg")
    assert 'width="170mm"' in figure.read_text() and "(n = 45)" in figure.read_text()


def test_a_confounder_is_warned_of_until_it_is_taken_out(no_extra, capsys):
    two_sites(8, 3).save("sites.npz")
    assert main(["kinds", "sites.npz", "-o", "out"]) == 0
    assert "warning: The column site goes with both" in capsys.readouterr().err
    assert main(["kinds", "sites.npz", "--within", "site", "-o", "out"]) == 0
    said = capsys.readouterr()
    assert said.out.count("within each site") == 2 and "warning" not in said.err


def test_a_wrong_column_or_a_table_that_would_replace_the_data_is_refused(tmp_path, capsys):
    assert main(["kinds", "cells.npz", "--by", "typo", "-o", "out"]) == 1
    assert "They have type" in capsys.readouterr().err
    (tmp_path / "kinds.csv").write_text(text := "bag,label,u\na,0,0.5\na,0,0.1\nb,1,0.7\nb,1,0.2\n")
    assert main(["kinds", "kinds.csv", "-o", "."]) == 1
    assert "the data itself" in capsys.readouterr().err
    assert (tmp_path / "kinds.csv").read_text() == text
