"""Files such as coords/a.npy or a.index.npz, which hold a part of a bag that has its own file."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath

from milviz.bags.outputs import names_a_model_output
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
SCORES = "scores"
_BLOCKMAP = "_blockmap"
_ENDS_IN_SCORES = re.compile(
    rf"(.+?)(?:{_BLOCKMAP}|[._]((?:attention|attn|att)(?:_scores|_weights)?|scores|logits|preds?))",
    re.IGNORECASE,
)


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
            owners = named.get(stem, [])
            # CLAM may keep a second copy of a slide's features beside its blockmap.
            for file in owners if side.path.stem.endswith(_BLOCKMAP) else _most_like(side, owners):
                self._sides[file, part].append(side)
        self._models = _telling_depth(
            [sides for (_, part), sides in self._sides.items() if part == SCORES]
        )

    def scores_of(self, file: File) -> dict[File, tuple[str, str]]:
        """Its files of a model's scores, each with their name, and the model's if several are."""
        found = {}
        for side in self._sides.get((file, SCORES), []):
            model = side.path.parent.parts[self._models][:1]
            found[side] = _title(side), "".join(f" ({each})" for each in model)
        return found

    def is_beside_its_blockmap(self, file: File) -> bool:
        own = file.path.with_stem(file.path.stem + _BLOCKMAP)
        return any(side.path == own for side in self._sides.get((file, SCORES), []))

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
    if match := _ENDS_IN_SCORES.fullmatch(stem):
        return match[1], SCORES
    if folder in ("scores", "att") or names_a_model_output(folder):
        return stem, SCORES
    return next(((stem, part) for part, words in PARTS.items() if folder in words), None)


def _title(side: File) -> str:
    match = _ENDS_IN_SCORES.fullmatch(side.path.stem)
    return match[2] or "blockmap" if match else side.path.parent.name


def _telling_depth(of_bags: list[list[File]]) -> slice:
    """From which level the folders of one bag's scores differ, and so name the models."""
    for sides in of_bags:
        if len({side.path.parent for side in sides}) > 1 and _clash(sides):
            shared = os.path.commonpath([side.path.parent for side in sides])
            return slice(len(PurePosixPath(shared).parts), None)
    return slice(0)


def _clash(sides: list[File]) -> bool:
    """Arrays take their file's title, and the others bring their own, which may be alike."""
    titles = [_title(side) if side.suffix == ".npy" else "" for side in sides]
    return len(set(titles)) < len(titles)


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
