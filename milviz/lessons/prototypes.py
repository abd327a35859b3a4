"""k-means starts in the wrong place, the printed algorithm leaves the data, and a tether helps."""

import math

import numpy as np
from scipy.spatial.distance import cdist

from milviz.arrays import Floats
from milviz.datasets.generators import Knob
from milviz.datasets.synthetic import BACKGROUND_CENTRE, CLASS_CENTRES, make_three_class
from milviz.evaluation.prototypes import study_prototypes, trace_study
from milviz.lessons.parts import FIGURE_HEIGHT, Choice, Lesson, Outcome, Question
from milviz.plots.data.instances import instances_figure
from milviz.plots.retrieval.animation import animation_figure
from milviz.retrieval import PrototypeEncoder
from milviz.runtime.parallel import Progress
from milviz.runtime.wording import counted

_RECIPES = {"paper": "As printed", "validated": "Tethered"}


# The lesson opens on the first seed on which the printed algorithm fails, as it does on most.
def run(recipe: str = "paper", seed: int = 1, progress: Progress | None = None) -> Outcome:
    encoder = PrototypeEncoder(3, recipe=recipe, random_state=seed)
    study = study_prototypes(make_three_class(random_state=seed), encoder, progress=progress)
    start, end, strays = study.encoder.trajectory_[0], study.encoder.prototypes_, study.strays
    at_start, at_end = _classes_served(start), _classes_served(end[~strays])
    before, after = (score or 0.0 for score in study.held_out_maps)
    furthest = float(cdist(CLASS_CENTRES, end).min(axis=1).max())
    jumps = counted(len(study.encoder.relocations_), "jump")
    means = "By gradient steps alone" if recipe == "paper" else f"In short steps and {jumps}"
    if strays.any():
        ending = f"**{strays.sum()} of 3** prototypes end outside the data"
    elif at_end < len(CLASS_CENTRES):
        ending = f"the prototypes **miss {len(CLASS_CENTRES) - at_end} of 3** classes in the end"
    else:
        ending = (
            "**3 of 3** classes end with a prototype of their own, and no class's centre is over "
            f"{math.ceil(100 * furthest) / 100:.2f} from one"
        )
    return Outcome(
        (animation_figure(trace_study(study), height=FIGURE_HEIGHT + 20),),
        f"{means}, {ending}. Held-out MAP starts at {before:.2f} and ends at **{after:.2f}**.",
        {"classes_at_start": at_start, "classes_at_end": at_end}
        | {"outside": int(strays.sum()), "map": after},
        "prototypes",
        {"data": "three_class", "data_seed": seed, "seed": seed, "recipe": recipe, "prototypes": 3},
    )


def _classes_served(prototypes: Floats) -> int:
    """How many classes' clouds are the nearest of the four clouds to some prototype."""
    centres = np.vstack([CLASS_CENTRES, BACKGROUND_CENTRE])
    nearest = np.linalg.norm(prototypes[:, None] - centres, axis=2).argmin(axis=1)
    return len(set(nearest) - {len(CLASS_CENTRES)})


LESSON = Lesson(
    "Prototypes start at k-means centres (×). The **printed** algorithm follows the gradient "
    "anywhere. **Tethered** ones pay for leaving the data, and jump when stuck. Halos show what "
    "they respond to. A search's **MAP** is 1 at best. Press Play.",
    (Choice("recipe", "Algorithm", _RECIPES), Knob("seed", "Seed", 0, 2)),
    run,
    Question(
        "A bag is described by how near it comes to three **prototypes**. The 2015 paper's "
        "algorithm moves them downhill, until bags of one class get similar descriptions. Run as "
        "printed, where does it leave them?",
        lambda: instances_figure(make_three_class(random_state=1), height=FIGURE_HEIGHT),
        ("One on each class's own cloud", "In the shared cloud", "Outside the data"),
        2,
        "The printed cost asks only that descriptions tell the classes apart. Nothing in it holds "
        "a prototype near the instances.",
        {"recipe": "paper"},
    ),
)
