"""The Retrieve page's search: one query's results before and after, and why one is close."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from milviz.bags.labels import labels_of
from milviz.dissimilarity import METRICS, Distance
from milviz.evaluation.prototypes import Results, Study, explain_match, search
from milviz.evaluation.prototypes.results import STAGES
from milviz.plots.retrieval.match import match_figure
from milviz.plots.retrieval.pictures import match_pictures_figure, result_pictures_figure
from milviz.plots.retrieval.rankings import rankings_figure
from milviz.plots.thumbnails import are_pictures
from milviz.retrieval.cost import estimate_direct
from milviz.retrieval.methods import TITLES
from milviz.retrieval.search import ranker_of
from milviz.ui import controls
from milviz.ui.cache import key_of
from milviz.ui.export import download_table, show_python
from milviz.ui.figures import show_figure
from milviz.ui.jobs import compute
from milviz.ui.measure import measure_picker
from milviz.ui.retrieval.feedback import feedback_on, retrain_button
from milviz.ui.retrieval.result_list import result_list
from milviz.ui.retrieval.setup import Setup
from milviz.ui.retrieval.take_away import study_downloads
from milviz.ui.wide import show_wide_figure

LINKED_USES = (
    "Linked search also follows the known similar pairs among the bags that it searches: a bag "
    "is as near as the bags that it is linked to."
)

_RANKINGS = {"after": STAGES["after"], "linked": TITLES["linked"]}
_RIVALS = {
    **STAGES,
    **{name: TITLES[name] for name in ("min_dist", "mean_sim")},
    "measure": "A dissimilarity measure",
}
_UNMARKED = "Before your marks"
_UNMARKED_TITLES = {"after": _UNMARKED, "linked": "Linked, without your marks"}
_MOST_RESULTS = 30


def choose_measure() -> Distance:
    """The Dissimilarity page's measure and instance distance."""
    above, metric = st.container(), controls.choice("Instance distance", "metric", METRICS)
    with above:
        return measure_picker(metric=metric)


def search_view(setup: Setup) -> None:
    bags, feedback = setup.bags, feedback_on(setup.bags)
    has_marks, marked = bool(feedback.verdicts or setup.pairs), feedback.untrained
    with st.sidebar:
        k = controls.number("Results (K)", "k", 1, min(_MOST_RESULTS, len(bags) - 1), 10)
        rivals = {"unmarked": _UNMARKED, **_RIVALS} if has_marks else _RIVALS
        chosen = controls.choice("Left list", "left", rivals)
        rival = choose_measure() if chosen == "measure" else chosen
        by = controls.choice("Right list", "right", _RANKINGS, "after", help=LINKED_USES)
    study = setup.study()
    picker, words, action = st.columns([1.05, 2, 0.95], vertical_alignment="center")
    with picker:
        query = _query_picker(study)
    words.markdown(_how_to_read(study, query, by))
    with action:
        retrain_button(bags, setup.use_labels)
    left, left_script = _left_list(setup, study, query, rival, by)
    options: dict[str, Any] = {"by": by, "marked": marked}
    after = search(study, query, len(bags), **options)
    differ = study.supervised or has_marks or (rival, by) != ("before", "after")
    shown = [left, after] if differ else [left]
    if are_pictures(bags):
        show_figure(result_pictures_figure(bags, shown[-1].top(k)), key="result_pictures")
    for ranking, column in zip(shown, st.columns([4, 5][: len(shown)]), strict=True):
        with column:
            last = ranking is shown[-1]
            result_list(bags, ranking, k, key="marks" if last else "left_list", markable=last)
    st.caption(
        f"A longer bar is further from the query. {len(after.positions):,} bags were searched."
        + " Bags that you marked Similar come first, and those marked Not last." * bool(after.marks)
        + " Bags that are linked to them can follow." * (bool(after.marks) and by == "linked")
        + f" {LINKED_USES}" * (by == "linked")
    )
    best = after.top(k)
    with st.expander("These lists as a figure"):
        figure = rankings_figure(bags, [ranking.top(k) for ranking in shown])
        show_wide_figure(figure, key="rankings", grows=False)
    result = _explanation(study, best, by)
    with st.container(horizontal=True):
        download_table("These results", "results", lambda: dict(best.to_frame()))
        study_downloads(study)
    arguments = "".join(f", {name}={value!r}" for name, value in options.items() if value)
    show_python(
        setup.script("explain_match", "search") + f"query, k = {query}, {k}\n{left_script}\n"
        f"after = search(study, query, k{arguments})\n"
        "print(bags.ids[after.positions], after.distances)\n"
        f"figure = milviz.plots.rankings_figure(bags, [left{', after' * (len(shown) - 1)}])\n"
        f"why = milviz.plots.match_figure(study, explain_match(study, query, {result}))"
    )


def _left_list(
    setup: Setup, study: Study, query: int, rival: str | Distance, by: str
) -> tuple[Results, str]:
    """The whole ranking, so that K starts no search, and the Python for its first K."""
    bags = setup.bags
    if rival == "unmarked":
        unmarked = replace(setup, pairs={}, use_labels=True).study()
        title = _UNMARKED_TITLES[by]
        script = (
            "from dataclasses import replace\n\n"
            f"unmarked = search(study_prototypes(bags, encoder), query, k, by={by!r})\n"
            f"left = replace(unmarked, title={title!r})"
        )
        return replace(search(unmarked, query, len(bags), by), title=title), script
    named = f"{rival.name!r}, {rival.metric!r}" if isinstance(rival, Distance) else repr(rival)
    script = f"left = search(study, query, k, {named})"
    if rival in STAGES:
        return search(study, query, len(bags), rival), script
    found = compute(
        partial(search, study, query, len(bags), rival),
        label="Searching",
        # Without prototypes, the study matters only through the bags that set the scaling.
        key=key_of((search, bags, study.trained, query, rival)),
        estimate=lambda: estimate_direct(
            bags, ranker_of(rival), bags.sizes[query] / bags.sizes.mean()
        ),
    )
    return found, script


def _query_picker(study: Study) -> int:
    titles = controls.bag_titles(study.bags)
    options: dict[int, str] = {
        position: f"Query: bag {titles[position]}" for position in study.queries.tolist()
    }
    if len(study.database) > 1:
        options |= {at: f"Training bag {titles[at]}" for at in study.database.tolist()}
    return controls.choice("Query", "query", options, label_visibility="collapsed")


def _how_to_read(study: Study, query: int, by: str) -> str:
    if not study.supervised:
        return "With no classes, nothing is trained yet. **Mark results** as Similar or Not."
    if query not in study.held_out:
        return ":orange-badge[Not held out] Training has seen this bag, which flatters its results."
    before, after = study.held_out_maps
    if (scores := study.maps_and_chances[by]) is None:
        return "The bags nearest to a query that training has not seen."
    count = len(study.held_out)
    queries = f"Over {count:,} held-out queries" if count > 1 else "On the one held-out query"
    score = f"mean average precision (MAP) goes from {before:.2f} to **{after:.2f}**"
    if by == "linked":
        score = f"following pairs takes MAP from {after:.2f} to **{study.linked_map:.2f}**"
    # Chance shuffles the queries' labels, which changes nothing if they are all alike.
    is_mixed = len(set(labels_of(study.bags)[study.held_out])) > 1
    chance = f" (chance: {scores[1]:.2f})" if is_mixed else ""
    return f"✓ is the query's class. {queries}, {score}{chance}."


def _explanation(study: Study, results: Results, by: str) -> int:
    """Returns the position of the result that it explains."""
    titles = controls.bag_titles(study.bags)
    ranks = {
        rank: f"{rank}. Bag {titles[at]}" for rank, at in enumerate(results.positions, start=1)
    }
    st.subheader("Why is it close?")
    picker, words = st.columns([1, 2.4], vertical_alignment="center")
    with picker:
        rank = controls.choice("Result", "why", ranks, label_visibility="collapsed")
    words.markdown(
        "Two bags are close when each has an instance near the same prototypes. Lines join a "
        "prototype to those two instances."
        + " Links and marks also count in the list, and are not drawn."
        * (by == "linked")
    )
    result = int(results.positions[rank - 1])
    match = explain_match(study, results.query, result)
    if are_pictures(study.bags):
        show_figure(match_pictures_figure(study.bags, match), key="match_pictures")
    show_wide_figure(match_figure(study, match), key="match")
    return result
