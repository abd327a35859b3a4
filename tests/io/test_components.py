import gzip
import io
import tracemalloc
from types import SimpleNamespace

import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

import milviz
from milviz import Bags, DataError
from milviz.bags.sites import without_sites
from milviz.io import sliced
from milviz.io.options import Question
from milviz.io.tables.missing import MissingCells
from tests.io.writers import h5ad, hdf5, load, load_folder, written, zipped

N_BAGS, SIZE, WIDTH = 12, 50, 40
IDS = [f"s{number + 1}" for number in range(N_BAGS)]
LABELS = np.arange(N_BAGS) // 6
OWNERS = np.repeat(np.arange(N_BAGS), SIZE)
TABLE = "slide_id,label,age\n" + "".join(
    f"{i},{y},{40 + n}\n" for n, (i, y) in enumerate(zip(IDS, LABELS, strict=True))
)


def draw(seed):
    """A few wide directions, in features of very different units, half of them zero."""
    random, fixed = np.random.default_rng(seed), np.random.default_rng(0)
    hidden = random.normal(size=(N_BAGS * SIZE, 5)) * [9, 6, 4, 2.5, 1.5]
    values = hidden @ fixed.normal(size=(5, WIDTH)) + random.normal(size=(len(hidden), WIDTH))
    return (values.clip(min=0) * 10 ** fixed.uniform(-2, 2, WIDTH)).astype(np.float32)


X = draw(1)


def npy(array):
    return written(lambda stream: np.save(stream, array))


def chunked(**arrays):
    def write(stream):
        with h5py.File(stream, "w", userblock_size=512) as file:
            for key, array in arrays.items():
                file.create_dataset(key, data=array, compression="gzip")

    return written(write)


def folder(suffix, write, values=X):
    files = {
        f"{i}{suffix}": write(each) for i, each in zip(IDS, np.split(values, N_BAGS), strict=True)
    }
    return files | {"labels.csv": TABLE}


def frame(values=X):
    features = pd.DataFrame(values).add_prefix("marker")
    return features.assign(bag=np.array(IDS)[OWNERS], label=LABELS[OWNERS])


def cells(form):
    return {"a.h5ad": h5ad(form(X), {"sample": np.array(IDS)[OWNERS], "label": LABELS[OWNERS]})}


STAY_ON_DISK = {
    "h5 files": lambda: folder(".h5", lambda each: hdf5(features=each)),
    "compressed h5 files": lambda: folder(".h5", lambda each: chunked(features=each[None])),
    "npy files": lambda: folder(".npy", npy),
    "npy files by columns": lambda: folder(".npy", lambda each: npy(np.asfortranarray(each))),
    "gzipped files": lambda: folder(".npy.gz", lambda each: gzip.compress(npy(each))),
    "npz files": lambda: folder(".npz", lambda x: written(lambda to: np.savez(to, features=x))),
    "csv files": lambda: folder(".csv", lambda each: pd.DataFrame(each).add_prefix("f").to_csv()),
    "h5ad files": lambda: folder(".h5ad", lambda each: h5ad(scipy.sparse.csr_array(each), {})),
    "one stack": lambda: {"a.h5": hdf5(features=X, bag_ids=OWNERS, labels=LABELS)},
    "one compressed stack": lambda: {"a.h5": chunked(features=X, bag_ids=OWNERS, labels=LABELS)},
    "one cube": lambda: {"a.h5": hdf5(bags=X.reshape(N_BAGS, SIZE, -1), labels=LABELS)},
    "one dataset a bag": lambda: {"a.h5": hdf5(**dict(zip(IDS, np.split(X, N_BAGS), strict=True)))},
    "dense h5ad": lambda: cells(np.asarray),
    "sparse h5ad": lambda: cells(scipy.sparse.csr_array),
}
IN_MEMORY = {
    "h5ad by columns": lambda: cells(scipy.sparse.csc_array),
    "a zip": lambda: {"a.zip": zipped(folder(".npy", npy))},
    "a table": lambda: {"a.csv": frame().to_csv(index=False)},
}


def assert_are_components(bags, values=X, count=4):
    reference = PCA(count).fit(standard := scale(values.astype(float)))
    expected = reference.transform(standard)
    expected *= np.sign((expected * bags.instances).sum(axis=0))
    np.testing.assert_allclose(bags.instances, expected, atol=1e-3)
    assert f"keep {reference.explained_variance_ratio_.sum():.0%} of" in " ".join(bags.notes)


@pytest.fixture(autouse=True)
def small_slices(monkeypatch):
    monkeypatch.setattr(sliced, "_VALUES_AT_ONCE", 1)


@pytest.mark.parametrize("layout", [*STAY_ON_DISK, *IN_MEMORY])
def test_every_layout_gives_the_principal_components(tmp_path, layout):
    bags = load_folder(tmp_path, (STAY_ON_DISK | IN_MEMORY)[layout](), components=4)
    assert_are_components(bags)
    assert bags.sizes.tolist() == [SIZE] * N_BAGS
    assert "No label was used" in " ".join(bags.notes)


@pytest.mark.parametrize("form", [np.asarray, scipy.sparse.csr_array, scipy.sparse.csc_array])
def test_an_anndata_object(form):
    obs = frame()[["bag", "label"]]
    data = SimpleNamespace(X=form(X), obs=obs, obsm={}, var_names=[f"g{n}" for n in range(WIDTH)])
    assert_are_components(load(data, components=4))


@pytest.mark.parametrize("suffix", [".h5", ".npy", ".csv", ".h5ad"])
def test_what_is_too_large_gets_an_offer_that_works(tmp_path, monkeypatch, suffix):
    values = np.random.default_rng(0).random((N_BAGS * 100, 200), np.float32)
    write = {
        ".h5": lambda each: hdf5(features=each),
        ".npy": npy,
        ".csv": lambda each: pd.DataFrame(each).round(2).to_csv(index=False, header=False),
    }
    owners = {"sample": np.repeat(IDS, 100)}
    files = (
        folder(suffix, write[suffix], values)
        if suffix in write
        else {"a.h5ad": h5ad(values, owners)}
    )
    monkeypatch.setenv("MILVIZ_MAX_DECODED_MB", "1.5")
    with pytest.raises(Question, match=r"limit is 1.*--components 64") as offer:
        load_folder(tmp_path, files)
    [answer] = offer.value.answers.values()
    assert load(tmp_path, **answer).instances.shape == (len(values), 64)


def test_the_full_features_are_never_in_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(sliced, "_MOST_SAMPLED", 2000)
    values = np.random.default_rng(0).random((N_BAGS * 3000, 300), np.float32)
    load_folder(tmp_path, folder(".npy", npy, values), components=4)
    tracemalloc.start()
    load(tmp_path, components=4)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < values.nbytes / 3


def test_the_sample_reaches_the_last_files(tmp_path):
    values = np.random.default_rng(0).normal(size=(N_BAGS * 2000, 10))
    values[-4000:, 5:] += 4
    bags = load_folder(tmp_path, folder(".npy", npy, values), components=1)
    assert abs(bags[-1].mean() - bags[0].mean()) > 4


def test_a_copy_of_the_label_and_ignored_features_stay_out(tmp_path):
    files = folder(".npy", npy, np.column_stack([X, LABELS[OWNERS], X[::-1, 0]]))
    bags = load_folder(tmp_path, files, components=4, ignore=["f42"])
    assert_are_components(bags)
    np.testing.assert_array_equal(load(tmp_path, like=bags).instances, bags.instances)


def test_columns_move_between_the_features_and_the_metadata(tmp_path):
    bags = load_folder(tmp_path, folder(".npy", npy), components=4, keep=["age"], metadata=["f1"])
    assert_are_components(bags, np.column_stack([40 + OWNERS, X[:, 1:]]))
    np.testing.assert_array_equal(bags.instance_metadata["f1"], X[:, 0])


def test_missing_cells(tmp_path):
    values = X.copy()
    values[[53, 400], 2] = np.nan
    with pytest.raises(MissingCells, match=r"2 missing.*row 4 of s2.npy, column f3"):
        load_folder(tmp_path, folder(".npy", npy, values), components=4)
    assert load(tmp_path, components=4, missing="drop_rows").sizes[:2].tolist() == [50, 49]
    without = load(frame(values), components=4, missing="drop_columns")
    assert_are_components(without, np.delete(X, 2, axis=1))
    np.testing.assert_allclose(load(frame(values), like=without).instances, without.instances)
    values[[53, 400], 2] = np.nanmedian(values[:, 2])
    assert_are_components(load(tmp_path, components=4, missing="impute"), values)


def test_a_cell_with_no_number_is_quoted_as_the_file_has_it():
    table = frame(X).astype(object)
    table.iloc[3, 4] = "about 5"
    with pytest.raises(MissingCells, match='"about 5"'):
        load(table, components=4)


def test_copies_of_a_bag_stay_equal_wherever_they_lie():
    values = X.copy()
    values[-SIZE:] = values[:SIZE]
    bags = load(frame(values), components=4)
    np.testing.assert_array_equal(bags[0], bags[-1])


def test_there_are_no_more_components_than_directions():
    assert load(frame(X[:, [0, 1, 1]]), components=64).n_features == 2


@pytest.fixture
def known(tmp_path):
    return load_folder(tmp_path / "known", folder(".npy", npy), components=4)


def test_new_bags_get_the_same_projection_however_they_come(tmp_path, known):
    values = np.vstack([X[:SIZE], 3 * draw(2)[SIZE:]])
    whole = load_folder(tmp_path / "new", folder(".h5", lambda each: hdf5(features=each), values))
    whole.save(tmp_path / "whole.npz")
    known.save(tmp_path / "known.npz")
    new = load(tmp_path / "new", like=load(tmp_path / "known.npz"))
    np.testing.assert_array_equal(new[0], known[0])
    again = load(tmp_path / "whole.npz", like=known)
    np.testing.assert_allclose(again.instances, new.instances, atol=1e-4)
    milviz.Analysis(known, "lda_mean").save(stream := io.BytesIO())
    analysis = milviz.Analysis.read(stream, "saved")
    expected = milviz.predict(milviz.fit(known, "lda_mean"), known, new).scores
    with pytest.warns(UserWarning, match="."):
        from_files = analysis.predict(tmp_path / "new")
    for found in (from_files, analysis.predict(whole), analysis.predict(list(whole))):
        np.testing.assert_allclose(found.scores, expected, rtol=1e-3)


def test_bags_from_arrays_pass_their_projection_on_to_a_table(tmp_path):
    names = [f"marker{at}" for at in range(WIDTH)]
    Bags(np.split(X, N_BAGS), LABELS, feature_names=names).save(tmp_path / "a.npz")
    assert_are_components(bags := load(tmp_path / "a.npz", components=4))
    new = load(frame()[:SIZE].iloc[:, ::-1], like=bags)
    np.testing.assert_allclose(new[0], bags[0], atol=1e-4)


def test_components_that_were_fitted_apart_are_refused(tmp_path, known):
    other = load_folder(tmp_path / "new", folder(".npy", npy, draw(2)), components=4)
    other.save(tmp_path / "other.npz")
    for mix in (
        lambda: milviz.predict(milviz.fit(known, "lda_mean"), known, other),
        lambda: milviz.pairwise(other, known),
        lambda: load(tmp_path / "other.npz", like=known),
    ):
        with pytest.raises(DataError, match="components of their own"):
            mix()
    with pytest.raises(DataError, match="not read with 3 components"):
        load(tmp_path / "new", like=known, components=3)


def test_components_keep_their_proportions_in_later_steps(known):
    def proportions(bags):
        return bags.instances.std(axis=0) / bags.instances[:, 0].std()

    known = known.replace(metadata={"site": ["a", "b"] * 6})
    chosen = milviz.select(known, without=["s1"])
    for before, after in (
        (chosen, milviz.standardize(chosen)),
        (known, milviz.standardize(load(known.to_frame()))),
        (known, milviz.fit(known, "lda_mean").prepare(known)),
        (without_sites(known, "site"), milviz.fit(known, "lda_mean", within="site").prepare(known)),
    ):
        np.testing.assert_allclose(proportions(after), proportions(before))
    assert proportions(known)[-1] < 0.5


def test_results_say_what_the_components_were_fitted_on(known):
    analysis = milviz.Analysis(known, "summary_ridge", repeats=1, folds=3)
    assert "without labels" in repr(analysis.evaluate())
    assert "test bags included" in repr(analysis.evaluate())
    assert "reduced to 4 principal components" in analysis.describe()
