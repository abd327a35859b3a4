"""The choice of methods to compare, and of one of them to look into."""

from milviz.classifiers.methods import METHODS, ON_DISSIMILARITIES, find_method
from milviz.ui import controls

# The paper's two ways to use a measure, and a strong method of each family.
DEFAULT_METHODS = ("knnd", "knn", "kernel_svm", "miles")
BASELINES = tuple(name for name, method in METHODS.items() if method.family == "baseline")


def on_measure(choice: str, measure: str) -> str:
    """A bare classifier, such as "knn", works on the sidebar's measure."""
    return f"{measure}+{choice}" if choice in ON_DISSIMILARITIES else choice


def choose_methods(measure: str) -> list[str]:
    """The chosen methods' full names."""
    listed = sorted((name for name in METHODS if name not in BASELINES), key=lambda n: "+" in n)
    titles = {
        **{name: method.title for name, method in ON_DISSIMILARITIES.items()},
        **{name: METHODS[name].title for name in listed},
    }
    chosen = controls.choices(
        "Methods",
        "methods",
        titles,
        DEFAULT_METHODS,
        label_visibility="collapsed",
        placeholder="Choose methods to compare. The first five use the sidebar's measure.",
    )
    return list(dict.fromkeys(on_measure(choice, measure) for choice in chosen))


def choose_one(methods: list[str], default: str) -> str:
    titles = {name: find_method(name).title for name in methods}
    return controls.choice("Look into", "method", titles, default)
