"""The one way in, for the library, the command line and the app."""

import difflib
import os
import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from milviz.bags import Bags
from milviz.bags.types import TypeLike
from milviz.datasets.bundled import BUNDLED
from milviz.datasets.downloads import DOWNLOADS, Folder, paths_of
from milviz.errors import DataError
from milviz.io.files import File, files_at
from milviz.io.options import ColumnKey, Options
from milviz.runtime.parallel import Progress

if TYPE_CHECKING:
    import pandas as pd

    from milviz.io.tables.table import Table

Source: TypeAlias = "str | os.PathLike[str] | pd.DataFrame | AnnDataLike"
_OPTIONS = {each.name for each in fields(Options)}
_PLAIN = (Options(), Options(dtype="auto"))


class AnnDataLike(Protocol):
    """What is read of an ``anndata.AnnData``, so that milviz need not depend on that package."""

    X: Any
    obs: Any
    obsm: Any
    var_names: Any


class DataNote(UserWarning):
    """Something that was guessed, left out or changed in reading. ``Bags.notes`` keeps them."""


def load(
    source: Source,
    *,
    bag: ColumnKey | Sequence[ColumnKey] | None = None,
    label: ColumnKey | None = None,
    event: ColumnKey | None = None,
    event_value: str | float | None = None,
    group: ColumnKey | None = None,
    instance_name: ColumnKey | None = None,
    instance_label: ColumnKey | None = None,
    x: ColumnKey | None = None,
    y: ColumnKey | None = None,
    ignore: Sequence[ColumnKey] = (),
    keep: Sequence[ColumnKey] = (),
    metadata: Sequence[ColumnKey] = (),
    types: Mapping[str, TypeLike] | None = None,
    like: Bags | None = None,
    match: Mapping[str, str] | None = None,
    missing: str = "error",
    header: bool | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    embedding: str | None = None,
    labelled: bool | None = None,
    dtype: Any = None,
    components: int | None = None,
    text: ColumnKey | None = None,
    patches: int | None = None,
    patch_size: int | None = None,
    black: float | None = None,
    white: float | None = None,
    skip: Sequence[str] = (),
    label_order: str | None = None,
    features: Callable[[Any], Any] | None = None,
    pretrained: str | os.PathLike[str] | None = None,
    revision: str | None = None,
    data_dir: Folder = None,
) -> Bags:
    """Bags from a named data set, a file, a folder, a pandas DataFrame or an AnnData object.

    A column is given by its name, or by its position from 0. Each role is guessed unless it is
    given, and ``""`` says that no column has it. Columns that have no role and are no features
    become ``metadata`` or ``instance_metadata``. "file part 2", "file parts 1-3" and
    "file less its last part" give a part of each name in the column "file".

    Parameters
    ----------
    source : str, path, DataFrame or AnnData
        docs/formats.md lists the formats.
    bag : column or list of columns, optional
        Says which bag a row belongs to. Several do so together, as a patient and a slide number.
    label : column, optional
        The bags' classes, or a number for each, such as pIC50.
    event : column, optional
        If the label is a time: whether the event came then, or the time is censored.
    event_value : str or number, optional
        The value of that column that stands for an event, or several between commas.
    group : column, optional
        Bags that stay on one side of every split, such as a patient's.
    instance_name, instance_label, x, y : column, optional
        The instances' names, labels and coordinates.
    ignore : list of columns, optional
        Columns to leave out altogether.
    keep : list of columns, optional
        Columns that are features although they look like ids, labels or metadata. A category gives
        a 0/1 feature for each of its values, and a date its days since 1970.
    metadata : list of columns, optional
        Columns that stay with the bags, and are no features whatever they look like.
    types : mapping, optional
        For "label" and any column: "category", "ordered", "number", "date" or "text", or a list
        of levels from lowest to highest. The label's type decides the task.
    like : Bags, optional
        Read by the schema of these bags, in any column order or letter case, and guess nothing.
        The label may be absent. ``keep``, ``ignore``, ``metadata`` and ``types`` must agree.
    match : mapping, optional
        With ``like``: from names of the first file's columns to what this file calls them.
    missing : {"error", "drop_rows", "drop_columns", "impute"}, default "error"
        What to do about a feature's cells that hold no number.
    header : bool, optional
        Whether a row names the columns. Like the next four, it is detected unless it is given.
    separator : str, optional
        What stands between the cells of a row, such as ";" or "tab".
    decimal : {".", ","}, optional
        The decimal mark.
    sheet : str, optional
        The sheet of a workbook.
    encoding : str, optional
        The encoding of text, such as "cp1250".
    embedding : str, optional
        Which features to read where there are several sets: "X" or an ``obsm`` entry of AnnData,
        or a folder such as "features_uni_v1".
    labelled : bool, optional
        Where some bags have no label: True reads those that have one, and False the others.
    dtype : {"float64", "float32", "auto"}, optional
        The features' type. float32 takes half the memory, and "auto" chooses it for large files
        that hold float32. By default float64, except that saved bags keep their own, and that
        ``components`` implies "auto".
    components : int, optional
        Keep so many principal components of the standardised features, fitted without labels on a
        sample of all the bags. Folders, HDF5 and AnnData are projected a slice at a time, so they
        may be larger than memory. With ``like``, the first file's components are used.
    text : column, optional
        A column of sentences, which are then the instances. A bag of one row is split into them.
    patches : int, optional
        About how many patches each picture is cut into: 48, or 256 with ``pretrained``.
    patch_size : int, default 32
        The pixels along a patch's side when its features are computed.
    black, white : float, optional
        The values that are black and white in pictures of more than 8 bits. By default one range
        is found for all the pictures.
    skip : list of str, optional
        Files of a folder to leave out, by path, by name or by a pattern such as ``plots/*``.
    label_order : {"name", "alphabet", "file"}, optional
        The order of the bags in a list of labels, where a file of arrays does not give it.
    features : callable, optional
        In place of milviz's own features of pictures or text. It gets one picture's patches as
        bytes of shape (count, patch_size, patch_size, 3), or a list of up to 1,024 sentences, and
        returns a row of numbers for each. ``like`` needs it again.
    pretrained : str or path, optional
        A network that gives the features of pictures or text: a folder, or a name on the Hugging
        Face hub, which is then downloaded. Start with "facebook/dinov2-small" for pictures and
        "sentence-transformers/all-MiniLM-L6-v2" for text. It needs ``milviz[pretrained]``.
        ``like`` brings its own model, and downloads it only if it is named here too.
    revision : str, optional
        The model's commit, or a folder's digest, as ``bags.schema["options"]`` records it.
    data_dir : path, optional
        A folder with the files of the sets that are otherwise downloaded.

    Returns
    -------
    Bags
        Whatever was guessed, left out or changed is in its ``notes``, and is raised as a
        ``DataNote`` warning.

    Examples
    --------
    >>> import pandas as pd
    >>> rows = [("a", 5.2, 1.5), ("a", 5.2, 2.5), ("b", 7.9, 4.5)]
    >>> table = pd.DataFrame(rows, columns=["molecule", "pIC50", "volume"])
    >>> bags = load(table, label="pIC50")
    >>> bags.sizes.tolist(), bags.labels.tolist()
    ([2, 1], [5.2, 7.9])
    """
    keywords = {key: value for key, value in locals().items() if key in _OPTIONS}
    bags = read(source, Options(**keywords), data_dir, like)
    for note in bags.notes:
        warnings.warn(note, DataNote, stacklevel=2)
    return bags


def read(
    source: Source, options: Options, data_dir: Folder = None, like: Bags | None = None
) -> Bags:
    """``load``, for callers that show the notes themselves."""
    if isinstance(source, str) and source in BUNDLED and like is None and options in _PLAIN:
        return BUNDLED[source].load()
    # The readers take a while to import, and the bundled sets need none of them.
    from milviz.io.features.pretrained.describing import network_progress
    from milviz.io.reading import options_like, steps_of, to_bags

    chosen = options if like is None else options_like(like, options)
    with network_progress(chosen) as progress:
        opening, describing, _ = steps_of(chosen, progress)
        bags = to_bags(open_source(source, chosen, data_dir, opening), chosen, like, describing)
    if isinstance(source, str) and source in DOWNLOADS:
        # The checksums vouch for these files, so the guesses need no mention.
        is_plain = options == Options(dtype=options.dtype)
        return bags.replace(name=source, notes=() if is_plain else bags.notes)
    return bags


def open_source(
    source: Source, options: Options, data_dir: Folder = None, progress: Progress | None = None
) -> "Table | Bags":
    """``open_files``, for all that ``load`` takes."""
    if isinstance(source, str) and source in BUNDLED:
        return BUNDLED[source].load()
    if isinstance(source, str) and source in DOWNLOADS:
        return open_files([File.at(path) for path in paths_of(source, data_dir)], source, options)
    if isinstance(source, str | os.PathLike):
        path = _existing(source)
        return open_files(files_at(path), path.resolve().name, options, progress)
    # Whoever has a DataFrame has imported pandas, and nobody else should wait for it.
    if "pandas" in sys.modules and isinstance(source, sys.modules["pandas"].DataFrame):
        from milviz.io.formats.frames import read_frame

        return read_frame(source, options)
    if all(hasattr(source, part) for part in ("obs", "obsm", "var_names")):
        from milviz.io.formats.anndata import read_anndata

        return read_anndata(source, options)
    raise DataError(
        f"Expected a name, a path, a DataFrame or AnnData, not {type(source).__name__}. "
        "For a list of arrays, use milviz.Bags."
    )


def open_files(
    files: Sequence[File], name: str, options: Options, progress: Progress | None = None
) -> "Table | Bags":
    """The first half of reading, after which columns can be previewed. Saved bags come whole."""
    from milviz.io.formats.detection import read_files

    return read_files(files, name, options, progress)


def _existing(source: str | os.PathLike[str]) -> Path:
    path = Path(os.path.expanduser(source))  # noqa: PTH111 (Path's raises for an unknown user)
    if str(source) and os.path.exists(path):  # noqa: PTH110 (Path's raises for a very long name)
        return path
    names = [*BUNDLED, *DOWNLOADS]
    close = difflib.get_close_matches(str(source).lower(), names, n=1)
    hint = f"Did you mean {close[0]}?" if close else f"The named sets are: {', '.join(names)}."
    raise DataError(f"There is no file, folder or data set called {source}. {hint}")
