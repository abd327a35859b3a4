"""The type of a column that nobody has declared, from its name and its values."""

import re
from collections.abc import Sequence

import numpy as np

from milviz.arrays import AnyArray, Ints
from milviz.bags.checks import is_text
from milviz.bags.dates import iso_dates
from milviz.bags.scales import scale_order
from milviz.bags.types import ColumnType, known, level_text
from milviz.errors import DataError

_FEW, _MOST_STEPS = 10, 30
_SENTENCE_WORDS = 5
_WORDS = {
    "category": "id code mrn site hospital hosp clinic centre center institution lab ward cohort "
    "batch plate well run lane scanner machine device operator reader patient subject donor animal "
    "mouse slide sample group class cluster leiden louvain type subtype category fold split "
    "band bin region country zip zipcode postcode",
    "ordered": "stage grade",
    "number": "age year years month months weeks days hours minutes seconds time duration count "
    "counts total size area length width height depth volume weight mass bmi dose score "
    "percent pct pressure rate temperature price cost cells",
    "date": "date dob",
    "text": "note notes comment comments remark remarks description",
}
_MEANING = {word: meaning for meaning, words in _WORDS.items() for word in words.split()}


def guessed_type(name: str, values: AnyArray, is_label: bool = False) -> ColumnType:
    """Call it on a whole column, once: a few of its values may well look like something else."""
    if values.dtype.kind not in "iufUO":
        return ColumnType("category")
    levels, counts = np.unique(values[known(values)], return_counts=True)
    meaning = _meaning(name)
    if not len(levels):
        return ColumnType("category")
    if is_text(values):
        found = _type_of_words(levels.tolist(), counts, meaning)
        return ColumnType("category") if is_label and found == "text" else found
    if (levels % 1).any():
        is_measured = meaning == "number" or len(levels) > min(_FEW, max(2, counts.sum() / 2))
        return ColumnType("number" if is_measured else "category")
    if meaning == "date" and levels[0] > 10**7 and _are_dates(levels.tolist()):
        return ColumnType("date")
    if meaning == "ordered" and len(levels) <= _MOST_STEPS:
        return ColumnType("ordered", levels.tolist())
    if meaning == "category" or levels.tolist() in ([0, 1], [-1, 1]):
        return ColumnType("category")
    if is_label and meaning == "number" and len(levels) <= _FEW and np.median(counts) > 2:
        # Such as a Gleason score, whose few steps are predicted as classes.
        return ColumnType("ordered", levels.tolist())
    is_number = meaning == "number" or not _are_codes(levels.astype(np.float64), counts)
    return ColumnType("number" if is_number else "category")


def _meaning(name: str) -> str | None:
    """What a name says. Its last telling word counts, as in "patient age" and "age group"."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W\d_]+", " ", name).lower().strip()
    if re.match(r"(n|num|number of|no of) (?!stage)", words):
        return "number"
    subject = re.split(r" (?:at|to|in|of|on|per|since|from) ", words)[0]
    *others, last = re.sub(r" (number|num|no|nr|name|index)$", "", subject).split() or [""]
    # A "hospital stay" is no hospital, but a "weight kg" is a weight.
    telling = [*(word for word in others if _MEANING.get(word) != "category"), last]
    return next((_MEANING[word] for word in reversed(telling) if word in _MEANING), None)


def _are_codes(levels: AnyArray, counts: Ints) -> bool:
    """Whether whole numbers name things. In a large cohort every age repeats, as codes do."""
    lowest, span = levels[0], levels[-1] - levels[0] + 1
    if len(levels) <= _FEW or levels[-1] >= 2**53:
        return True
    if np.median(counts) == 1:
        return False
    if lowest in (0, 1):
        return bool(span == len(levels))
    # Such as 101 to 112; or postcodes, which unlike prices and doses are not round.
    is_a_run = lowest % 100 in (0, 1) and span <= 1.5 * len(levels) and len(levels) <= 50
    return bool(is_a_run or (lowest > 1000 and np.median(counts) > 2 and (levels % 5).any()))


def _type_of_words(levels: list[str], counts: Ints, meaning: str | None) -> ColumnType:
    # Without a day in it, "2001" or "2001-03" may as well be a code.
    if (meaning == "date" or len(re.findall(r"[^\W_]+", levels[0])) > 2) and _are_dates(levels):
        return ColumnType("date")
    # Sites and types are numbered I, II and III too.
    is_a_name = meaning == "category" and {"I", "T1", "G1"} & set(levels)
    if not is_a_name and len(levels) <= _MOST_STEPS and (order := scale_order(levels)):
        return ColumnType("ordered", order)
    is_prose = np.median([len(level.split()) for level in levels]) >= _SENTENCE_WORDS
    is_own = len(levels) > _FEW and len(levels) > 0.9 * counts.sum()
    is_free = meaning == "text" or is_own or (is_prose and len(levels) > counts.sum() / 2)
    return ColumnType("text" if is_free else "category")


def _are_dates(levels: Sequence[object]) -> bool:
    try:
        iso_dates("", list(map(level_text, levels)))
    except DataError:
        return False
    return True
