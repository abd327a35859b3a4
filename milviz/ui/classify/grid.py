"""Every measure against every classifier, filled in as the results arrive."""

from functools import partial

import streamlit as st

from milviz.classifiers.methods import ON_DISSIMILARITIES
from milviz.dissimilarity import MEASURES
from milviz.plots.classification.auc_grid import auc_grid_figure
from milviz.report.ranking import protocol_text
from milviz.ui import controls
from milviz.ui.classify.running import cross_validate, offer_results, warn_of_failures
from milviz.ui.classify.setup import Setup
from milviz.ui.figures import show_figure
from milviz.ui.text import escape
from milviz.ui.wide import show_wide_figure

_PAPERS_MEASURES = ("min_min", "sum_min", "hausdorff", "mahalanobis", "emd", "assignment")
_PAPERS_CLASSIFIERS = ("knnd", "parzen", "knn")
_HEIGHT = 430


def grid_view(setup: Setup) -> None:
    with st.expander("Rows and columns"):
        titles = {name: measure.title for name, measure in MEASURES.items()}
        measures = controls.choices("Measures", "rows", titles, _PAPERS_MEASURES)
        titles = {n: row.title for n, row in ON_DISSIMILARITIES.items() if row.serves(setup.task)}
        usual = _PAPERS_CLASSIFIERS if titles.keys() >= set(_PAPERS_CLASSIFIERS) else list(titles)
        classifiers = controls.choices("Classifiers", "columns", titles, usual)
    if not measures or not classifiers:
        st.info("Choose at least one measure and one classifier, under Rows and columns.")
        return

    draw = partial(auc_grid_figure, measures=measures, classifiers=classifiers, height=_HEIGHT)
    methods = [f"{measure}+{classifier}" for measure in measures for classifier in classifiers]
    results = cross_validate(setup, methods, lambda so_far: show_figure(draw(so_far)))
    show_wide_figure(draw(results), key="grid")
    st.caption(
        "Bluer is better. ★ marks the best cell; the best of many is a little optimistic. "
        + escape(protocol_text(results[methods[0]]))
    )
    warn_of_failures(results)
    code = f"figure = milviz.plots.auc_grid_figure(results, {measures}, {classifiers})"
    offer_results(setup, results, code)
