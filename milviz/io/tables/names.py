"""What a column's name says about its role."""

import re

from milviz.runtime.wording import words_of


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_ID_WORDS = _set("id ids idx index name names no nr num number key uid uuid code identifier")
_PEOPLE = _set("patient case subject donor participant person speaker author user")

# For each role, the names that suggest it, from the surest to the least sure. A name is compared
# without its letter case, accents, separators and any last word such as "id".
_NAMES = {
    "bag": (
        _set("bag bags milbag"),
        _set("molecule mol compound slide wsi image img photo picture document doc recording")
        | _set("video scan study specimen sample file filename protein scene train set"),
        _PEOPLE | _set("group id"),
    ),
    "label": (
        _set("baglabel baglabels bagclass bagclasslabel labelbag slidelabel bagtarget"),
        _set("label labels class classes classlabel target"),
        _set("category diagnosis outcome active activity response groundtruth truth lbl")
        | _set("klasse classe clase etiqueta etiquette result resultat ergebnis"),
    ),
    "group": (_set("group groups"), _PEOPLE),
    "instance_name": (
        _set("instance instances inst conformation conformer conf patch tile region segment"),
    ),
    "instance_label": (
        _set("instancelabel instancelabels instlabel instanceclass instanceclasslabel instclass")
        | _set("patchlabel tilelabel labelinstance"),
    ),
}
_RANKS = {
    role: {
        name + ending: rank
        for rank, names in reversed(list(enumerate(ranked)))
        for name in names
        for ending in ("", *_ID_WORDS)
    }
    for role, ranked in _NAMES.items()
}
_CREATURES = _PEOPLE | _set("animal mouse rat individual volunteer mrn")
_POSITIONS = _set("coord coords coordinate tile patch position pos centroid center centre location")
_POSITIONS |= _set("spatial px box bbox")
_AXES_OF_PICTURES = {"0": "y", "row": "y", "1": "x", "col": "x", "column": "x"}
_CLOCKS = _set("time timestamp clock t seconds ms frame zeit temps tiempo")
_COVARIATES = _set("sex gender age race ethnicity scaffold site centre center hospital batch plate")
_COVARIATES |= _set("smoker smoking country cohort scanner lab institution source operator date")
_COVARIATES |= _set("male female")
_OUTCOMES = _set("is has status stage grade subtype disease condition diagnosis outcome response")
_OUTCOMES |= _set("category genre species sentiment verdict")
_TELLING = frozenset().union(*_RANKS.values())
_TELLING_WORDS = _set("label labels class target metadata fold kfold split")
# Joined tables that disagree on a column keep it under names such as "label (second.csv)".
_SOURCE = re.compile(r" \(.*\.(csv|tsv|txt|xlsx|parquet)(\.\w+)?\)$")
_ROW_NUMBER = re.compile(r"(unnamed\d*|level\d|indexlevel\d|row|rows|rowid|rownum|rownames|line)?")
_FEATURE = re.compile(
    r"(f|x|y|z|v|d|c|pc|dim|feat|feature|att|attr|attribute|var|value|emb)\d*|a\d*|b"
)


def rank_as(role: str, name: str) -> int | None:
    """How well ``name`` fits ``role``: 0 is the best, and None is not at all."""
    if role in ("x", "y"):
        return int("box" in name.lower()) if axis_of(name) == role else None
    return _RANKS[role].get("".join(words_of(_SOURCE.sub("", name))))


def axis_of(name: str) -> str | None:
    """The axis of a position, such as "Centroid X µm", "Location_Center_Y" or "coordx"."""
    words = words_of(name)
    if len(words) == 1:
        word = words[0]
        words = (word[1:], word[:1]) if word[1:] in _POSITIONS else (word[:-1], word[-1:])
    if len(words) == 2 and "centroid" in words:
        words = tuple(_AXES_OF_PICTURES.get(word, word) for word in words)
    axes = [word for word in words if word in ("x", "y", "z")]
    return axes[0] if len(axes) == 1 and not _POSITIONS.isdisjoint(words) else None


def names_a_position(name: str) -> bool:
    """Also one whose axis is a number, as in scikit-image's "bbox-3"."""
    return bool(axis_of(name) or re.fullmatch("(bbox|centroid)[-_][0-5]", name))


def names_people(name: str) -> bool:
    """Whether it names patients or the like, as "mouse_id" does and "patient_age" does not."""
    words = words_of(name)
    is_id = len(words) < 2 or words[0] == "id" or words[-1] in {*_ID_WORDS, "barcode", "mrn"}
    return rank_as("group", name) == 1 or (is_id and not _CREATURES.isdisjoint(words))


def names_a_clock(name: str) -> bool:
    return not _CLOCKS.isdisjoint(words_of(name))


def names_a_covariate(name: str) -> bool:
    """Whether it is something that a study adjusts for, and seldom predicts."""
    return not _COVARIATES.isdisjoint(words_of(name))


def names_an_outcome(name: str) -> bool:
    """Whether it is something that studies often predict, as "ER_status" and "is_toxic" are."""
    return names_a_label(name) or not _OUTCOMES.isdisjoint(words_of(name))


def names_a_phenotype(name: str) -> bool:
    return re.search("pheno|cell|type|cluster|lineage|population", name.lower()) is not None


def names_a_role(name: str) -> bool:
    return names_a_thing(name) or rank_as("label", name) is not None


def names_row_numbers(name: str) -> bool:
    return _ROW_NUMBER.fullmatch("".join(words_of(name))) is not None


def names_metadata(name: str) -> bool:
    """Whether it says so itself, as CellProfiler's Metadata_Well and Image_Metadata_Plate do."""
    return "metadata" in words_of(name)[:2]


def names_an_id(name: str) -> bool:
    words = words_of(name)
    if names_row_numbers(name) or "".join(words) in _ID_WORDS:
        return True
    # "refractive index" and "atomic number" are measurements, so those endings need a known stem.
    known = words[0] in ("row", "line", "record", "object") and words[-1] in _ID_WORDS
    known |= "objectnumber" in "".join(words)
    known |= words[0] == "parent" and words[-1] in ("nuclei", "cells", "cytoplasm")
    return known or words[-1] in ("id", "ids", "idx", "uid", "uuid") or words[0] == "id"


def names_a_thing(name: str) -> bool:
    """Whether it is a word such as "image" or "patient", whose whole numbers are ids."""
    return any(rank_as(role, name) is not None for role in ("bag", "instance_name"))


def names_a_label(name: str) -> bool:
    return bool({"label", "labels", "class", "target"} & set(words_of(name)))


def says_something(name: str) -> bool:
    """Whether it may be anything but a feature's name."""
    words = words_of(name)
    is_telling = not words or "".join(words) in _TELLING or names_an_id(name)
    return is_telling or axis_of(name) is not None or not _TELLING_WORDS.isdisjoint(words)


def names_a_split(name: str) -> bool:
    return words_of(name) in (("fold",), ("split",), ("cv", "fold"), ("kfold",))


def is_only_numbered(name: str) -> bool:
    """Whether it says no more than a position, as "3" and "column 4" do."""
    return re.fullmatch("(column )?[0-9]+", name) is not None


def is_numbered(name: str) -> bool:
    return names_a_feature(name) or is_only_numbered(name)


def names_a_feature(name: str) -> bool:
    return _FEATURE.fullmatch("".join(words_of(name))) is not None
