"""Files such as coords/a.npy or a.index.npz, which hold a part of a bag that has its own file."""

from collections import defaultdict
from collections.abc import Sequence

from milviz.errors import DataError
from milviz.io.files import File
from milviz.io.formats.paths import split_of
from milviz.runtime.wording import words_of

# What else is known of a bag, and what the array, its file's ending or its folder is then called.
PARTS = {
    "coords": ("coords", "coordinates", "patches", "index", "locations", "positions"),
    "instance label": ("inst_labels", "instance_labels", "patch_labels", "tile_labels"),
    "label": ("label", "labels", "bag_labels"),
}


class SideFiles:
    """Where several bags have one name, a side file is of those whose paths are most like its."""

    def __init__(self, files: Sequence[File]) -> None:
        parts = {file: found for file in files if (found := part_of_bag(file))}
        bags, named = [file for file in files if file not in parts], defaultdict(list)
        for file in bags:
            named[file.path.stem].append(file)
        # A slide with no features has side files too.
        folders = {side.path.parent for side, (stem, _) in parts.items() if stem in named}
        folders -= {file.path.parent for file in bags}
        self.files = {
            f for f, (stem, _) in parts.items() if stem in named or f.path.parent in folders
        }
        self._sides: dict[tuple[File, str], list[File]] = defaultdict(list)
        for side, (stem, part) in parts.items():
            for file in _most_like(side, named.get(stem, [])):
                self._sides[file, part].append(side)

    def of(self, file: File, part: str) -> File | None:
        sides = _most_like(file, self._sides.get((file, part), []))
        if len({side.path.parent for side in sides}) > 1:
            raise DataError(
                f"Either {sides[0].name} or {sides[-1].name} may belong to {file.name}. Leave the "
                f"wrong folder's files out, as with skip (--skip) {sides[0].path.parent}/*."
            )
        return sides[0] if sides else None


def part_of_bag(file: File) -> tuple[str, str] | None:
    """The bag and the part of it that the file's name or folder speaks of."""
    stem, folder = file.path.stem, file.path.parent.name.lower()
    for part, words in PARTS.items():
        for ending in (f"{mark}{word}" for word in words for mark in "._"):
            if stem.lower().endswith(ending):
                return stem[: -len(ending)], part
    return next(((stem, part) for part, words in PARTS.items() if folder in words), None)


def _most_like(file: File, others: list[File]) -> list[File]:
    """Those whose folders share the most words with the file's, and are in no other split."""
    words = set(words_of(str(file.path.parent)))
    shared = {
        other: len(words.intersection(words_of(str(other.path.parent))))
        for other in others
        if len({split_of(file), split_of(other)} - {""}) < 2
    }
    most = max(shared.values(), default=0)
    return [other for other, count in shared.items() if count == most]
