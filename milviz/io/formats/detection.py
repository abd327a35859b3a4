"""Which reader a file needs, by its content: names such as .data and .txt say little."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from milviz.bags import Bags
from milviz.errors import DataError
from milviz.io.files import File, files_in, matching, open_zip, out_of_zip
from milviz.io.formats import refusals
from milviz.io.formats.arff import is_arff, read_arff
from milviz.io.formats.bag_file import TABLES
from milviz.io.formats.bag_folder import read_bag_folder
from milviz.io.formats.c45 import is_c45, read_c45
from milviz.io.formats.delimited import read_delimited
from milviz.io.formats.encoding import as_utf8, read_text
from milviz.io.formats.file_index import FileIndex
from milviz.io.formats.frames import read_parquet
from milviz.io.formats.hdf5 import is_hdf5
from milviz.io.formats.listing import dialect_of, read_listings
from milviz.io.formats.miproblems import is_miproblems, read_miproblems
from milviz.io.formats.native import read_hdf5, read_matlab
from milviz.io.formats.numpy_files import read_archive, read_array
from milviz.io.formats.parquet import parts_of_data_set, read_data_set
from milviz.io.formats.picture import PICTURES
from milviz.io.formats.picture_folder import are_the_bags
from milviz.io.formats.predictions import with_predictions
from milviz.io.formats.splits import with_splits
from milviz.io.formats.svmlight import is_svmlight, read_svmlight
from milviz.io.formats.workbook import read_workbook
from milviz.io.options import COMPONENTS, Options, Question
from milviz.io.sliced import Stored
from milviz.io.tables.joining import joined_to_instances
from milviz.io.tables.table import Table
from milviz.runtime.limits import TooLarge
from milviz.runtime.parallel import Progress
from milviz.runtime.wording import counted, listed

Reader = Callable[[bytes, str, Options], Table | Bags]

# By a file's first bytes. The first that fits is taken.
BINARY_FORMATS: dict[bytes, Reader] = {
    b"MATLAB 7.3": read_hdf5,
    b"MATLAB": read_matlab,
    b"\x93NUMPY": read_array,
    b"PAR1": read_parquet,
}
# By a test of the text. Any other text is a delimited table.
TEXT_FORMATS: dict[Callable[[bytes], bool], Callable[[bytes, str, Options], Table]] = {
    is_arff: read_arff,
    is_svmlight: read_svmlight,
    is_c45: read_c45,
}

_PICKLE_SIGNATURES = (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05")
_WHOLE_SETS = (".arff", ".mat", ".data", ".svm", ".zip", ".h5ad")
_ZARR = re.compile(r"\.zarr(\.zip)?/|/(zarr\.json|\.zgroup|\.zarray)$")
_MOST_JOINED = 6
_HDF5 = (".h5", ".hdf5", ".h5ad")
_OF_BAGS = (".npy", ".npz", *PICTURES)
_DATA = (*TABLES, *_WHOLE_SETS, ".h5", ".hdf5", ".npy", ".npz", ".dat")


def read_files(
    files: Sequence[File], name: str, options: Options, progress: Progress | None
) -> Table | Bags:
    """One file, or the files of a folder, an archive or an upload, which is called ``name``."""
    try:
        if len(files) == 1 and files[0].suffix not in PICTURES:
            return _read_file(files[0], options, may_be_folder=True, progress=progress)
        return _read_folder(files, name, options, progress)
    except TooLarge as error:
        is_folder = len(files) > _MOST_JOINED or sum(f.suffix in _OF_BAGS for f in files) > 1
        if options.components or not (is_folder or any(f.suffix in _HDF5 for f in files)):
            raise
        raise _offer_of_components(error) from None


def _offer_of_components(refusal: TooLarge) -> Question:
    remedy = (
        f"If the instances have hundreds of features, their first {COMPONENTS} principal "
        "components need far less memory"
    )
    offer = Question(f"{refusal} {remedy}: components={COMPONENTS} (--components {COMPONENTS}).")
    offer.option, offer.choices = "components", [str(COMPONENTS)]
    offer.question = f"{remedy}. With all features, {refusal}"
    offer.answers = {f"Keep {COMPONENTS} components": {"components": COMPONENTS}}
    return offer


def _read_folder(
    files: Sequence[File], name: str, options: Options, progress: Progress | None
) -> Table | Bags:
    skipped = matching(files, options.skip)
    # A file may lie beside the zip that it came from.
    taken = {file.name for file in files}
    pairs = ((file, out_of_zip(file)) for file in files if file not in skipped)
    kept = [inner for file, inner in pairs if inner is file or inner.name not in taken]
    opened = _read_kept(kept, name, options, progress)
    which = listed(sorted(file.name for file in skipped))
    note = f"Left out {counted(len(skipped), 'file')}, as you asked: {which}."
    return opened.noting(note) if skipped and isinstance(opened, Table) else opened


def _read_kept(
    files: Sequence[File], name: str, options: Options, progress: Progress | None
) -> Table | Bags:
    if parts := parts_of_data_set(files, name):
        others = [file for file in files if file.suffix in TABLES and file not in parts]
        table = read_data_set(parts, name, options)
        unused = f"Did not use {listed(file.name for file in others)}."
        return _joined(table, others, options) or table.noting(unused)
    if is_miproblems(files):
        return read_miproblems(files, name, options)
    data = [
        file
        for file in files
        if file.suffix in _DATA and not file.path.stem.lower().startswith(("readme", "licen"))
    ]
    pickles = [file for file in files if file.suffix in refusals.PICKLES]
    if pickles and all(file.suffix in TABLES for file in data) and len(data) <= len(pickles):
        raise refusals.refusal_to_unpickle(pickles[0].name)
    unread = [file for file in files if file.suffix in refusals.ADVICE]
    if unread and _only_describe(data, unread, options):
        raise refusals.refusal_of(unread[0].suffix, unread[0].name)
    pictures = [file for file in files if file.suffix in PICTURES]
    if (
        pictures
        and len(data) <= _MOST_JOINED
        and are_the_bags(pictures, data, options, _read_table)
    ):
        return read_bag_folder(pictures + data, name, options, _read_table, progress)
    if not data:
        if any(_ZARR.search(f"{name}/{file.name}") for file in files):
            raise refusals.refusal_of(".zarr", name)
        found = listed(file.name for file in files) or "no files"
        raise DataError(f"{name} has no data that milviz reads. It holds {found}.")
    if len(data) == 1:
        [file] = data
        for other in files:
            if other.suffix == ".names" and other.path.stem == file.path.stem:
                names, _ = as_utf8(other.read(), other.name, options)
                return read_text(partial(_read_text, names=names), file.read(), file.name, options)
        return _read_file(file, options)
    if len(data) <= _MOST_JOINED and (joined := _read_joined(data, options)) is not None:
        return joined
    if 2 * sum(file.suffix in _WHOLE_SETS and file.suffix != ".h5ad" for file in data) >= len(data):
        raise refusals.refusal_of_several(name, (file.name for file in data))
    return read_bag_folder(data + pickles, name, options, _read_table, progress)


def _only_describe(data: list[File], unread: list[File], options: Options) -> bool:
    """Whether there is nothing but tables with a row for each of the files that cannot be read."""
    if len(data) > _MOST_JOINED or any(file.suffix not in TABLES for file in data):
        return False
    listings = read_listings(data, FileIndex(unread), options, _read_table)
    return not data or all(
        len(each) > 1 and len(each.key.distinct) == len(each.key) for each in listings
    )


def _read_joined(data: list[File], options: Options) -> Table | None:
    """One file of instances, if all the others are tables that describe its bags."""
    whole = [file for file in data if file.suffix not in TABLES]
    if len(whole) > 1 or any(file.suffix not in _WHOLE_SETS for file in whole):
        return None
    plain = replace(dialect_of(options), sheet=None)
    try:
        tables = {file: _read_table(file, plain) for file in data if file not in whole}
    except DataError:
        return None
    main = whole[0] if whole else max(tables, key=lambda file: tables[file].n_rows)
    table = tables.pop(main, None)
    if table is None or options.header is not None or options.sheet or options.separator:
        table = _read_table(main, options)
    return _joined(table, list(tables), options, list(tables.values()))


def _joined(
    table: Table, files: list[File], options: Options, others: list[Table] | None = None
) -> Table | None:
    plain = replace(dialect_of(options), sheet=None)
    others = others or [_read_table(file, plain) for file in files]
    ids = {cell for each in table.columns[:20] if each.kind == "text" for cell in each.distinct}
    # Among words alone, only an id in the first row shows that there is no header.
    others = [
        _read_table(file, replace(plain, header=False)) if other.names[0] in ids else other
        for file, other in zip(files, others, strict=True)
    ]
    others = with_splits(files, with_predictions(files, others))
    return joined_to_instances(table, others, options.label)


def _read_file(
    file: File, options: Options, *, may_be_folder: bool = False, progress: Progress | None = None
) -> Table | Bags:
    if file.suffix in refusals.PICKLES:
        raise refusals.refusal_to_unpickle(file.name)
    if file.suffix in refusals.ADVICE:
        raise refusals.refusal_of(file.suffix, file.name)
    if options.components and (stored := Stored.of(file, is_hdf5)):
        return read_hdf5(stored, file.path.name, options)
    content, name = file.read(), file.path.name
    if not content:
        raise DataError(f"{name} is empty.")
    if content.startswith(_PICKLE_SIGNATURES):
        raise refusals.refusal_to_unpickle(name)
    refusals.check_signature(content, name)
    if content.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _read_zip(content, file, options, progress, may_be_folder=may_be_folder)
    for signature, reader in BINARY_FORMATS.items():
        # A title row may well begin with the word MATLAB.
        if content.startswith(signature) and b"\x00" in content[:1024] + content[-8:]:
            return reader(content, name, options)
    if is_hdf5(content):
        return read_hdf5(content, name, options)
    if file.suffix == ".mat" and b"\x00" in content:
        return read_matlab(content, name, options)
    if content.startswith(b"\x93NUMPY"):
        return read_array(content, name, options)
    return read_text(_read_text, content, name, options)


def _read_text(text: bytes, name: str, options: Options, names: bytes | None = None) -> Table:
    """``names`` is the text of the .names file beside it."""
    if names is not None and not is_svmlight(text):
        return read_c45(text, name, options, names)
    reader = next((reader for fits, reader in TEXT_FORMATS.items() if fits(text)), read_delimited)
    return reader(text, name, options)


def _read_zip(
    content: bytes, file: File, options: Options, progress: Progress | None, *, may_be_folder: bool
) -> Table | Bags:
    name = file.path.name
    archive = open_zip(content, name)
    members = archive.namelist()
    if "[Content_Types].xml" in members:
        if b"purl.oclc.org/ooxml" in b"".join(
            each.read() for each in files_in(archive) if each.name == "xl/workbook.xml"
        ):
            raise refusals.refusal_of("strict", name)
        return read_workbook(content, name, options)
    if "META-INF/manifest.xml" in members:
        raise refusals.refusal_of("ods", name)
    if any(member.endswith("/data.pkl") for member in members):
        raise refusals.refusal_to_unpickle(name)
    is_flat = all(member.endswith(".npy") and "/" not in member for member in members)
    if file.suffix == ".npz" or (members and is_flat):
        return read_archive(content, name, options)
    if not may_be_folder:
        raise DataError(f"{name} is an archive inside a folder or an archive. Open it by itself.")
    return _read_folder(files_in(archive), name, options, progress)


def _read_table(file: File, options: Options) -> Table:
    table = _read_file(file, options)
    if not isinstance(table, Table):
        raise DataError(f"{file.name} is not a table.")
    return replace(table, name=file.name)
