"""What the report says. Each section is a function from the bags to text and figures."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np
import plotly.graph_objects as go

from milviz import plots
from milviz.analysis.value import Analysis
from milviz.bags import Bags
from milviz.bags.grouping import grouping
from milviz.bags.metadata import LABEL
from milviz.bags.outputs import instance_score_columns
from milviz.bags.scaling import standardize
from milviz.bags.targets import Survival, Target, target_of
from milviz.decomposition.projection import MOST_BAGS
from milviz.dissimilarity import Distance, pairwise
from milviz.dissimilarity.geometry import BagMap, classical_mds
from milviz.dissimilarity.ordering import order_bags
from milviz.errors import DataError
from milviz.evaluation.classification import compare
from milviz.evaluation.mistakes import worst_first
from milviz.evaluation.plan import baselines, given_methods, on_measure, quick_plan, testable_target
from milviz.evaluation.prototypes import study_prototypes, trace_study
from milviz.evaluation.prototypes.study import usual_prototype_count
from milviz.evaluation.result import Evaluation
from milviz.evaluation.risk_groups import risk_groups
from milviz.evaluation.verdict import concept_or_distribution
from milviz.inspection.associations import association_sentence, associations, untested_sentence
from milviz.inspection.confounding import Influence, caution, influences, usual_within
from milviz.inspection.health import check_health
from milviz.inspection.overview import overview
from milviz.inspection.permanova import Association
from milviz.inspection.survey import Survey
from milviz.plots.classification.views import VIEWS
from milviz.plots.data.pictures import bag_title
from milviz.plots.theme import with_caveat
from milviz.plots.thumbnails import are_pictures
from milviz.report import ranking
from milviz.report.differences import Exhibit, exhibits
from milviz.retrieval import PrototypeEncoder
from milviz.runtime.limits import TooLarge
from milviz.runtime.parallel import Progress, part_of
from milviz.runtime.tabular import cell_text
from milviz.runtime.wording import counted, listed

if TYPE_CHECKING:
    from distributed import Client

Part = str | tuple[go.Figure, ...]
"""HTML that is already escaped, or a row of figures."""

_FOLDS = 10
_MOST_PROTOTYPES = 32
_MOST_CONFOUNDERS = 3
_WORST_BAGS = 2
_MOST_ROWS = 20


@dataclass(frozen=True)
class Request:
    bags: Bags
    measure: str
    positive: Any
    repeats: int
    seed: int
    n_jobs: int | None
    client: Client | None
    within: str | None = None
    analysis: Analysis | None = None

    @cached_property
    def target(self) -> Target:
        return testable_target(self.bags, self.positive)

    @cached_property
    def influences(self) -> list[Influence]:
        return influences(Survey(self.bags))

    @cached_property
    def site(self) -> str | None:
        """The column to work within."""
        if self.analysis is not None:
            return self.analysis.within
        within = usual_within(self.bags, self.influences) if self.within is None else self.within
        return within or None

    @cached_property
    def options(self) -> dict[str, Any]:
        """The keywords of ``compare``."""
        if self.analysis is not None:
            return self.analysis.options
        return {
            "positive": self.positive,
            "repeats": self.repeats,
            "folds": report_folds(self),
            "random_state": self.seed,
            "task": self.target.task,
            "within": self.site,
        }


def report_methods(request: Request) -> list[str]:
    """Those that the Classify page opens with, and their baselines."""
    task = request.target.task
    chosen = [on_measure(each, request.measure) for each in quick_plan(request.bags, task).methods]
    return [*chosen, *baselines(task)]


def report_folds(request: Request) -> int:
    """The paper's ten, or as many as the smallest class allows."""
    return max(2, min(_FOLDS, request.target.most_folds(grouping(request.bags).groups)))


def prototype_count(request: Request) -> int:
    return min(usual_prototype_count(request.bags, request.seed), _MOST_PROTOTYPES)


def paragraph(text: object) -> str:
    return f"<p>{escape(str(text))}</p>"


def _warning(found: list[Influence], what: str, more: str = "") -> list[Part]:
    """Health's warning of a site or the like, beside the result that it may have shaped."""
    words = caution(found, what)
    return [f'<p class="warning">{escape(f"{words} {more}".strip())}</p>'] if words else []


def _data(request: Request, progress: Progress | None) -> list[Part]:
    bags = request.bags
    facts = overview(bags, request.positive)
    classes = {0: "no labels", 1: "one class"}.get(
        len(bags.classes), f"{len(bags.classes)} classes"
    )
    if bags.label_type == "number":
        classes = f"a numeric label from {bags.classes[0]:.4g} to {bags.classes[-1]:.4g}"
    if bags.events is not None:
        classes = f"times with {counted(int(bags.events.sum()), 'event')}"
    summary = (
        f"{facts.bags:,} bags, {facts.instances:,} instances, {facts.features:,} features, "
        f"{classes}."
    )
    if bags.label_name:
        summary += f" The label is the column {bags.label_name}."
    if bags.events is not None:
        summary += " Figures show each bag's observed risk: its event, less the events expected."
    figures = plots.instances_figure(bags), plots.bag_sizes_figure(bags)
    return [paragraph(summary), *map(paragraph, bags.notes), figures]


def _health(request: Request, progress: Progress | None) -> list[Part]:
    items = [
        f'<li class="{"warning" if each.is_warning else "sound"}"><b>{escape(each.title)}.</b> '
        f"{escape(each.fact)} {escape(each.meaning)}</li>"
        for each in check_health(request.bags)
    ]
    return [f"<ul>{''.join(items)}</ul>"]


def _dissimilarity(request: Request, progress: Progress | None) -> list[Part]:
    bags, distance = request.bags, Distance.of(request.measure)
    title, squared = distance.title, distance.squared
    matrix = pairwise(
        standardize(bags),
        None,
        distance,
        request.n_jobs,
        client=request.client,
        progress=part_of(progress, 0, 0.9),
    )
    order = order_bags(matrix, bags, "cluster" if bags.labels is None else "class")
    plane = classical_mds(matrix, squared=squared)
    parts: list[Part] = [
        paragraph(
            f"{title}, on squared Euclidean distances between standardised instances. Dark cells "
            "are bags that are alike, and on the map such bags lie close."
        ),
        (
            plots.heatmap_figure(matrix, bags, order, title=title, height=520),
            with_caveat(plots.bag_map_figure(plane, bags, height=520), distance.caveat),
        ),
    ]
    rows = associations(
        matrix, bags, squared=squared, random_state=request.seed, progress=part_of(progress, 0.9, 1)
    )
    return parts + _what_shapes_it(rows, plane, bags, distance.caveat)


def _what_shapes_it(rows: list[Association], plane: BagMap, bags: Bags, caveat: str) -> list[Part]:
    tested = [row.name for row in rows if not row.untested]
    if not tested:
        return []
    figures = [plots.associations_figure(rows)]
    if strongest := next((name for name in tested if name != LABEL), None):
        figures.append(plots.bag_map_figure(plane, bags, colour_by=strongest))
    reading = "Each column is tested alone, so shares can overlap."
    if len(bags) > MOST_BAGS:
        reading += f" They are for a seeded sample of {MOST_BAGS:,} bags."
    words = f"{association_sentence(rows)} {reading} {untested_sentence(rows)}"
    marked = tuple(with_caveat(figure, caveat) for figure in figures)
    lead = f"{caveat}: " if caveat else ""
    return ["<h3>What shapes the data</h3>", paragraph(lead + words), marked]


def _instances(request: Request, progress: Progress | None) -> list[Part]:
    if request.bags.labels is None:
        raise DataError("These bags have no labels to compare their instances by.")
    left = [each for each in request.influences if each.name != request.site]
    parts = _warning(left, "these differences")
    try:
        for each in exhibits(request.bags, None, request.site, request.seed, progress):
            parts += [f"<h3>{escape(each.sentence)}</h3>", *_figure_and_table(each)]
    except TooLarge as error:
        parts.append(paragraph(f"The rest is left out. {error}"))
    return parts


def _figure_and_table(exhibit: Exhibit) -> list[Part]:
    found, _, figure, reading = exhibit
    columns = found.ranked_table().items()
    table = _table({title: list(map(cell_text, each[:_MOST_ROWS])) for title, each in columns})
    more = f" The table has the clearest {_MOST_ROWS} rows." * (len(found) > _MOST_ROWS)
    return [] if figure is None else [(figure,), paragraph(reading + more), table]


def _classification(request: Request, progress: Progress | None) -> list[Part]:
    bags, analysis, options = request.bags, request.analysis, request.options
    task = (target := target_of(bags, options["task"], options["positive"])).task
    # A column that is held or taken out can no longer help a method.
    handled = options["within"], options.get("hold_out")
    left = [each for each in request.influences if each.name not in handled]
    methods = baselines(task, [each.name for each in left[:_MOST_CONFOUNDERS]])
    run_on: dict[str, Any] = {"n_jobs": request.n_jobs, "client": request.client}
    if analysis is None:
        methods = list(
            dict.fromkeys([*given_methods(bags, target), *report_methods(request), *methods])
        )
        order = ranking.ranked(
            compare(bags, methods, **options, **run_on, progress=progress).values()
        )
        best = next(each for each in order if each.family != "baseline")
    else:
        best = analysis.evaluate(**run_on, progress=progress)
        order = ranking.ranked(
            (compare(bags, methods, **options, **run_on) | {best.method: best}).values()
        )
    verdict = concept_or_distribution(order)
    opening = [best.target.describe(), ranking.protocols_text([best, *order])]
    if request.positive is None and ranking.is_alphabetical(best):
        opening.insert(1, "Only alphabetical order chose that class.")
    if any(each.is_confounder and each.name == best.within for each in request.influences):
        opening.append(
            f"{best.within} goes with both the label and the features, so it is taken out."
        )
    if bags.label_name:
        opening.insert(0, f"The methods predict the column {bags.label_name}.")
    sentences = [
        " ".join(opening),
        *ranking.cautions(order),
        *([verdict.sentence] if verdict else []),
    ]
    parts: list[Part] = [
        *map(paragraph, sentences),
        *_warning(left, "these scores", "Compare them with the baselines in the table."),
        _table(ranking.ranking_table(order)),
    ]
    views = VIEWS[task]
    if views.compares:
        parts.append((views.figures[0](order, height=480),))
    else:
        parts.append(tuple(draw(best) for draw in views.figures))
    if len(best.classes):
        parts.append(paragraph(ranking.curve_text(best)))
    if isinstance(best.target, Survival):
        parts.append(paragraph(f"By the median risk of {best.title}. {risk_groups(best).sentence}"))
    for result in order:
        parts += _worst_bags(bags, result) if result.is_given else []
    if analysis is not None and analysis.columns:
        added = analysis.added_value(**run_on)
        parts += [
            "<h3>What the bags add</h3>",
            paragraph(added.sentence),
            (plots.added_value_figure(added),),
        ]
    return parts


def _worst_bags(bags: Bags, result: Evaluation) -> list[Part]:
    """Where another model does worst, painted with its attention if the bags have places."""
    worst = worst_first(result)[:_WORST_BAGS].tolist()
    words = f"{result.title} does worst on bags {listed(bags.ids[worst])}."
    column, is_output = next(iter(instance_score_columns(bags, result.method).items()), ("", False))
    if not is_output or bags.coordinates is None:
        return [paragraph(words)]
    draw = plots.picture_figure if are_pictures(bags) else plots.coordinates_figure
    scores = bags.instance_metadata[column]
    figures = tuple(
        draw(bags, at, scores=scores, score_name=column).update_layout(
            title_text=bag_title(bags, at), margin_t=40
        )
        for at in worst
        if np.isfinite(scores[bags.rows(at)]).any()
    )
    return [paragraph(f"{words} Those that have {column} are painted with it."), figures]


def _methods(request: Request, progress: Progress | None) -> list[Part]:
    return [] if request.analysis is None else [paragraph(request.analysis.describe())]


def _table(columns: dict[str, list[str]]) -> str:
    def row(tag: str, cells: Iterable[str]) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"

    rows = (row("td", cells) for cells in zip(*columns.values(), strict=True))
    return f"<table>{row('th', columns)}{''.join(rows)}</table>"


def _prototypes(request: Request, progress: Progress | None) -> list[Part]:
    if not len(target_of(request.bags).classes):
        raise DataError("The label is a number, and this needs classes.")
    count = prototype_count(request)
    encoder = PrototypeEncoder(count, random_state=request.seed)
    trace = trace_study(study_prototypes(request.bags, encoder, progress=progress))
    reading = (
        f"Press Play. {count} prototypes move from k-means starts (×) to where (+) bags of one "
        "class get similar features. A fifth of the bags is held out as queries."
    )
    figure = plots.animation_figure(trace, height=540)
    return [paragraph(reading), *_warning(request.influences, "these prototypes"), (figure,)]


SECTIONS: dict[str, Callable[[Request, Progress | None], list[Part]]] = {
    "The data": _data,
    "Health": _health,
    "Dissimilarity": _dissimilarity,
    "Instances": _instances,
    "Classification": _classification,
    "Prototypes": _prototypes,
}
SECTIONS_OF_AN_ANALYSIS = {
    "Classification": _classification,
    "Methods": _methods,
    **{title: SECTIONS[title] for title in ("The data", "Health", "Dissimilarity", "Instances")},
}
