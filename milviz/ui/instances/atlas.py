"""The one map of all instances, in the colours that the user has chosen."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from milviz.bags.sites import without_sites
from milviz.inspection.instances import thinned
from milviz.inspection.overview import instance_map
from milviz.plots.all_instances.maps import kinds_map_figure, scores_map_figure
from milviz.plots.data.instances import MOST_POINTS, instances_figure
from milviz.ui import controls
from milviz.ui.cache import remember
from milviz.ui.data import colouring
from milviz.ui.export import as_python
from milviz.ui.figures import show_figure
from milviz.ui.instances.sources import Sources
from milviz.ui.jobs import compute
from milviz.ui.state import derived

KIND, SCORE, _COLUMN = "kind", "score", "column:"
_HEIGHT = 420


def colour_picker(sources: Sources, default: str) -> str:
    columns = colouring.colour_columns(sources.bags, of_instances=True)
    titles = {KIND: "Kind", **({SCORE: "Score"} if sources.score_titles else {})}
    titles |= {_COLUMN + name: title for name, title in colouring.column_titles(columns).items()}
    with st.sidebar:
        return controls.choice(
            "Colour the map by", "map", titles, default if default in titles else KIND
        )


def show_map(
    sources: Sources, by: str, chosen: int | None, on_click: Callable[[int], None], action: str
) -> str:
    """``on_click`` gets the clicked instance's row, and does the ``action``. Returns the Python."""
    bags, given, python = sources.bags, "bags", ""
    if sources.within:
        adjusting = partial(without_sites, bags, sources.within)
        bags, given, python = derived(adjusting), "adjusted", f"adjusted = {as_python(adjusting)}\n"
    plane = compute(partial(instance_map, bags), label="Mapping")
    if by.startswith(_COLUMN):
        name = by.removeprefix(_COLUMN)
        column = colouring.colour_columns(bags, of_instances=True)[name]
        rows = remember(thinned, plane.points, MOST_POINTS)
        figure = remember(instances_figure, bags, plane, colour_by=name, rows=rows, height=_HEIGHT)
        reading = colouring.colour_reading(column)
        call = f"instances_figure({given}, colour_by={name!r})"
    elif by == SCORE and (scores := sources.scores):
        figure = remember(
            scores_map_figure, bags, scores.values, plane, score_name=scores.name, height=_HEIGHT
        )
        reading = ", coloured by its score."
        call = f"scores_map_figure({given}, scores, score_name={scores.name!r})"
    else:
        figure = kinds_map_figure(bags, sources.kinds, plane, chosen=chosen, height=_HEIGHT)
        reading = ", coloured by its kind."
        call = f"kinds_map_figure({given}, kinds, chosen={chosen})"
    # The zoom lasts for as long as the data does.
    figure.update_layout(uirevision=bags.fingerprint)
    show_figure(figure, key="atlas", on_click=lambda x, y: on_click(plane.nearest(x, y)))
    if bags.n_instances > MOST_POINTS:
        reading += f" The {bags.n_instances:,} are thinned where they crowd."
    st.caption(f"Each point is an instance{reading} Click one to {action}.")
    return f"{python}figure = milviz.plots.{call}"
