"""The choice of methods to compare, and of one of them to look into."""

from milviz.bags.outputs import score_choices
from milviz.classifiers.methods import METHODS, ON_DISSIMILARITIES, SCORES, find_method, split_name
from milviz.evaluation.plan import given_methods, on_measure
from milviz.ui import address, controls
from milviz.ui.classify.setup import Setup
from milviz.ui.settings import Classify


def choose_methods(setup: Setup, *, to_train: bool) -> list[str]:
    """The chosen methods' full names. Given scores cannot be among those ``to_train``."""
    listed = sorted(METHODS, key=lambda name: "+" in name)
    rows = {**ON_DISSIMILARITIES, **{name: METHODS[name] for name in listed}}
    given = [SCORES + name for name in score_choices(setup.bags, setup.target) if ";" not in name]
    titles = {name: find_method(name).title for name in given} | {
        name: row.title
        for name, row in rows.items()
        if row.family != "baseline" and row.serves(setup.task)
    }
    chosen = controls.choices(
        "Methods",
        "methods",
        titles,
        [*filter(given.count, given_methods(setup.bags, setup.target)), *setup.plan.methods],
        label_visibility="collapsed",
        placeholder="Choose methods to compare. The first few use the sidebar's measure.",
    )
    chosen = [name for name in chosen if not (to_train and name in given)]
    return list(dict.fromkeys(on_measure(choice, setup.measure) for choice in chosen))


def choose_one(
    methods: list[str], default: str, label: str = "Look into", *, stays: bool = True
) -> str:
    """One of ``methods``. It stays the same on another measure, and in the next view."""
    chosen = address.recall(Classify)
    head = split_name(chosen.method or "")[1]
    alike = [name for name in methods if split_name(name)[1] == head]
    if alike and chosen.method not in alike:
        address.request_now(method=alike[0])
    elif chosen.method is None and stays:
        # A link's threshold is this method's.
        address.request_now(threshold=None)
        address.request_now(method=default, threshold=chosen.threshold)
    titles = {name: find_method(name).title for name in methods}
    return controls.choice(label, "method", titles, default)


def first_telling(methods: list[str]) -> str:
    """Another model's scores, or else the first method that scores instances, if any does."""
    telling = (name for name in methods if hasattr(find_method(name).build(), "instance_scores"))
    return next((name for name in methods if name.startswith(SCORES)), next(telling, methods[0]))
