"""What figures of a classification share: which class is positive, and cells with numbers."""

from itertools import cycle
from typing import Any

import numpy as np

from milviz.evaluation.result import Evaluation
from milviz.plots.theme import GREY, PALETTE, class_name, literal, short_name, short_names

CELL_FONT = {"size": 16, "color": "#111111"}
LABELLED_CELLS: dict[str, Any] = {
    "colorscale": ["#F1F5F9", "#2F9BDB"],
    "texttemplate": "%{text}",
    "textfont": CELL_FONT,
    "xgap": 3,
    "ygap": 3,
}
"""Heatmap options under which a number stays readable in any cell, on light and dark pages."""


def heading(result: Evaluation, *, of_method: bool = False) -> dict[str, object]:
    """A title on the figure itself, so that it travels with a download."""
    is_named = of_method and result.positive is None
    parts = [short_name(result.title, 44) if is_named else literal(result.target.caption)]
    if result.hold_out is not None and not result.is_given:
        parts.append(f"{short_name(result.hold_out)} held out")
    if result.within is not None:
        parts.append(f"within {short_name(result.within)}")
    if result.standardize == "once":
        parts.append("scaled once on all bags")
    return {"text": " · ".join(parts), "x": 0, "xref": "paper", "font": {"size": 14}}


def class_looks(result: Evaluation, longest: int = 24) -> list[tuple[str, str]]:
    """Each label's short, escaped name and its colour, in sorted order."""
    classes = np.unique(result.labels)
    is_text = classes.dtype.kind == "U"
    names = short_names(classes, longest) if is_text else map(class_name, classes.tolist())
    return list(zip(names, cycle(PALETTE)))


def side_styles(result: Evaluation, longest: int = 24) -> list[tuple[str, str]]:
    """The escaped name and the colour of each of the target's ``sides``."""
    looks = class_looks(result, longest)
    if result.positive is None:
        return looks
    positive = looks.pop(np.unique(result.labels).tolist().index(result.positive))
    return [positive, looks[0] if len(looks) == 1 else ("The rest", GREY)]
