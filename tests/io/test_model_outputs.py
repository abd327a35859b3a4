"""Another model's scores and attention open as its tools write them, and are never features."""

import h5py
import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

import milviz
from milviz.errors import DataError

pytestmark = pytest.mark.filterwarnings("ignore::milviz.datasets.loading.DataNote")

RANDOM = np.random.RandomState(0)
SLIDES = [f"slide_{at}" for at in range(6)]
FEATURES = {name: RANDOM.normal(size=(5 + at, 4)) for at, name in enumerate(SLIDES)}
PLACES = {
    name: 256 * np.column_stack(np.divmod(np.arange(len(each)), 3))
    for name, each in FEATURES.items()
}
ATTENTION = {name: RANDOM.normal(size=len(each)) for name, each in FEATURES.items()}
ALL_FEATURES, ALL_ATTENTION = (np.concatenate([*each.values()]) for each in (FEATURES, ATTENTION))
Y, P = np.arange(6) % 2, np.array([0.1, 0.8, 0.3, 0.6, 0.7, 0.9])


def made(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def write_h5(path, **arrays):
    with h5py.File(made(path), "w") as file:
        file.update(arrays)


def write_fold(path, rows, shares=P):
    table = {"slide_id": SLIDES, "Y": 1.0 * Y, "Y_hat": 1.0 * (shares > 0.5)}
    table |= {"p_0": 1 - shares, "p_1": shares}
    pd.DataFrame(table).iloc[rows].to_csv(made(path), index=False)


def write_blockmaps(folder, sign=1, rows=slice(None)):
    for name, label in zip(SLIDES, Y, strict=True):
        slide = folder / f"class_{label}" / name
        scores, places = sign * ATTENTION[name][rows, None], PLACES[name][rows]
        write_h5(slide / f"{name}_blockmap.h5", attention_scores=scores, coords=places)
        write_h5(slide / f"{name}_0.5_roi_False.h5", attention_scores=scores, coords=places + 128)
        (slide / f"{name}_mask.pkl").write_bytes(b"\x80\x04never read")


@pytest.fixture
def clam(tmp_path):
    for name in SLIDES:
        write_h5(tmp_path / f"h5_files/{name}.h5", features=FEATURES[name], coords=PLACES[name])
    write_fold(tmp_path / "EVAL_a/fold_0.csv", [0, 1, 2])
    write_fold(tmp_path / "EVAL_a/fold_1.csv", [3, 4, 5])
    (tmp_path / "EVAL_a/summary.csv").write_text(",folds,test_auc\n0,0,0.9\n1,1,0.8\n")
    return tmp_path


def test_clams_folds_and_blockmaps_join_the_features(clam):
    write_blockmaps(clam / "heatmaps")
    bags = milviz.load(clam)
    assert np.array_equal(bags.instances, ALL_FEATURES)
    assert bags.labels.tolist() == Y.tolist()
    assert bags.metadata["p_1"] == pytest.approx(P)
    assert np.array_equal(bags.instance_metadata["attention_scores"], ALL_ATTENTION)


def test_the_features_that_clam_keeps_beside_a_blockmap_give_way_to_the_cohorts(clam):
    write_blockmaps(clam / "heatmaps")
    for folder in clam.glob("heatmaps/*/*"):
        name = folder.name
        write_h5(folder / f"{name}.h5", features=-FEATURES[name], coords=PLACES[name])
    bags = milviz.load(clam)
    assert np.array_equal(bags.instances, ALL_FEATURES)
    assert np.array_equal(bags.instance_metadata["attention_scores"], ALL_ATTENTION)
    assert np.array_equal(milviz.load(clam / "heatmaps")[0], -FEATURES["slide_0"])


def test_a_blockmaps_scores_go_by_their_coordinates(clam):
    write_blockmaps(clam / "heatmaps", rows=slice(None, 0, -1))
    bags, expected = milviz.load(clam), ALL_ATTENTION.copy()
    expected[bags.offsets[:-1]] = np.nan
    assert np.array_equal(bags.instance_metadata["attention_scores"], expected, equal_nan=True)
    assert any("has no score at 1 of the 5 places" in note for note in bags.notes)


def test_a_slide_in_several_folds_has_their_mean(clam):
    write_fold(clam / "EVAL_a/fold_2.csv", [1, 3], shares=np.full(6, 0.3))
    bags = milviz.load(clam)
    assert bags.metadata["p_1"] == pytest.approx([0.1, 0.55, 0.3, 0.45, 0.7, 0.9])
    assert bags.metadata["Y_hat"].tolist() == [0, 1, 0, 0, 1, 1]
    assert any("For 2 bags" in note for note in bags.notes)


def test_two_models_keep_their_own_columns(clam):
    write_fold(clam / "EVAL_b/fold_0.csv", [3, 4, 5], P / 2)
    write_fold(clam / "EVAL_b/fold_1.csv", [0, 1, 2], P / 2)
    write_blockmaps(clam / "heatmaps/a")
    write_blockmaps(clam / "heatmaps/b", sign=-1)
    bags = milviz.load(clam)
    assert bags.metadata["p_1 (EVAL_a)"] == pytest.approx(P)
    assert bags.metadata["p_1 (EVAL_b)"] == pytest.approx(P / 2)
    assert np.array_equal(bags.instance_metadata["attention_scores (b)"], -ALL_ATTENTION)


def test_the_heatmap_tables_ranked_probabilities_are_sorted_by_class(tmp_path):
    for name in SLIDES:
        write_h5(tmp_path / f"{name}.h5", features=FEATURES[name], coords=PLACES[name])
    classes, first = np.array(["LUAD", "LSCC"]), (P > 0.5).astype(int)
    table = {"slide_id": SLIDES, "label": classes[Y], "process": 1, "status": "tbp"}
    table |= {"Pred_0": classes[first], "p_0": np.maximum(P, 1 - P)}
    table |= {"Pred_1": classes[1 - first], "p_1": np.minimum(P, 1 - P)}
    pd.DataFrame(table).to_csv(tmp_path / "heatmap_demo.csv", index=False)
    bags = milviz.load(tmp_path)
    assert bags.metadata["p_LSCC"] == pytest.approx(P)
    assert "p_1" not in bags.metadata


def test_torchmils_folders_open_with_a_models_arrays(tmp_path):
    for name, label, share in zip(SLIDES, Y, P, strict=True):
        parts = {"features/features_UNI": FEATURES[name], "coords": PLACES[name]}
        parts |= {"labels": [label], "patch_labels": label * (ATTENTION[name] > 0)}
        parts |= {"attention": ATTENTION[name][:, None], "Y_pred": [share]}
        for folder, array in parts.items():
            np.save(made(tmp_path / "patches_512" / folder / name), array)
    bags = milviz.load(tmp_path)
    assert np.array_equal(bags.instances, ALL_FEATURES)
    assert bags.labels.tolist() == Y.tolist()
    assert np.array_equal(bags.instance_metadata["attention"], ALL_ATTENTION)
    assert np.array_equal(bags.metadata["Y_pred"], P)
    np.save(tmp_path / "patches_512/attention/slide_2", np.zeros(3))
    with pytest.raises(DataError, match=r"7 instances, but .*slide_2.npy has no score for each"):
        milviz.load(tmp_path)


@pytest.mark.parametrize("layout", ["h5", "npz", "beside", "groups", "structs", "one slide"])
def test_an_array_with_a_value_for_each_tile_is_instance_metadata(tmp_path, layout):
    slides = {
        name: {"features": FEATURES[name], "coords": PLACES[name], "Blur": ATTENTION[name]}
        for name in SLIDES[: 1 if layout == "one slide" else None]
    }
    for name, arrays in slides.items():
        if layout in ("h5", "one slide"):
            pictures = {"imgs": np.zeros((5, 8, 8, 3))} if layout == "h5" else {}
            write_h5(tmp_path / f"{name}.h5", **arrays, **pictures)
        elif layout == "npz":
            np.savez(tmp_path / name, **arrays)
        elif layout == "beside":
            np.save(tmp_path / name, FEATURES[name])
            np.savez(tmp_path / f"{name}_scores", Blur=ATTENTION[name])
    if layout == "groups":
        flat = {f"{n}/{key}": each for n, arrays in slides.items() for key, each in arrays.items()}
        write_h5(tmp_path / "all.h5", **flat)
    elif layout == "structs":
        savemat(tmp_path / "all.mat", {"bags": list(slides.values())})
    bags = milviz.load(tmp_path)
    assert bags.n_features == 4
    assert np.array_equal(bags.instance_metadata["Blur"], ALL_ATTENTION[: bags.n_instances])


def long_table():
    sizes = [len(each) for each in FEATURES.values()]
    table = pd.DataFrame(ALL_FEATURES, columns=["area", "hue", "mine", "width"])
    return table.assign(bag=np.repeat(SLIDES, sizes), label=np.repeat(Y, sizes))


def test_a_models_column_is_no_feature_unless_it_is_kept():
    table = long_table().assign(attention=ALL_ATTENTION)
    bags = milviz.load(table)
    assert list(bags.instance_metadata) == ["attention"]
    assert any("a model's output" in note for note in bags.notes)
    assert milviz.load(table, keep=["attention"]).n_features == bags.n_features + 1 == 5


@pytest.mark.parametrize("form", ["csv", "parquet", "folder", "npz", "h5", "mat"])
def test_metadata_keeps_a_column_out_of_the_features(tmp_path, form):
    table, path = long_table(), tmp_path / f"data.{form}"
    arrays = {"features": ALL_FEATURES, "bag_ids": table["bag"].factorize()[0]}
    arrays |= {"labels": table["label"].to_numpy(), "feature_names": list(table)[:4]}
    if form == "folder":
        for name, rows in table.groupby("bag"):
            rows.drop(columns="bag").to_csv(made(path / f"{name}.csv"), index=False)
    elif form in ("csv", "parquet"):
        getattr(table, f"to_{form}")(path, index=False)
    elif form == "mat":
        savemat(path, arrays)
    else:
        {"npz": np.savez, "h5": write_h5}[form](path, **arrays)
    bags = milviz.load(path, metadata=["mine"])
    for each in (bags, milviz.load(path, like=bags)):
        assert each.feature_names.tolist() == ["area", "hue", "width"]
        assert each.instance_metadata["mine"] == pytest.approx(ALL_FEATURES[:, 2])
