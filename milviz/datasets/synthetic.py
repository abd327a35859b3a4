"""The three-class set of Fu et al. 2015."""

import numpy as np

from milviz.bags import Bags
from milviz.checks import check_count
from milviz.errors import DataError

CLASS_CENTRES = np.array([[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0]])
BACKGROUND_CENTRE = np.array([1.0, -1.0])
_CLASS_SD, _BACKGROUND_SD = 0.25, 0.5


def make_three_class(
    bags_per_class: int = 50,
    bag_size: int = 5,
    positives_per_bag: int = 1,
    spread: float = 1.0,
    random_state: int | None = None,
) -> Bags:
    """Three classes of 2-D bags; the defaults are the paper's.

    A bag's positive instances lie around its class's centre (SD 0.25), and the others around a
    centre that all classes share (SD 0.5). ``spread`` multiplies both SDs.
    """
    check_count("bags_per_class", bags_per_class)
    if not 1 <= positives_per_bag <= bag_size:
        raise DataError(
            f"positives_per_bag is {positives_per_bag}, but must be from 1 to the bag size, "
            f"{bag_size}."
        )
    if not spread >= 0:
        raise DataError(f"spread is {spread}, but must be 0 or more.")
    random = np.random.default_rng(random_state)
    labels = np.repeat(np.arange(len(CLASS_CENTRES)), bags_per_class)
    positive = np.tile(np.arange(bag_size) < positives_per_bag, len(labels))[:, None]
    centres = np.where(positive, CLASS_CENTRES[np.repeat(labels, bag_size)], BACKGROUND_CENTRE)
    deviations = spread * np.where(positive, _CLASS_SD, _BACKGROUND_SD)
    return Bags.from_instances(
        random.normal(centres, deviations),
        np.full(len(labels), bag_size),
        labels=labels,
        instance_labels=positive[:, 0].astype(np.int64),
        feature_names=["x", "y"],
        name="three_class",
    )
