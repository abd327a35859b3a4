"""The reference's pages: every public name's docstring, and every command's help."""

import inspect
import io
import pkgutil
from collections.abc import Mapping
from contextlib import redirect_stdout, suppress
from functools import cache
from pathlib import Path
from textwrap import indent

from milviz import cli
from milviz.runtime.tabular import Tabular

# Page → title, and the modules whose ``__all__`` it shows.
MODULES = {
    "library": ("Bags, scores and predictions", ["milviz"]),
    "datasets": ("Data sets", ["milviz.datasets"]),
    "measures": ("Measures", ["milviz.dissimilarity"]),
    "estimators": ("Estimators", ["milviz.classifiers"]),
    "searches": ("Searches", ["milviz.retrieval", "milviz.evaluation.prototypes"]),
    "figures": ("Figures and lessons", ["milviz.plots", "milviz.report", "milviz.lessons"]),
    "tables": ("The papers' tables", ["milviz.papers.tax2011", "milviz.papers.fu2015"]),
}
# Public names that are in no ``__all__``.
DEEP = [
    "milviz.inspection.confounding.confounders",
    "milviz.evaluation.classification.evaluate_each",
    "milviz.evaluation.verdict.concept_or_distribution",
    "milviz.evaluation.few_bags.wrong_when_left_out",
    "milviz.datasets.drawn.from_drawing",
    "milviz.bags.targets.Target",
    "milviz.dissimilarity.geometry.classical_mds",
    "milviz.dissimilarity.geometry.geometry",
    "milviz.dissimilarity.geometry.class_separation",
    "milviz.dissimilarity.geometry.is_squared",
]
# Parts that programs should not import, but whose docstrings state a method.
METHODS = {
    "Finding patients": ["bags.grouping.grouping", "bags.grouping.names_patients"],
    "A kernel's width": ["classifiers.concept.widths.choose_sigma"],
    "Columns' shares": ["inspection.permanova"],
    "Kinds and features that differ": ["inspection.standard_scores", "inspection.effects"],
    "Approximate matrices": [
        "dissimilarity.approximation",
        "dissimilarity.approximation.ApproximateMeanMin",
        "dissimilarity.approximation.ApproximateEarthMovers",
        "dissimilarity.approximation.ApproximateMMD",
    ],
    "The attention network": ["classifiers.solvers.network"],
    "Optimising prototypes": [
        "retrieval.objective.Objective",
        "retrieval.tuning.tune",
        "retrieval.optimizer.search_steps",
    ],
    "Links and marks": ["retrieval.links.linked_distances", "retrieval.marks.marked_order"],
}
PAGES = [*MODULES, "deeper", "returned", "commands", "workings"]
# Results that are reached through another, or that are no tables.
_OTHER_RESULTS = [
    "milviz.inspection.permanova.Association",
    "milviz.inspection.health.Finding",
    "milviz.classifiers.model.BagModel",
]


@cache
def names_by_page() -> dict[str, list[str]]:
    """Each public function, class and table of names, under the first name that leads to it."""
    listed = {
        page: [f"{module}.{name}" for module in modules for name in sorted(_exports(module))]
        for page, (_, modules) in MODULES.items()
    }
    listed["deeper"] = DEEP
    for names in listed.values():
        for name in names:
            pkgutil.resolve_name(name)  # A result's class is known only once it is imported.
    results = [f"{each.__module__}.{each.__name__}" for each in _subclasses(Tabular)]
    listed["returned"] = sorted([*results, *_OTHER_RESULTS], key=lambda name: name.split(".")[-1])
    first: dict[int, str] = {}
    return {
        page: [
            name
            for name in names
            if _has_entry(found := pkgutil.resolve_name(name))
            and first.setdefault(id(found), name) == name
        ]
        for page, names in listed.items()
    }


def linked(code: str) -> str:
    """Markdown for inline code, as a link if it is a public name in full or a public class."""
    for names in names_by_page().values():
        for name in names:
            if code == name or (code[0].isupper() and name.endswith(f".{code}")):
                return f"{{py:obj}}`{code} <{name}>`"
    return f"`{code}`"


def write(folder: Path) -> None:
    titles = {page: title for page, (title, _) in MODULES.items()}
    titles |= {"deeper": "Further functions", "returned": "Result objects"}
    pages = {
        page: [_heading(titles[page], "="), *map(_entry, names)]
        for page, names in names_by_page().items()
    }
    pages["commands"] = [_heading("Commands", "="), *map(_help, ["", *cli.COMMANDS])]
    pages["workings"] = [_heading("Inner workings", "="), "These parts are not for import."]
    for title, names in METHODS.items():
        entries = [_entry(f"milviz.{name}", members=False) for name in names]
        pages["workings"] += [_heading(title, "-"), *entries]
    folder.mkdir(parents=True, exist_ok=True)
    for page, parts in pages.items():
        (folder / f"{page}.rst").write_text("\n\n".join(parts) + "\n", encoding="utf-8")


def _exports(module: str) -> list[str]:
    return list(pkgutil.resolve_name(module).__all__)


def _subclasses(base: type) -> set[type]:
    children: list[type] = base.__subclasses__()
    return {each for child in children for each in (child, *_subclasses(child))}


def _has_entry(found: object) -> bool:
    return inspect.isclass(found) or inspect.isroutine(found) or _lists_names(found)


def _lists_names(found: object) -> bool:
    return isinstance(found, Mapping | tuple) and all(isinstance(each, str) for each in found)


def _heading(title: str, rule: str) -> str:
    return f"{title}\n{rule * len(title)}"


def _entry(name: str, members: bool = True) -> str:
    found = pkgutil.resolve_name(name)
    if inspect.ismodule(found):
        return f".. automodule:: {name}"
    if _lists_names(found):
        return f".. py:data:: {name}\n\n   " + ", ".join(f"``{each}``" for each in found)
    if not inspect.isclass(found):
        return f".. autofunction:: {name}"
    return f".. autoclass:: {name}" + ("\n   :members:" if members else "")


def _help(command: str) -> str:
    with redirect_stdout(io.StringIO()) as text, suppress(SystemExit):
        cli.main([*command.split(), "--help"])
    block = indent(text.getvalue(), "   ")
    return f"{_heading(f'milviz {command}'.strip(), '-')}\n\n.. code-block:: text\n\n{block}"
