"""The main score for each measure and classifier, laid out like the 2011 paper's tables."""

from collections.abc import Mapping, Sequence

import numpy as np
import plotly.graph_objects as go

from milviz.classifiers.methods import ON_DISSIMILARITIES
from milviz.dissimilarity import measure_title
from milviz.evaluation.result import Evaluation
from milviz.plots.classification.sides import LABELLED_CELLS, heading
from milviz.plots.theme import bar_beside, new_figure


def auc_grid_figure(
    results: Mapping[str, Evaluation],
    measures: Sequence[str],
    classifiers: Sequence[str],
    *,
    height: int = 440,
) -> go.Figure:
    """A cell for each "<measure>+<classifier>", empty until it is in ``results``.

    Parameters
    ----------
    results : mapping of str to Evaluation
        From ``compare``.
    measures, classifiers : sequence of str
        The names of the rows, and of the columns.
    height : int
        In pixels.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> import milviz
    >>> bags = milviz.datasets.make_concept(random_state=0)
    >>> results = milviz.compare(bags, ["hausdorff+knn"], repeats=1)
    >>> figure = auc_grid_figure(results, ["hausdorff", "emd"], ["knn"])
    """
    cells = [[results.get(f"{measure}+{each}") for each in classifiers] for measure in measures]
    done = [cell for row in cells for cell in row if cell]
    best = max(done, key=lambda cell: cell.score, default=None)
    scale, chance = (best.target.scale, best.target.chance) if best else (1, 0.0)
    scores = np.array([[scale * cell.score if cell else np.nan for cell in row] for row in cells])

    def text(cell: Evaluation | None) -> str:
        if cell is None:
            return ""
        return f"<b>★ {cell.score_text}</b>" if cell is best else cell.score_text

    heatmap = go.Heatmap(
        z=scores,
        x=[ON_DISSIMILARITIES[each].title for each in classifiers],
        y=[measure_title(measure) for measure in measures],
        text=[[text(cell) for cell in row] for row in cells],
        zmin=scale * chance,
        zmax=scale,
        colorbar=bar_beside(best.target.heading if best else "", 14),
        hoverongaps=False,
        hovertemplate="%{y} + %{x}: %{text}<extra></extra>",
        **LABELLED_CELLS,
    )
    return new_figure(
        heatmap,
        x="Classifier",
        y="Measure",
        height=height,
        title=heading(best) if best else None,
        xaxis={"showgrid": False},
        yaxis={"showgrid": False, "autorange": "reversed"},
    )
