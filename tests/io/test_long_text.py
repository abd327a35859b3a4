"""One long cell costs its own length, and not that length for every row."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest

from milviz import DataError
from milviz.runtime import isolation
from tests.io.writers import h5ad, hdf5, load_text, zipped

ROWS, LONG = 6000, "word " * 399 + "words"
FEATURES = np.random.default_rng(0).random((ROWS, 2)).round(3)
# As an array of text, one such column takes 48 MB.
MOST_BYTES = 15e6


def table(size=60, **long):
    owners = np.arange(ROWS) // size
    columns = {"bag": [f"b{owner}" for owner in owners], "label": owners % 2}
    columns |= {"f1": FEATURES[:, 0], "f2": FEATURES[:, 1]}
    for name, usual in long.items():
        columns[name] = [LONG if row == 0 else usual(row) for row in range(ROWS)]
    return pd.DataFrame(columns)


NOTES = table(note=lambda row: f"n{row % 7}")
OBS = {
    key: NOTES[key].to_numpy(dtype=object if key != "label" else int) for key in ("bag", "label")
}
FILES = {
    "notes.csv": lambda: NOTES.to_csv(index=False),
    "notes.parquet": NOTES.to_parquet,
    "notes.zip": lambda: zipped(
        {f"{bag}.csv": rows.iloc[:, 2:].to_csv(index=False) for bag, rows in NOTES.groupby("bag")}
    ),
    "notes.h5": lambda: hdf5(
        features=FEATURES,
        bag_ids=np.arange(ROWS) // 60,
        instance_names=NOTES["note"].to_numpy(dtype=object),
    ),
    "notes.h5ad": lambda: h5ad(FEATURES, OBS | {"note": [LONG, *map(str, range(1, ROWS))]}),
}


def loaded_and_peak(tmp_path, content, name, **options):
    load_text(tmp_path, content, name, **options)  # Once, so that no import is counted.
    tracemalloc.start()
    try:
        return load_text(tmp_path, content, name, **options), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("name", FILES)
def test_a_long_note_in_any_format(tmp_path, monkeypatch, name):
    monkeypatch.setattr(isolation, "isolated", lambda work: work())
    bags, peak = loaded_and_peak(tmp_path, FILES[name](), name)
    assert bags.instance_metadata.get("note", bags.instance_names)[0] == LONG
    assert peak < MOST_BYTES


@pytest.mark.parametrize("role", ["instance_name", "instance_label"])
def test_a_long_name_or_label_of_an_instance(tmp_path, role):
    bags, peak = loaded_and_peak(tmp_path, FILES["notes.csv"](), "notes.csv", **{role: "note"})
    assert getattr(bags, f"{role}s")[0] == LONG
    assert peak < MOST_BYTES


def test_a_long_id_is_not_repeated_for_each_instance(tmp_path):
    content = table().replace("b0", LONG).to_csv(index=False)
    bags, peak = loaded_and_peak(tmp_path, content, "ids.csv")
    tracemalloc.start()
    first = bags.to_frame()["bag"][0]
    peak = max(peak, tracemalloc.get_traced_memory()[1])
    tracemalloc.stop()
    assert (first, peak < MOST_BYTES) == (LONG, True)


def test_a_long_id_among_very_many_is_named(tmp_path):
    content = table(size=2).replace("b0", LONG).to_csv(index=False)
    with pytest.raises(DataError, match="3,000 ids has 2,000 characters"):
        load_text(tmp_path, content, "ids.csv")
