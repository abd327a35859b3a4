"""Write bags in each format, without milviz's readers' help. Labels are 0 and 1."""

import bz2
import gzip
import io
import zipfile

import h5py
import numpy as np
import pandas as pd
import scipy.io
import scipy.sparse

from milviz import Bags
from milviz.datasets.loading import read
from milviz.io.options import Options


def load(source, like=None, **options):
    """``milviz.load``, with the notes in ``notes`` alone and not in warnings too."""
    return read(source, Options(**options), like=like)


def load_text(tmp_path, content, name="data.csv", **options):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load(path, **options)


def load_folder(folder, files, **options):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return load(folder, **options)


def example(seed=0, sizes=(3, 2, 4, 2, 3, 2), n_features=3):
    random = np.random.default_rng(seed)
    return Bags(
        [random.normal(size=(size, n_features)) for size in sizes],
        labels=np.arange(len(sizes)) % 2,
        ids=[f"m{number + 1}" for number in range(len(sizes))],
    )


def assert_same(found, expected, *, ids=True):
    np.testing.assert_array_equal(found.instances, expected.instances)
    assert found.sizes.tolist() == expected.sizes.tolist()
    assert found.labels.tolist() == expected.labels.tolist()
    if ids:
        assert found.ids.tolist() == expected.ids.tolist()


def frame(bags):
    owners = bags.bag_of_instance
    features = dict(zip(bags.feature_names, bags.instances.T, strict=True))
    return pd.DataFrame({"bag": bags.ids[owners], "label": bags.labels[owners], **features})


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return file.getvalue()


def written(write, *arguments, **keywords):
    file = io.BytesIO()
    write(file, *arguments, **keywords)
    return file.getvalue()


def hdf5(**datasets):
    def write(stream):
        with h5py.File(stream, "w") as file:
            file.update(datasets)

    return written(write)


def cells(*columns):
    grid = np.empty((len(columns[0]), len(columns)), dtype=object)
    for row, column in np.ndindex(grid.shape):
        grid[row, column] = columns[column][row]
    return grid


def _joined(row, separator=","):
    return separator.join(map(repr, row.tolist()))


def _rows(bags):
    owners = bags.bag_of_instance
    return enumerate(zip(bags.ids[owners], bags.labels[owners], bags.instances, strict=True))


def _csv(bags, **keywords):
    return frame(bags).to_csv(**{"index": False, **keywords}).encode()


def _attributes(bags):
    return "".join(f"@attribute {name} numeric\n" for name in bags.feature_names)


def _arff_relational(bags):
    head = f"@relation r\n@attribute id string\n@attribute bag relational\n{_attributes(bags)}"
    lines = [
        name + ',"' + "\\n".join(map(_joined, bag)) + f'",{label}\n'
        for name, bag, label in zip(bags.ids, bags, bags.labels, strict=True)
    ]
    return f"{head}@end bag\n@attribute class {{0,1}}\n@data\n{''.join(lines)}".encode()


def _arff_flat(bags):
    head = f"@RELATION r\n@attribute thing {{{','.join(bags.ids)}}}\n{_attributes(bags)}"
    lines = [f"{name},{_joined(row)},{label}\n" for _, (name, label, row) in _rows(bags)]
    return f"{head}@attribute smell {{0,1}}\n@data\n{''.join(lines)}".encode()


def _c45(bags):
    lines = (f"{name},i{at},{_joined(row)},{label}.\n" for at, (name, label, row) in _rows(bags))
    return "".join(lines).encode()


def _svmlight(bags):
    return "".join(
        f"{at}:{name}:{label} {' '.join(f'{i + 1}:{v!r}' for i, v in enumerate(row.tolist()))}\n"
        for at, (name, label, row) in _rows(bags)
    ).encode()


def _andrews(bags):
    owners = bags.bag_of_instance
    features = scipy.sparse.csc_matrix(bags.instances)
    return {"features": features, "bag_ids": owners + 1, "labels": bags.labels[owners]}


def _prtools(bags):
    fields = {
        "data": bags.instances,
        "nlab": bags.labels[bags.bag_of_instance, None] + 1,
        "lablist": np.array([[0], [1]]),
        "ident": {"milbag": bags.ids[bags.bag_of_instance]},
    }
    record = np.array([tuple(fields.values())], dtype=[(key, object) for key in fields])
    return written(scipy.io.savemat, {"x": scipy.io.matlab.MatlabObject(record, "prdataset")})


def matlab73(**variables):
    """As MATLAB lays it out: a header, transposed arrays, and cells as references."""

    def put(file, name, value):
        if scipy.sparse.issparse(value):
            node = file.create_group(name)
            node.update(data=value.data, ir=value.indices, jc=value.indptr)
            node.attrs["MATLAB_sparse"] = value.shape[0]
        elif isinstance(value, str):
            node = file.create_dataset(name, data=[[ord(letter)] for letter in value], dtype="u2")
        elif np.asarray(value).dtype == object:
            node = file.create_dataset(name, value.T.shape, dtype=h5py.ref_dtype)
            for row, column in np.ndindex(value.shape):
                node[column, row] = put(
                    file, f"#refs#/{name}{row}_{column}", value[row, column]
                ).ref
        else:
            node = file.create_dataset(name, data=np.atleast_2d(value).T.astype(float))
        node.attrs["MATLAB_class"] = np.bytes_("char" if isinstance(value, str) else "double")
        return node

    def write(stream):
        with h5py.File(stream, "w", userblock_size=512) as file:
            for name, value in variables.items():
                put(file, name, value)

    header = b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM"
    return header + written(write)[128:]


def _miproblems(bags):
    owners = bags.bag_of_instance
    return {
        "set/data.csv": "\n".join(_joined(feature, "\t") for feature in bags.instances.T),
        "set/bagids.csv": "\n".join(bags.ids[owners]),
        "set/labels.csv": "\n".join(map(str, bags.labels[owners])),
    }


def bag_files(bags, suffix):
    write = {
        "h5": lambda bag: hdf5(features=bag, coords=np.arange(2 * len(bag)).reshape(-1, 2)),
        "npy": lambda bag: written(np.save, bag),
        "csv": lambda bag: "\n".join(map(_joined, bag)),
    }[suffix]
    table = pd.DataFrame({"case_id": bags.ids, "slide_id": bags.ids, "label": bags.labels})
    table["case_id"] = [f"case {number // 2}" for number in range(len(bags))]
    files = {f"bags/{name}.{suffix}": write(bag) for name, bag in zip(bags.ids, bags, strict=True)}
    return {**files, "slides.csv": table[::-1].to_csv(index=False)}


def h5ad(X, obs, obsm=(), genes=None):
    """By AnnData's specification. Words are categorical, and a masked array is nullable."""

    def put(parent, key, value):
        if scipy.sparse.issparse(value):
            node = parent.create_group(key)
            node.update(data=value.data, indices=value.indices, indptr=value.indptr)
            node.attrs.update({"encoding-type": f"{value.format}_matrix", "shape": value.shape})
        elif np.ma.isMaskedArray(value):
            parent.create_group(key).update(values=value.data, mask=value.mask)
        elif np.asarray(value).dtype.kind in "OU":
            words = pd.Categorical(value)
            categories = np.array(words.categories, dtype=object)
            parent.create_group(key).update(codes=words.codes, categories=categories)
        else:
            parent[key] = value

    def put_frame(file, key, index, columns):
        node = file.create_group(key)
        node["_index"] = np.array(index, dtype=object)
        node.attrs.update({"_index": "_index", "column-order": list(columns)})
        for title, values in columns.items():
            put(node, title, values)

    def write(stream):
        with h5py.File(stream, "w") as file:
            put(file, "X", X)
            put_frame(file, "obs", [f"cell{row}" for row in range(X.shape[0])], obs)
            put_frame(file, "var", genes or [f"gene{at}" for at in range(X.shape[1])], {})
            for key, matrix in dict(obsm).items():
                put(file.require_group("obsm"), key, matrix)

    return written(write)


def _cells_h5ad(bags, form=np.asarray):
    owners = bags.bag_of_instance
    return h5ad(form(bags.instances), {"sample": bags.ids[owners], "label": bags.labels[owners]})


def _keel(bags):
    head = f"@relation r\n@attribute Bag-id {{{', '.join(bags.ids)}}}\n"
    head += _attributes(bags).replace("numeric", "real[-9.0, 9.0]")
    lines = [f"{name}, {_joined(row, ', ')}, {label}\n" for _, (name, label, row) in _rows(bags)]
    return f"{head}@attribute Class {{0, 1}}\n@outputs Class\n@data\n{''.join(lines)}".encode()


def _mill_sparse(bags):
    return "".join(
        f"i{at},{name},{label},{','.join(f'{i + 1}:{v!r}' for i, v in enumerate(row.tolist()))}\n"
        for at, (name, label, row) in _rows(bags)
    ).encode()


def _stamp(bags):
    files = {f"uni/{name}.h5": hdf5(feats=bag) for name, bag in zip(bags.ids, bags, strict=True)}
    patients = [f"P{number}" for number in range(len(bags))]
    slides = pd.DataFrame({"PATIENT": patients, "FILENAME": [f"{name}.h5" for name in bags.ids]})
    clinical = pd.DataFrame({"PATIENT": patients, "isMSIH": bags.labels})[::-1]
    return files | {"slide.csv": slides.to_csv(index=False), "clini.csv": clinical.to_csv()}


def _torchmil(bags):
    files = {"splits.csv": "bag_name,split\n" + "".join(f"{name},train\n" for name in bags.ids)}
    for name, bag, label in zip(bags.ids, bags, bags.labels, strict=True):
        parts = {"features/features_UNI": bag, "labels": [label], "coords": np.ones((len(bag), 2))}
        parts["patch_labels"] = label * (np.arange(len(bag)) == 0)
        files |= {f"patches_512/{k}/{name}.npy": written(np.save, v) for k, v in parts.items()}
    return files


def _dsmil(bags):
    # A row of just 0 and 1 cannot be told from data, so two features get no header.
    paths = [f"set/all/{name}.csv" for name in bags.ids]
    files = {
        path: pd.DataFrame(bag).to_csv(index=False, header=bags.n_features > 2)
        for path, bag in zip(paths, bags, strict=True)
    }
    listing = pd.DataFrame({0: [f"datasets/{path}" for path in paths], "label": bags.labels})
    lists = {f"set/{label}-class.csv": rows for label, rows in listing.groupby("label")}
    lists["set/set.csv"] = listing[::-1]
    return files | {path: rows.to_csv(index=False) for path, rows in lists.items()}


def _two_tables(bags):
    labels = pd.DataFrame({"bag": bags.ids, "label": bags.labels})[::-1].to_csv(index=False)
    return {"cells.csv": frame(bags).drop(columns="label").to_csv(index=False), "study.csv": labels}


def _mat(variables, **keywords):
    return written(scipy.io.savemat, variables, **keywords)


# File name → its bytes for some bags.
WRITERS = {
    "comma.csv": _csv,
    "headless.csv": lambda bags: _csv(bags, header=False),
    "tabs.tsv": lambda bags: _csv(bags, sep="\t"),
    "spaces.txt": lambda bags: _csv(bags, sep=" "),
    "european.csv": lambda bags: _csv(bags, sep=";", decimal=","),
    "packed.csv.gz": lambda bags: gzip.compress(_csv(bags), mtime=0),
    "sheet.xlsx": lambda bags: written(frame(bags).to_excel, index=False),
    "columns.parquet": lambda bags: written(frame(bags).to_parquet),
    "relational.arff": _arff_relational,
    "flat.arff": _arff_flat,
    "c45.data": _c45,
    "light.svm": _svmlight,
    "cell.mat": lambda bags: _mat({"data": cells(list(bags), bags.labels, bags.ids)}),
    "andrews.mat": lambda bags: _mat(_andrews(bags)),
    "compressed.mat": lambda bags: _mat(_andrews(bags), do_compression=True),
    "prtools.mat": _prtools,
    "cell73.mat": lambda bags: matlab73(data=cells(list(bags), bags.labels, bags.ids.tolist())),
    "andrews73.mat": lambda bags: matlab73(**_andrews(bags)),
    "stacked.npz": lambda bags: written(
        np.savez, X=bags.instances, bag_ids=bags.ids[bags.bag_of_instance], y=bags.labels
    ),
    "each.npz": lambda bags: written(
        np.savez, labels=bags.labels, **dict(zip(bags.ids, bags, strict=True))
    ),
    "stacked.h5": lambda bags: hdf5(
        features=bags.instances, sizes=bags.sizes, ids=bags.ids.astype(object), labels=bags.labels
    ),
    "saved.npz": lambda bags: written(
        np.savez,
        **{"milviz_kind": "bags", "format_version": 1, "instances": bags.instances},
        **{"sizes": bags.sizes, "labels": bags.labels, "ids": bags.ids},
    ),
    "dense.h5ad": _cells_h5ad,
    "rows.h5ad": lambda bags: _cells_h5ad(bags, scipy.sparse.csr_matrix),
    "columns.h5ad": lambda bags: _cells_h5ad(bags, scipy.sparse.csc_matrix),
    "keel.dat": _keel,
    "mill.data": _mill_sparse,
    "packed.csv.bz2": lambda bags: bz2.compress(_csv(bags), 1),
    "stamp.zip": lambda bags: zipped(_stamp(bags)),
    "torchmil.zip": lambda bags: zipped(_torchmil(bags)),
    "dsmil.zip": lambda bags: zipped(_dsmil(bags)),
    "joined.zip": lambda bags: zipped(_two_tables(bags)),
    "miproblems.zip": lambda bags: zipped(_miproblems(bags)),
    "slides.zip": lambda bags: zipped(bag_files(bags, "h5")),
    "arrays.zip": lambda bags: zipped(bag_files(bags, "npy")),
    "tables.zip": lambda bags: zipped(bag_files(bags, "csv")),
}
WITHOUT_IDS = ("andrews.mat", "compressed.mat", "andrews73.mat")
