"""Folders that hold the same bags with other features, of which one is to be read."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace

from milviz.io.files import File
from milviz.io.formats.bag_file import BagReader
from milviz.io.formats.file_index import FileIndex, stem_of
from milviz.io.formats.listing import read_listings
from milviz.io.formats.paths import SPLITS
from milviz.io.options import ask
from milviz.runtime.limits import Budget
from milviz.runtime.wording import listed, words_of

# A folder's path, as far as it says which features are in it.
_FEATURE_SET = re.compile(r".*(feat|embed)[^/]*", re.IGNORECASE)


def one_set_of_features(
    members: list[File], tables: list[File], name: str, reader: BagReader, notes: list[str]
) -> tuple[list[File], list[str]]:
    """Where folders have the same bags, the files of the one to read, and all the choices."""
    members = _without_copies(members, reader, notes)
    wanted, counts = reader.options.embedding, Counter(map(stem_of, members))
    folders = _sorted_into(members, lambda path: (_FEATURE_SET.match(path) or [path])[0])
    only = next(filter(_names_an_extractor, folders), "") if len(folders) == 1 else ""
    if wanted and only and wanted.rpartition("/")[2] not in only:
        question = f"There are no features called {wanted}. Should those in {only} be read?"
        raise ask(name, "embedding", question, [only])
    if (wanted or tables) and len(folders) == 1:
        # STAMP names its folders after the extractors, and their parent may be "features".
        folders = _sorted_into(members, str)
    sets = {
        folder: files
        for folder, files in folders.items()
        if any(counts[stem_of(file)] > 1 for file in files)
    }
    if len(sets) < 2 or not (wanted or _are_the_same_bags(list(sets), members, tables, reader)):
        # A second folder's features are then checked against these.
        return members, [only] if only else []
    shared = [file for folder in folders.keys() - sets.keys() for file in folders[folder]]
    sizes = {folder: _size_of_first(files, reader) for folder, files in sets.items()}
    choices = [folder for folder, size in sizes.items() if size > 1]
    choices = choices or [folder for folder, size in sizes.items() if size] or list(sets)[:1]
    if vectors := [folder for folder in sets if sizes[folder] and folder not in choices]:
        notes.append(f"Left out {listed(vectors)}, whose files have one vector for a whole bag.")
    fitting = [each for each in choices if not wanted or f"/{each}".endswith(f"/{wanted}")]
    fitting = fitting or [each for each in choices if wanted and wanted in each]
    if len(fitting) != 1:
        question = f"Which folder's features should be read? Choices: {listed(choices, 20)}."
        raise ask(name, "embedding", question, choices)
    chosen = {*sets[fitting[0]], *(() if len(choices) > 1 else shared)}
    others = [folder for folder in choices if folder != fitting[0]]
    return [file for file in members if file in chosen], [*fitting, *others]


def _without_copies(members: list[File], reader: BagReader, notes: list[str]) -> list[File]:
    """CLAM extracts a slide's features again for its heatmap. Any others come first."""
    again = set(filter(reader.sides.is_beside_its_blockmap, members))
    read = {stem_of(file): file for file in sorted(members, key=lambda file: file not in again)}
    if copies := [file.name for file in members if file in again and read[stem_of(file)] != file]:
        notes.append(f"Left out the heatmaps' own features: {listed(copies, 2)}.")
    return [file for file in members if file not in again or read[stem_of(file)] == file]


def _names_an_extractor(folder: str) -> bool:
    """As features_uni does, and features and new_features do not."""
    first, *rest = words_of(folder.rpartition("/")[2]) or [""]
    return bool(_FEATURE_SET.match(first) and rest and not SPLITS.intersection(rest))


def _are_the_same_bags(
    folders: list[str], members: list[File], tables: list[File], reader: BagReader
) -> bool:
    """Splits, classes and patients may number their files alike too."""
    if len({tuple(p for p in each.split("/") if p.lower() not in SPLITS) for each in folders}) < 2:
        return False
    stems = list(map(stem_of, members))
    for listing in read_listings(tables, FileIndex(members), reader.options, reader.read_table):
        named = {pair for pair in zip(stems, listing.rows.tolist(), strict=True) if pair[1] >= 0}
        if len(named) > len(set(stems)):
            return False
    one_each = FileIndex(list(dict(zip(stems, members, strict=True)).values()))
    listings = read_listings(tables, one_each, reader.options, reader.read_table)
    return all(map(_FEATURE_SET.match, folders)) or any(len(each) > 1 for each in listings)


def _sorted_into(members: list[File], folder_of: Callable[[str], str]) -> dict[str, list[File]]:
    folders = defaultdict(list)
    for file in members:
        folders[folder_of(str(file.path.parent))].append(file)
    return folders


def _size_of_first(files: list[File], reader: BagReader) -> int:
    """The most instances among a folder's first few bags."""
    budget = Budget(files[0].name, reader.budget.value_bytes)
    bags = map(replace(reader, budget=budget, used=set()).read, files[:3])
    return max(len(bag.features) if bag else 0 for bag in bags)
