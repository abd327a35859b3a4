import io
import json

from milviz import Bags
from milviz.cli import main

TABLE = "thing,other,label,u,v\na,p,0,1.5,2\na,q,0,2.5,2\nZoë\x1b[2J,p,1,,2\nb,q,1,4.5,2\n"


def test_json(capsys):
    assert main(["inspect", "musk1", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["bags"], report["instances"], report["features"]) == (92, 476, 166)
    assert report["classes"] == {"0": 45, "1": 47}
    assert report["bag_sizes"] == {"min": 2, "median": 4, "max": 40}
    assert report["warnings"] == []


def test_an_error_names_the_flag_that_mends_it(tmp_path, capsys):
    (tmp_path / "t.csv").write_text(TABLE, encoding="utf-8")
    command = ["inspect", str(tmp_path / "t.csv"), "--bag", "thing"]
    assert main(command) == 1
    assert (
        "row 4, column u (empty). Correct the file, or set missing (--missing)"
        in capsys.readouterr().err
    )
    assert main([*command, "--missing", "impute", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["warnings"][0].startswith("Imputed 1 missing")
    assert report["checks"]["constant_features"]["fact"] == "1 constant feature: v."


def test_text_is_safe_for_any_terminal(tmp_path, monkeypatch):
    (tmp_path / "t.csv").write_text(TABLE, encoding="utf-8")
    terminal = io.TextIOWrapper(io.BytesIO(), "ascii", write_through=True)
    monkeypatch.setattr("sys.stdout", terminal)
    assert main(["inspect", str(tmp_path / "t.csv"), "--bag", "1", "--ignore", "u"]) == 0
    shown = terminal.buffer.getvalue().decode()
    assert shown.startswith("t: 3 bags, 4 instances, 1 feature")
    assert r"Zo\xeb\x1b[2J" in shown


def test_the_columns_are_shown_with_their_types(tmp_path, capsys):
    metadata = {"site": [2001, 2002, 2003], "stage": ["III", "I", "II"]}
    bags = Bags([[[0.0]], [[1.0]], [[2.0]]], [0.5, 1.5, 4.0], metadata=metadata)
    bags.save(path := tmp_path / "bags.npz")
    assert main(["inspect", str(path)]) == 0
    assert "  - stage (bag metadata): ordered: I < II < III\n" in capsys.readouterr().out
    assert main(["inspect", str(path), "--json"]) == 0
    types = json.loads(capsys.readouterr().out)["types"]
    assert types == {"label": "number", "site": "category", "stage": "ordered"}
