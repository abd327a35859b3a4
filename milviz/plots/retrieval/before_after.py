"""The 2015 paper's Figure 2: where the prototypes went, and the bag features before and after."""

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from milviz.decomposition.projection import Projection
from milviz.evaluation.prototypes import Study
from milviz.plots.retrieval import prototype_parts as parts
from milviz.plots.retrieval.halos import halo_traces
from milviz.plots.theme import themed


def before_after_figure(study: Study, *, height: int = 460) -> go.Figure:
    """Each stage's features are drawn on their own principal components, at the same scale.

    Parameters
    ----------
    study : Study
        From ``study_prototypes``.
    height : int
        In pixels.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> import milviz
    >>> bags = milviz.make_three_class(bags_per_class=10, random_state=0)
    >>> from milviz.evaluation.prototypes import study_prototypes
    >>> study = study_prototypes(bags, milviz.PrototypeEncoder(3, random_state=0))
    >>> figure = before_after_figure(study)
    """
    stages = {"Before": study.before, "After": study.after}
    titles = [
        name if score is None else f"{name}: held-out MAP {score:.2f}"
        for name, score in zip(stages, study.held_out_maps, strict=True)
    ]
    figure = make_subplots(1, 3, horizontal_spacing=0.075, subplot_titles=["Prototypes", *titles])
    path = study.plane(study.encoder.trajectory_)
    jumps = np.isin(np.arange(len(path)), study.encoder.relocations_)
    backdrop = [
        *halo_traces(study, path[-1]),
        *parts.class_keys(study),
        *parts.instance_traces(study),
    ]
    figure.add_traces([*backdrop, *parts.path_traces(path, jumps)], 1, 1)
    planes = [Projection.principal(features) for features in stages.values()]
    points = [plane(features) for plane, features in zip(planes, stages.values(), strict=True)]
    for column, stage in enumerate(points, start=2):
        figure.add_trace(parts.bag_trace(study, stage), 1, column)
    views = [parts.plane_limits(study, path), *[parts.limits(np.array(points))] * 2]
    for column, (plane, view) in enumerate(zip([study.plane, *planes], views, strict=True), 1):
        x_title, y_title = parts.plane_titles(plane)
        figure.update_xaxes(title_text=x_title, range=list(view[0]), col=column)
        figure.update_yaxes(title_text=y_title, range=list(view[1]), col=column)
    parts.keep_proportions(figure, parts.plane_aspect(study), 1, 1)
    themed(figure, height=height, legend=parts.LEGEND_ON_TOP, margin_t=parts.top_margin(study))
    return parts.frame_axes(figure)
