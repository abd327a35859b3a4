"""What a bag's path says of it: its class, its patient and its split."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from milviz.io.files import File
from milviz.io.options import Options, ask
from milviz.io.tables import patterns
from milviz.io.tables.column import Column, tidy
from milviz.runtime.wording import listed, words_of

SPLITS = frozenset({"train", "training", "val", "valid", "validation", "test", "testing"})
_PATIENT = re.compile(
    r"TCGA-\w\w-\w{4}|(patient|case|subject|sub|donor|person|participant|pat|pt|p)[-_ ]?[0-9]+",
    re.IGNORECASE,
)
# Fewer numbered folders may be years or magnifications.
_SURELY_PATIENTS = 10


def split_in(text: str) -> str:
    """The one split that is among the words of a name or a path, or else ""."""
    found = SPLITS.intersection(words_of(text))
    return next(iter(found)) if len(found) == 1 else ""


def split_of(file: File) -> str:
    """The split that one of its folders is called, or else ""."""
    return next((part.lower() for part in file.path.parts[-2::-1] if part.lower() in SPLITS), "")


class PathColumns:
    """Each level of folders as a column with a row for each file: "folder 1", "folder 2" and so on.

    A role that the user has given is not looked for.
    """

    def __init__(self, files: Sequence[File], options: Options) -> None:
        self.files, self.options = files, options
        self.levels = _levels(files)
        self.roles: dict[str, Column] = {}
        self.notes: list[str] = []
        # Below the classes, a few files in a subfolder are no level.
        full = [each for each in self.levels[1:] if 2 * (each.codes >= 0).sum() > len(each)]
        self._shared = list(filter(patterns.repeats, [*self.levels[:1], *full]))
        self._people = [c for c in self._shared if all(map(_PATIENT.fullmatch, c.distinct))]
        self._classes = [
            each for each in self._shared if each not in self._people and each.name != options.group
        ]
        self._offered: list[Column] = []

    def find_label(self, name: str) -> None:
        likely = self._likely_labels() if self.options.label is None else []
        if len(likely) > 1:
            question = f"Which folders name the classes? Candidates: {listed(map(_shown, likely))}."
            error = ask(name, "label", question, [c.name for c in likely], ', or "" if none do')
            error.answers = {_shown(each): {"label": each.name} for each in likely}
            raise error
        for level in likely:
            self.roles["label"] = level
            self.notes.append(f"No table gives labels, so {_shown(level)} names the classes.")

    def offer_labels(self) -> None:
        self._offered = self._likely_labels()

    def find_group(self) -> None:
        named = (each for each in self.levels if each.name == self.options.label)
        label = self.roles.get("label") or next(named, None)
        inner = [each for each in self._classes if label and _may_be_patients(each, label)]
        likely = [*self._people, *_patients_in_names(self.files), *inner[::-1]]
        if self.options.group is None and (likely := [c for c in likely if c is not label]):
            self.roles["group"] = likely[0]
            self.notes.append(f"Took {_shown(likely[0])} for the patient, who is the group.")

    @property
    def others(self) -> list[Column]:
        """The columns that have no role. A level that few files share is there only if chosen."""
        splits = Column.of("split", list(map(split_of, self.files)), use="metadata")
        levels = [
            each
            if each in self._offered
            else replace(each, use="metadata" if each in self._shared else "spare")
            for each in self.levels
            if each not in self.roles.values()
        ]
        return [*levels, splits] if len(splits.distinct) > 1 else levels

    def _likely_labels(self) -> list[Column]:
        """The outermost of levels that lie within each other. Numbers under words are no rival."""
        outer = [
            each
            for at, each in enumerate(self._classes)
            if not any(patterns.determines(each, other) for other in self._classes[:at])
        ]
        has_words = outer and not _is_numbered(outer[0])
        return [each for each in outer if not (has_words and _is_numbered(each))]


def _levels(files: Sequence[File]) -> list[Column]:
    """The levels that differ between files, from the outermost. A split is none of them."""
    paths = [
        [part for part in file.path.parts[:-1] if part.lower() not in SPLITS] for file in files
    ]
    depths = range(max(map(len, paths)))
    levels = [[tidy(path[at]) if at < len(path) else "" for path in paths] for at in depths]
    differing = (cells for cells in levels if len(set(cells) - {""}) > 1)
    return [
        Column.of(f"folder {at}", cells, declared="category")
        for at, cells in enumerate(differing, 1)
    ]


def _may_be_patients(level: Column, label: Column) -> bool:
    """Whether each class has several of its own, or they are too many numbers to be much else."""
    if patterns.determines(level, label):
        pairs = set(zip(label.codes.tolist(), level.codes.tolist(), strict=True))
        return min(Counter(owner for owner, _ in pairs).values()) > 1
    return _is_numbered(level) and len(level.distinct) >= _SURELY_PATIENTS


def _patients_in_names(files: Sequence[File]) -> list[Column]:
    """A column, if each name starts with a patient and some patients have several files."""
    starts = [match[0] for file in files if (match := _PATIENT.match(file.path.stem))]
    column = Column.of("start of the name", starts)
    return [column] if len(starts) == len(files) and patterns.repeats(column) else []


def _is_numbered(level: Column) -> bool:
    return len({re.sub("[0-9]+", "0", each) for each in level.distinct}) == 1


def _shown(level: Column) -> str:
    return f"{level.name} ({listed(level.distinct, 3)})"
