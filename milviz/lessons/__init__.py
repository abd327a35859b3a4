"""Short lessons. Each asks a question, and turns its controls into figures and a conclusion."""

from importlib import import_module

from milviz.errors import DataError
from milviz.lessons.parts import Lesson

__all__ = ["TITLES", "lesson"]

# Module and address → title, in teaching order.
TITLES = {
    "bags": "Bags and instances",
    "operators": "From a matrix to a number",
    "outlier": "One outlier",
    "concept": "Concept or distribution",
    "earth": "Moving earth",
    "space": "Dissimilarities as features",
    "attention": "Attention",
    "prototypes": "Prototypes",
    "leakage": "Testing on what you trained on",
    "site": "The site, not the disease",
    "diagnosis": "A site that passes for a diagnosis",
    "censoring": "A censored time is not a time",
}


def lesson(name: str) -> Lesson:
    """One of the app's lessons.

    Parameters
    ----------
    name : str
        A key of ``TITLES``.

    Returns
    -------
    Lesson
        Its ``run`` takes the page's controls by name, and returns figures and a conclusion.

    Examples
    --------
    >>> lesson("bags").run(labels="revealed").facts
    {'wrong_if_copied': 0.875}
    """
    if name not in TITLES:
        raise DataError(f"There is no lesson {name!r}. Choose from {', '.join(TITLES)}.")
    found: Lesson = import_module(f"milviz.lessons.{name}").LESSON
    return found
