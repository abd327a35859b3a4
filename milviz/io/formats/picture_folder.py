"""Whether a folder's pictures are its data, or plots and previews that lie beside the data."""

from milviz.io.files import File
from milviz.io.formats.bag_file import TABLES
from milviz.io.formats.file_index import FileIndex
from milviz.io.formats.listing import Listing, TableReader, read_listings
from milviz.io.options import Options
from milviz.io.tables import names, patterns

_FEW_PICTURES = 4


def are_the_bags(
    pictures: list[File], others: list[File], options: Options, read: TableReader
) -> bool:
    """They are, unless one of the ``others`` could hold instances."""
    if not others:
        return True
    if any(file.suffix not in TABLES for file in others) or options.text:
        return False
    if {file.path.stem for file in others} & {file.path.stem for file in pictures}:
        return False
    listings = list(read_listings(others, FileIndex(pictures), options, read))
    if naming := [each for each in listings if _names_pictures(each, len(pictures))]:
        # A table with many rows for each picture has its instances.
        return not any(patterns.repeats(each.key) for each in naming if len(each.table.columns) > 2)
    return len(pictures) >= _FEW_PICTURES and not any(
        _may_hold_instances(each, len(pictures)) for each in listings
    )


def _may_hold_instances(listing: Listing, n_pictures: int) -> bool:
    """Notes in prose do not, nor does a short table with no measurements."""
    table = listing.table
    numeric = [column for column in table.columns if column.kind == "numbers"]
    if listing.file.suffix == ".txt" and 2 * len(numeric) < len(table.columns):
        return False
    return not all(column.is_whole for column in numeric) or table.n_rows > 2 * n_pictures


def _names_pictures(listing: Listing, n_pictures: int) -> bool:
    """Half its rows name one; or, where only some were copied, it names half of those."""
    key, count = listing.key, len(listing)
    is_sure = key.kind == "text" or names.rank_as("bag", key.name) in (0, 1)
    return count > 1 and (2 * count >= len(key.distinct) or (is_sure and 2 * count >= n_pictures))
