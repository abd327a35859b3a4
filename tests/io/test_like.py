"""A second file is read by the first one's schema, and nothing about it is guessed."""

import json

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import milviz
from milviz import DataError
from milviz.io.tables.matching import LackingColumns
from tests.io.writers import load, load_folder, load_text, written

FEATURES = ["area", "ratio", "hue"]


def slides(n_patients, each, seed=0):
    """Four rows a slide. Slides are numbered within their patient."""
    random = np.random.default_rng(seed)
    slide = np.repeat(np.arange(n_patients * each), 4)
    patient = slide // each
    table = pd.DataFrame(random.normal(size=(len(slide), 3)).round(3), columns=FEATURES)
    return table.assign(
        patient=[f"P{seed}{n}" for n in patient],
        slide=slide % each + 1,
        label=np.array(["Ill", "Well"])[patient % 2],
        site=2001 + patient % 15,
    )


@pytest.fixture
def known():
    return load(slides(30, 3))


def test_slides_are_not_merged_and_need_no_label_in_any_order_or_case(tmp_path, known):
    new = slides(23, 1, seed=1).drop(columns="label")
    new = pd.concat([new, slides(1, 3, seed=2)[4:].drop(columns="label")])
    saved = new[new.columns[::-1]].rename(columns=str.upper)
    bags = load_text(tmp_path, saved.to_csv(index=False, sep=";", decimal=","), like=known)
    assert (len(bags), bags.labels, bags.feature_names.tolist()) == (25, None, FEATURES)
    np.testing.assert_array_equal(bags.instances, new[FEATURES])
    assert (bags.groups[-1], bags.types["site"]) == ("P20", "category")


def test_a_few_bags_keep_the_roles_and_types_that_their_values_would_not_get(known):
    new = slides(2, 1, seed=1).assign(area=[5.0] * 4 + [7.0] * 4, ratio=range(8), label="ILL")
    bags = load(new, like=known)
    np.testing.assert_array_equal(bags.instances, new[FEATURES])
    assert (bags.labels.tolist(), dict(bags.types)) == (["Ill", "Ill"], dict(known.types))


def test_the_schema_is_plain_data_and_is_saved(tmp_path, known):
    assert json.loads(json.dumps(known.schema)) == known.schema
    known[:9].save(tmp_path / "known.npz")
    new = slides(4, 1, seed=1)
    again = load(new, like=milviz.load(tmp_path / "known.npz"))
    assert again.fingerprint == load(new, like=known).fingerprint


def test_a_lacking_column_is_named_and_can_be_matched(known):
    new = slides(4, 2, seed=1).rename(columns={"ratio": "aspect", "slide": "section"})
    with pytest.raises(LackingColumns, match=r"slide and ratio\. It also has aspect and section"):
        load(new, like=known)
    bags = load(new, like=known, match={"ratio": "aspect"}, bag=["patient", "section"])
    np.testing.assert_array_equal(bags.instances, new[["area", "aspect", "hue"]])
    assert len(bags) == 8


@pytest.mark.parametrize("has_schema", [True, False])
def test_numbered_headers_are_never_matched_by_position(has_schema):
    names = dict(zip(FEATURES, ["f1", "f2", "f3"], strict=True))
    known = load(slides(6, 2).rename(columns=names))
    new = slides(2, 2).rename(columns=names | {"area": "extra"})
    with pytest.raises(LackingColumns, match="has: f1"):
        load(new, like=known if has_schema else known.replace(schema=None))


def test_bags_with_no_schema_still_give_their_features_and_metadata():
    known = load(slides(30, 1).drop(columns="slide").assign(site=lambda t: t.site % 2))
    new = slides(6, 1, seed=1).drop(columns=["slide", "label"]).assign(site=lambda t: t.site % 2)
    new = new.assign(area=np.repeat(np.arange(6) / 7, 4), extra=np.arange(24) % 5 / 3)
    bags = load(new[new.columns[::-1]].rename(columns=str.title), like=known.replace(schema=None))
    assert (bags.labels, list(bags.metadata)) == (None, ["site"])
    np.testing.assert_array_equal(bags.instances, new[FEATURES])


def test_a_table_with_no_header_may_lack_its_label(tmp_path):
    table = slides(8, 1)[["label", "patient", *FEATURES]]
    known = load_text(tmp_path, table.to_csv(index=False, header=False))
    for new in (table[:8], table[:8].drop(columns="label")):
        bags = load_text(tmp_path, new.to_csv(index=False, header=False), "new.csv", like=known)
        np.testing.assert_array_equal(bags.instances, known[:2].instances)
        assert (bags.labels is None) == ("label" not in new)


def test_the_first_files_dialect_settles_what_the_second_leaves_in_doubt(tmp_path):
    known = load_text(tmp_path, "bag~u~v\na~0,5~2\na~1,5~1\nb~2,25~7\n", separator="~")
    assert load_text(tmp_path, "bag~v~u\nc~3~1,250\n", like=known)[0].tolist() == [[1.25, 3]]
    assert load_text(tmp_path, "bag,u,v\nc,1.250,0.5\n", like=known)[0].tolist() == [[1.25, 0.5]]


def test_categories_and_dates_as_features_and_an_unseen_category():
    days = pd.to_datetime(["1970-01-02", "1970-01-11", "1970-02-01"])
    table = pd.DataFrame({"bag": list("aab"), "channel": ["web", "shop", "web"], "day": days})
    known = load(table, keep=["channel", "day"])
    assert known.feature_names.tolist() == ["channel=shop", "channel=web", "day (days since 1970)"]
    assert known.instances.tolist() == [[0, 1, 1], [1, 0, 10], [0, 1, 31]]
    new = load(table.assign(channel=["Web", "phone", "web"]), like=known)
    assert new.instances[:, :2].tolist() == [[0, 1], [0, 0], [0, 1]]
    assert "no phone in channel" in " ".join(new.notes)


def test_a_folder_of_arrays_or_of_tables_can_follow_a_table(tmp_path):
    table = slides(8, 1).drop(columns="slide")
    known, parts = load(table), dict(list(table.groupby("patient")))
    arrays = {f"{k}.npy": written(np.save, rows[FEATURES].to_numpy()) for k, rows in parts.items()}
    tables = {f"{k}.csv": rows[FEATURES[::-1]].to_csv(index=False) for k, rows in parts.items()}
    for name, files in (("arrays", arrays), ("tables", tables)):
        bags = load_folder(tmp_path / name, files, like=known)
        np.testing.assert_array_equal(bags.instances, known.instances)
        assert (bags.ids.tolist(), bags.feature_names.tolist()) == (known.ids.tolist(), FEATURES)


def test_pictures_are_cut_as_the_first_were(tmp_path):
    for name in ("old/red/a", "old/red/b", "old/blue/c", "old/blue/d", "new/e"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (80, 60), "blue" if "blue" in name else "red").save(
            f"{tmp_path / name}.png"
        )
    known = load(tmp_path / "old", patches=12)
    bags = load(tmp_path / "new", like=known)
    np.testing.assert_array_equal(bags[0], known[known.ids.tolist().index("a")])
    own = load(tmp_path / "old", features=lambda patches: patches.mean(axis=(1, 2)))
    with pytest.raises(DataError, match="Give it again"):
        load(tmp_path / "new", like=own)


def test_text_is_read_as_the_first_was():
    texts = ["The soup was cold. We left.", "Fine bread! We stayed."]
    known = load(pd.DataFrame({"review": texts, "label": [0, 1]}), text="review")
    bags = load(pd.DataFrame({"Review": texts[::-1]}), like=known)
    np.testing.assert_array_equal(bags[0], known[1])
    with pytest.raises(LackingColumns, match="has: review"):
        load(pd.DataFrame({"opinion": texts}), like=known)


@pytest.mark.parametrize(
    "choice",
    [
        {"keep": ["site"]},
        {"ignore": ["AREA"]},
        {"metadata": ["hue"]},
        {"types": {"site": "number"}},
        {"types": {"label": "text"}},
        {"instance_name": "tile"},
    ],
)
def test_a_choice_that_the_first_file_did_not_have_is_refused(known, choice):
    with pytest.raises(DataError, match=f"without this choice of {next(iter(choice))}"):
        load(slides(4, 2).assign(tile="a"), like=known, **choice)


def test_the_first_files_choices_may_be_given_again():
    choices = {"keep": "site", "ignore": "hue", "metadata": "area", "types": {"label": "ordered"}}
    first = load(slides(30, 3), **choices)
    second = load(slides(4, 2).rename(columns=str.upper), like=first, **choices)
    assert second.feature_names.tolist() == ["ratio", "site"]
