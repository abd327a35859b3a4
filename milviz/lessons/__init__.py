"""Short lessons on both papers. Each is a function from its controls to figures and a conclusion.

from milviz.lessons import lesson
outcome = lesson("outlier").run(distance=8.0)
"""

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
    "prototypes": "Prototypes",
    "leakage": "Testing on what you trained on",
}


def lesson(name: str) -> Lesson:
    """The lesson that ``TITLES`` lists under ``name``."""
    if name not in TITLES:
        raise DataError(f"There is no lesson {name!r}. Choose from {', '.join(TITLES)}.")
    found: Lesson = import_module(f"milviz.lessons.{name}").LESSON
    return found
