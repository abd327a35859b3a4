"""What labels mean: whether they can serve as classes, and which class is the positive one."""

import re
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from milviz.arrays import AnyArray
from milviz.bags import Bags
from milviz.errors import DataError

_NEGATIVE = re.compile(
    r"^(0|-1|other|rest)$|(^|\w ?)-$|^non|\b(no|not|non|neg|negative|false|without|absent|free|"
    r"inactive|normal|healthy|benign|controls?|ctrl|background|wt|wild ?type|un(affected|treated|"
    r"infected|exposed|stimulated|mutated)|vehicle|placebo|sham|mock)\b"
)
_POSITIVE = re.compile(
    r"\+$|\b(yes|pos|positive|true|present|active|affected|abnormal|cases?|diseased?|malignant|"
    r"cancer|tumou?r|\w*(carcin|sarc|melan|lymph|gli|blast)oma|mut|mutant|mutated|infected|"
    r"defect(s|ive)?|fault[sy]?|damaged|broken|anomal(y|ies|ous))\b"
)
_NEGATION = re.compile(r"(non|not|no|un|in|a)[ -]?")


def labelled(bags: Bags, labels: ArrayLike | None = None) -> Bags:
    """The bags with ``labels``, or else their own, checked: one a bag, and not all the same."""
    bags = bags if labels is None else bags.replace(labels=labels)
    if (found := bags.labels) is None:
        raise DataError("These bags have no labels, and this needs at least two classes.")
    if (found == found[0]).all():
        raise DataError(f"All bags are in one class, {found[0]}. This needs at least two classes.")
    return bags


def labels_of(bags: Bags, labels: ArrayLike | None = None) -> AnyArray:
    """The labels of ``labelled``."""
    return np.asarray(labelled(bags, labels).labels)


def is_continuous(bags: Bags) -> bool:
    """Whether the label is a number with fractions. Whole ones can serve as classes, if asked."""
    return bags.label_type == "number" and bool((bags.classes % 1).any())


def classes_of(bags: Bags, labels: ArrayLike | None = None) -> AnyArray:
    """``labels_of``, for work that needs classes and would make one of every measured value."""
    bags = labelled(bags, labels)
    if is_continuous(bags):
        raise DataError(
            f"The labels are continuous, with {len(bags.classes)} different numbers among "
            f"{len(bags)} bags, and this needs classes. Predict them by regression, or cut them "
            "into classes."
        )
    return labels_of(bags)


def positive_class(labels: AnyArray, positive: Any = None) -> Any:
    """The class that ``positive`` names, by value or as text.

    By default, of two classes it is the one whose words say so ("mutant" beside "wild type"), or
    else the last in sorted order. Of more, it is the first that does not read as a control.
    """
    classes = np.unique(labels).tolist()
    if positive is not None:
        for label in classes:
            if label == positive or str(label) == str(positive):
                return label
        listed = ", ".join(map(str, classes[:30]))
        raise DataError(f"No bag has the label {positive}. The classes are: {listed}.")
    if len(classes) == 2:
        return classes[0] if _lead(*classes) > 0 else classes[1]
    controls = [_leaning(label) < 0 and re.search("[a-zA-Z]", label) for label in classes]
    return classes[np.argmin(list(map(bool, controls)))]


def positive_is_arbitrary(labels: AnyArray) -> bool:
    """Whether only the alphabet, or the order of more than two classes, chose the default."""
    classes = np.unique(labels).tolist()
    return len(classes) != 2 or (isinstance(classes[0], str) and not _lead(*classes))


def _lead(first: object, last: object) -> int:
    """Above zero if ``first`` reads as the more positive, and below if ``last`` does."""
    for sign, (one, other) in ((1, (first, last)), (-1, (last, first))):
        start, found, rest = _words(other).rpartition(_words(one) or "\0")
        if found and not rest and _NEGATION.fullmatch(start):
            return sign
    return _leaning(first) - _leaning(last)


def _leaning(label: object) -> int:
    # A negative word counts double, as in "normal tissue next to a tumour".
    return bool(_POSITIVE.search(_words(label))) - 2 * bool(_NEGATIVE.search(_words(label)))


def _words(label: object) -> str:
    text = label if isinstance(label, str) else ""
    return re.sub(r"_|(?<=\w)-(?=\w)|(?<=[a-z])(?=[A-Z][a-z])", " ", text).strip().lower()
