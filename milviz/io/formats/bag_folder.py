"""A folder with one picture or .h5, .npy or .csv file a bag, and tables that describe them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from milviz.arrays import AnyArray
from milviz.errors import DataError
from milviz.io.features.pretrained.models import pinned
from milviz.io.files import File
from milviz.io.formats import refusals
from milviz.io.formats.bag_file import TABLES, Bag, BagReader
from milviz.io.formats.feature_sets import one_set_of_features
from milviz.io.formats.file_index import FileIndex, stem_of
from milviz.io.formats.listing import (
    TableReader,
    dialect_of,
    join_listings,
    listings_among,
    read_listings,
)
from milviz.io.formats.paths import PathColumns, split_of
from milviz.io.formats.picture import PICTURES
from milviz.io.formats.pixels import BadPicture, with_range
from milviz.io.formats.side_files import SideFiles, part_of_bag
from milviz.io.formats.variables import stacked_shape
from milviz.io.options import Options, ask
from milviz.io.precision import converting, feature_type
from milviz.io.sliced import Sliced
from milviz.io.tables import names, patterns
from milviz.io.tables.candidates import named_for
from milviz.io.tables.column import Column
from milviz.io.tables.joining import Join
from milviz.io.tables.roles import Roles
from milviz.io.tables.table import Table
from milviz.runtime.limits import Budget
from milviz.runtime.parallel import Progress, part_of, reporting
from milviz.runtime.wording import counted, listed, natural_order

_ARRAYS = ((".h5", ".hdf5"), (".h5ad",), (".npy",), (".npz",), PICTURES)


def read_bag_folder(
    files: Sequence[File], name: str, options: Options, read: TableReader, progress: Progress | None
) -> Table:
    """``read`` reads one table, in any format."""
    files = sorted(files, key=lambda file: natural_order(file.name))
    sides = SideFiles([file for file in files if file.suffix not in (*TABLES, *PICTURES)])
    reader = BagReader(Budget(name, options.value_bytes), options, read, sides)
    members, tables = _members_and_tables(files, name, reader)
    notes: list[str] = []
    everyone = members
    members, embeddings = one_set_of_features(members, tables, name, reader, notes)
    if members and members[0].suffix in PICTURES:
        options = reader.options = with_range(
            reporting(members, part_of(progress, 0, 0)), pinned(options), notes
        )
    # Arrays are read twice: for their shapes, and then into their places.
    turn = 1.0 if members and members[0].suffix in (*TABLES, *PICTURES) else 0.5
    found = _each_read(reporting(members, part_of(progress, 0, turn)), reader, name)
    pickles = [file for file in files if file.suffix in refusals.PICKLES]
    if pickles and all(map(_holds_positions, found)):
        raise refusals.refusal_to_unpickle(pickles[0].name)
    if found and all(part_of_bag(bag.file) and _holds_positions(bag) for bag in found):
        raise refusals.refusal_of_positions(name)
    bags = _with_instances(found, name, notes)
    # The tables may name the files that were left out, and those are then not missed.
    kept = [bag.file for bag in bags]
    known = [*kept, *(bag.file for bag in found if not bag.features.size)]
    splits = set(map(split_of, known))
    index = FileIndex([*known, *(file for file in everyone if split_of(file) not in splits)])
    folders = {file.path.parent.name for file in known}
    listings = [
        each
        for each in read_listings(tables, index, options, read)
        # A mere list of the classes' folders, such as classes.txt, describes no bag.
        if len(each) or len(each.table.columns) > 1 or not set(each.key.distinct) <= folders
    ]
    join, joined = join_listings(listings, index, _ids(kept), options)
    used = {*(bag.file for bag in found), *joined, *reader.used}
    if unused := [file.name for file in files if file not in used]:
        notes.append(f"Did not use {counted(len(unused), 'file')}: {listed(unused, 3)}.")
    notes += [*join.notes, *list(dict.fromkeys(note for bag in bags for note in bag.notes))[:3]]
    matrix = _features(bags, reader, name, part_of(progress, turn, 1))
    table = _stacked(bags, matrix, join, name, options, notes)
    shown = [bag.thumbnails for bag in bags if bag.thumbnails is not None]
    chosen = {key: value for each in listings for key, value in each.table.chosen.items()}
    settled = ("black", "white", "pretrained", "revision")
    chosen |= reader.chosen | {key: getattr(options, key) for key in settled}
    return replace(
        table,
        embeddings=embeddings or reader.embeddings,
        declares_features=kept[0].suffix not in TABLES or isinstance(matrix, Sliced),
        thumbnails=np.concatenate(shown) if shown else None,
    ).choosing(**{key: value for key, value in chosen.items() if value is not None})


def _each_read(files: Iterable[File], reader: BagReader, name: str) -> list[Bag]:
    """All bad pictures are named at once, so that they can be left out at once."""
    found, bad = [], {}
    for file in files:
        try:
            found.append(reader.read(file))
        except BadPicture as error:
            bad[file.name] = str(error)
    if not bad:
        return [bag for bag in found if bag is not None]
    first, *others = bad
    if not found:
        raise DataError(bad[first])
    more = f" Nor can {listed(others)} be read." if others else ""
    them = "them" if others else "it"
    question = f"{bad[first]}{more} Leave {them} out?"
    choice = ask(name, "skip", question, list(bad))
    choice.answers = {f"Leave {them} out": {"skip": [*reader.options.skip, *bad]}}
    raise choice


def _members_and_tables(
    files: list[File], name: str, reader: BagReader
) -> tuple[list[File], list[File]]:
    """The files that may be bags, all of one format, and the tables that may describe them."""
    tables = [file for file in files if file.suffix in TABLES]
    sides = reader.sides.files
    for suffixes in _ARRAYS:
        if members := [file for file in files if file.suffix in suffixes and file not in sides]:
            if suffixes == (".h5ad",) and not tables and _is_a_whole_set(members[0], reader):
                raise refusals.refusal_of_several(name, (file.name for file in members))
            return members, tables
    if sides:
        return [], tables
    listings = listings_among(tables, reader.options, reader.read_table)
    members = [file for file in tables if file not in listings]
    usual = Counter(file.suffix for file in members).most_common(1)
    members = [file for file in members if file.suffix == usual[0][0]]
    if members and not listings and _is_a_whole_set(members[0], reader):
        raise refusals.refusal_of_several(name, (file.name for file in members))
    return members, listings


def _is_a_whole_set(file: File, reader: BagReader) -> bool:
    given = reader.options
    plain = replace(dialect_of(given), embedding=given.embedding, components=given.components)
    table = reader.read_table(file, plain)
    roles = Roles(table, Options())
    with suppress(DataError):
        roles.guess()
    return "label" in roles.columns and patterns.repeats(roles.columns["bag"])


def _holds_positions(bag: Bag) -> bool:
    return bag.features.shape[1] == 2 and not (bag.features % 1).any()


def _with_instances(found: list[Bag], name: str, notes: list[str]) -> list[Bag]:
    empty = [bag for bag in found if not bag.features.size]
    widths = {bag.features.shape[1] for bag in found if bag.features.size and not bag.is_vector}
    vectors = [
        bag
        for bag in found
        if widths
        and bag.is_vector
        and bag.features.size
        and (bag.features.shape[1] not in widths or names.names_a_label(stem_of(bag.file)))
    ]
    for left_out, why in ((empty, "no instances"), (vectors, "one vector, unlike the others")):
        if left_out:
            which = listed(bag.file.name for bag in left_out)
            notes.append(f"Left out {counted(len(left_out), 'file')} with {why}: {which}.")
    unwanted = {*empty, *vectors}
    if bags := [bag for bag in found if bag not in unwanted]:
        return bags
    raise DataError(
        f"{name} has no bags: expected .npy or .csv files, or .h5 files with a dataset called "
        "features, that have at least one row."
    )


def _ids(files: list[File]) -> list[str]:
    stems = list(map(stem_of, files))
    return stems if len(set(stems)) == len(stems) else [file.name for file in files]


def _stacked(
    bags: list[Bag], matrix: AnyArray, join: Join, name: str, options: Options, notes: list[str]
) -> Table:
    """The columns of ``join`` have a row for each bag, and the first names it."""
    sizes, titles = [len(bag.features) for bag in bags], [bag.file.name for bag in bags]
    feature_names = bags[0].feature_names
    if bags[0].file.suffix in TABLES and _starts_with_row_numbers(matrix, sizes):
        matrix, feature_names = matrix[:, 1:], feature_names and feature_names[1:]
        notes.append("Left out the first column of each file: row numbers.")
    details = _shared_details(bags, notes)
    roles, others = _described(bags, join, details, name, options, notes)
    owners = np.repeat(np.arange(len(bags)), sizes)
    Budget(name).spend(8 * len(owners) * (len(roles) + len(others)))
    return Table.of_matrix(
        name,
        matrix,
        {role: column.take(owners) for role, column in roles.items()},
        others=[*(column.take(owners) for column in others), *details],
        matrix_names=feature_names,
        notes=notes,
    ).in_blocks(titles, sizes)


def _described(
    bags: list[Bag],
    join: Join,
    details: list[Column],
    name: str,
    options: Options,
    notes: list[str],
) -> tuple[dict[str, Column], list[Column]]:
    """The columns whose roles are known, and the others. Paths give what the tables do not."""
    ids, *columns = join.columns
    has_label = named_for("label", columns) or any(each.name == "label" for each in details)
    has_group = named_for("group", [*columns, *details])
    people = [c for c in columns if c.name == join.patients or names.names_people(c.name)]
    rivals = [
        each
        for each in columns
        if each.use != "metadata" and each not in people and not names.names_a_split(each.name)
    ]
    paths = PathColumns([bag.file for bag in bags], options)
    if not has_label and not rivals:
        paths.find_label(name)
    elif not has_label and bags[0].thumbnails is not None:
        # Pictures are often sorted by class, so their folders are candidates beside a table's.
        paths.offer_labels()
    roles = {"bag": ids}
    if not has_group and people:
        roles["group"] = people[0]
    elif not has_group:
        paths.find_group()
    notes += paths.notes
    taken = {each.name for each in columns}
    others = [*columns, *(each for each in paths.others if each.name not in taken)]
    return roles | paths.roles, [each for each in others if each not in roles.values()]


def _features(bags: list[Bag], reader: BagReader, name: str, progress: Progress | None) -> Any:
    """One matrix in its final type, into which the files are read one at a time."""
    arrays = _in_one_column_order(bags, name)
    shape = stacked_shape(arrays, [bag.file.name for bag in bags], name)
    if any(isinstance(array, Sliced) for array in arrays):
        return Sliced.stacked(arrays)
    dtype = feature_type(reader.options.dtype, (array.dtype for array in arrays), shape, name)
    matrix = np.empty(shape, dtype)
    places = np.split(matrix, np.cumsum(list(map(len, arrays)))[:-1])
    for bag, array, place in zip(reporting(bags, progress), arrays, places, strict=True):
        values = reader.features_of(bag) if bag.is_postponed else array
        with converting(bag.file.name):
            place[:] = values
    return matrix


def _starts_with_row_numbers(matrix: AnyArray, sizes: list[int]) -> bool:
    counts = np.concatenate([np.arange(size) for size in sizes])
    is_counted = any(np.array_equal(matrix[:, 0], counts + start) for start in (0, 1))
    return is_counted and matrix.shape[1] > 1 and max(sizes) > 2


def _in_one_column_order(bags: list[Bag], name: str) -> list[AnyArray]:
    """Each bag's features, with named columns in the order of the first file's."""
    first = [title.casefold() for title in bags[0].feature_names or ()]
    arrays = []
    for bag in bags:
        titles = [title.casefold() for title in bag.feature_names or ()]
        if not first or not titles or titles == first:
            arrays.append(bag.features)
        elif sorted(titles) == sorted(first):
            places = {title: at for at, title in enumerate(titles)}
            arrays.append(bag.features[:, [places[title] for title in first]])
        else:
            raise DataError(
                f"{name}: {bag.file.name} and {bags[0].file.name} have different features: only "
                f"one has {listed(sorted(set(titles) ^ set(first)))}."
            )
    return arrays


def _shared_details(bags: list[Bag], notes: list[str]) -> list[Column]:
    """The columns beside the features, such as coordinates. Those that need to are in every bag."""
    columns = []
    for title in dict.fromkeys(title for bag in bags for title in bag.details):
        lacking = [bag.file.name for bag in bags if title not in bag.details]
        if lacking and any(names.rank_as(role, title) is not None for role in ("x", "y")):
            notes.append(f"Left out {title}, which is not in {listed(lacking, 3)}.")
            continue
        gaps = (Column("", np.full(len(bag.features), np.nan)) for bag in bags)
        parts = [bag.details.get(title, gap) for bag, gap in zip(bags, gaps, strict=True)]
        # Past 2 ** 53, a float would make one of two ids.
        is_numeric = all(
            part.kind != "text" and not (abs(part.numbers) > 2**53).any() for part in parts
        )
        cells = [part.numbers if is_numeric else part.words for part in parts]
        first = next(bag.details[title] for bag in bags if title in bag.details)
        # An array that happens to lie beside the features is no candidate for the label.
        use = first.use if bags[0].file.suffix != ".h5ad" else "unknown"
        columns.append(Column.of(title, np.concatenate(cells), declared=first.declared, use=use))
    return columns
