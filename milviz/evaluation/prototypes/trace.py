"""A study's optimisation, frame by frame: all that the animation shows."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from milviz.arrays import Floats, Ints
from milviz.decomposition.projection import Projection
from milviz.dissimilarity.points import NearestInstances
from milviz.evaluation.prototypes.study import Study, has_classes
from milviz.retrieval.cost import estimate_scoring
from milviz.retrieval.encoding import bag_features
from milviz.retrieval.objective import Objective
from milviz.retrieval.pairs import Pairs
from milviz.runtime.estimate import Estimate
from milviz.runtime.parallel import Progress, reporting
from milviz.runtime.tabular import Tabular

_MOST_FRAMES, _FRAMES_IF_LARGE, _LARGE_FEATURE_COUNT = 80, 40, 20_000


@dataclass(frozen=True)
class Trace(Tabular):
    """The arrays have an entry for each frame, and ``steps`` says which step that is."""

    study: Study
    steps: Ints
    positions: Floats
    """The prototypes in ``study.plane``: (frames, prototypes, 2)."""
    pulls: Floats
    """The negative gradient, in the same plane."""
    features: Floats
    """The bags in one fixed plane, that of their final features: (frames, bags, 2)."""
    held_out_map: Floats | None

    def _headline(self) -> str:
        return "The optimisation of the prototypes, with a row for each frame"

    def _table(self) -> dict[str, Any]:
        scores = {} if self.held_out_map is None else {"held_out_map": self.held_out_map}
        return {"step": self.steps, "cost": self.study.encoder.costs_[self.steps], **scores}


def trace_study(study: Study, *, progress: Progress | None = None) -> Trace:
    """Replay the run. Of a long one, early steps are kept more densely, and relocations always.

    Parameters
    ----------
    study : Study
        From ``study_prototypes``.
    progress : callable, optional
        Is told the finished share of the work, and can stop it by raising.

    Returns
    -------
    Trace

    Examples
    --------
    >>> import milviz
    >>> bags = milviz.make_three_class(bags_per_class=10, random_state=0)
    >>> from milviz.evaluation.prototypes import study_prototypes, trace_study
    >>> study = study_prototypes(bags, milviz.PrototypeEncoder(3, random_state=0))
    >>> trace_study(study).positions.shape[1:]
    (3, 2)
    """
    encoder, scaling = study.encoder, study.encoder.scaling_
    steps = _frames(study)
    objective = Objective(
        NearestInstances(scaling.apply(study.bags[study.trained])),
        Pairs(encoder.pairs_, encoder.similar_),
        encoder.gamma_,
        encoder.cost,
        encoder.normalize,
        encoder.targets_,
        encoder.tether_,
    )
    to_all_bags = NearestInstances(scaling.apply(study.bags))
    frame = Projection.principal(study.after)
    pulls, points, scores = [], [], []
    for prototypes in reporting(list(scaling.to_standard(encoder.trajectory_[steps])), progress):
        _, gradient = objective(prototypes)
        pulls.append(-gradient * scaling.scale @ study.plane.axes)
        distances, _ = to_all_bags(prototypes)
        features = bag_features(distances, encoder.gamma_, normalize=encoder.normalize)
        points.append(frame(features))
        scores.append(study.held_out_map(features))
    positions = study.plane(encoder.trajectory_[steps])
    maps = None if scores[0] is None else np.array(scores)
    return Trace(study, steps, positions, np.array(pulls), np.array(points), maps)


def estimate_trace(study: Study) -> Estimate:
    """Each frame encodes all bags twice, and scores the held-out ones."""
    bags, encoder = study.bags, study.encoder
    products = bags.n_instances * len(encoder.prototypes_)
    frame = Estimate(products * (bags.n_features + 20) * 2.5e-10, 8 * products)
    if has_classes(bags):
        frame += estimate_scoring(bags, len(study.held_out) / len(bags))
    return frame.times(len(_frames(study)))


def _frames(study: Study) -> Ints:
    n_steps, relocations = len(study.encoder.costs_), study.encoder.relocations_
    large = study.after.size > _LARGE_FEATURE_COUNT
    count = _FRAMES_IF_LARGE if large else _MOST_FRAMES
    if n_steps <= count:
        return np.arange(n_steps)
    spaced = np.arange(count) + np.linspace(0, 1, count) ** 2 * (n_steps - count)
    return np.union1d(spaced.round().astype(np.int64), [*relocations, *relocations - 1]).astype(int)
