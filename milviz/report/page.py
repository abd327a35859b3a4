"""The report as one HTML file, with Plotly's script inside it."""

from __future__ import annotations

from html import escape
from pathlib import Path
from string import Template
from typing import TYPE_CHECKING, Any

import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from milviz.analysis.value import Analysis
from milviz.bags import BagsLike, as_bags
from milviz.bags.labels import positive_class
from milviz.dissimilarity import resolve_measure
from milviz.errors import DataError
from milviz.plots.theme import TOOLBAR_SCRIPT, with_caveat
from milviz.report.cost import section_costs
from milviz.report.sections import SECTIONS, SECTIONS_OF_AN_ANALYSIS, Part, Request, paragraph
from milviz.runtime.parallel import Progress, part_of
from milviz.version import __version__

if TYPE_CHECKING:
    from distributed import Client


def report_html(
    bags: BagsLike | Analysis,
    measure: str = "mean_min",
    positive: Any = None,
    repeats: int = 5,
    random_state: int = 0,
    *,
    within: str | None = None,
    caveat: str = "",
    n_jobs: int | None = None,
    client: Client | None = None,
    progress: Progress | None = None,
) -> str:
    """One page with the data's health, dissimilarities, types, classifiers and prototypes.

    A section that the data does not allow, such as ROC curves without labels, says why instead.

    Parameters
    ----------
    bags : Bags, list of 2-D arrays or Analysis
        The report of an analysis opens on its own result, gain and methods paragraph, and has no
        prototypes. Its settings take the place of ``positive`` to ``within``.
    measure : str
        The measure of the heatmap, the map and the classifiers. For large bags, name an
        approximation, such as "approximate_mean_min".
    positive : optional
        A class to set against the rest. By default all classes are told apart.
    repeats : int
        Of the cross-validation.
    random_state : int
        The seed of the folds, shuffles and prototypes.
    within : str, optional
        A column to take out of the classifiers, and of the tests of types and measurements. By
        default the worst confounder, and "" for none.
    caveat : str
        Words that stand in the heading and on every figure.
    n_jobs, client, progress : optional
        As for ``milviz.pairwise``.

    Returns
    -------
    str
        HTML that needs no other file and no network.

    Examples
    --------
    >>> "<h2>Health</h2>" in report_html([[[0.0], [1.0]], [[2.0], [4.0]]])
    True
    """
    analysis = None
    if isinstance(bags, Analysis):
        analysis, bags = bags, bags.bags
        positive, repeats, random_state = analysis.positive, analysis.repeats, analysis.random_state
    bags = as_bags(bags)
    resolve_measure(measure)
    if bags.labels is not None and positive is not None:
        positive = positive_class(bags.labels, positive)
    request = Request(
        bags, measure, positive, repeats, random_state, n_jobs, client, within, analysis
    )
    sections = SECTIONS if analysis is None else SECTIONS_OF_AN_ANALYSIS
    body, done = [], 0.0
    costs = section_costs(request)
    total = sum(costs[title].seconds for title in sections)
    for title, section in sections.items():
        start, done = done, done + costs[title].seconds / total
        if share := part_of(progress, start, min(done, 1)):
            share(0)
        try:
            parts = section(request, share)
        except DataError as error:
            parts = [paragraph(f"Left out. {error}")]
        body += [f"<h2>{title}</h2>", *(_html(part, title, caveat) for part in parts)]
    made = f"milviz {__version__}, seed {random_state}, data fingerprint {bags.fingerprint[:12]}."
    template = Template(Path(__file__).with_name("page.html").read_text(encoding="utf-8"))
    return template.substitute(
        title=escape(bags.name or "Bags"),
        made=escape(f"{made} {caveat}"),
        body="\n".join(body),
        plotly=get_plotlyjs(),
        toolbar=TOOLBAR_SCRIPT.read_text(encoding="utf-8"),
    )


def _html(part: Part, section: str, caveat: str) -> str:
    if isinstance(part, str):
        return part
    charts = (_chart(with_caveat(figure, caveat), section.lower()) for figure in part)
    return f'<div class="figures">{"".join(charts)}</div>'


def _chart(figure: go.Figure, name: str) -> str:
    # Plotly's JSON escapes every "<", so no text in it can end the script element.
    contents = f'<script type="application/json">{figure.to_json()}</script>'
    return f'<div class="chart" data-name="{name}">{contents}</div>'
