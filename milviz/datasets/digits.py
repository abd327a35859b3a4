"""Bags of handwritten digits, whose instances can be looked at and have known labels."""

import numpy as np

from milviz.bags import Bags

_CONCEPT = 9
_BAGS_A_CLASS = 80
_SMALLEST_BAG, _LARGEST_BAG = 5, 12


def make_digit_bags() -> Bags:
    """160 bags of 5 to 12 digits. A positive bag holds one or two nines, a negative bag none.

    No image is used twice, so none can stand on both sides of a split, and sizes are drawn
    alike for both classes, so they say nothing about the label.
    """
    from sklearn.datasets import load_digits

    digits = load_digits()
    # NumPy keeps RandomState's stream fixed, so these are the same bags in every installation.
    random = np.random.RandomState(0)
    nines = iter(random.permutation(np.flatnonzero(digits.target == _CONCEPT)))
    others = iter(random.permutation(np.flatnonzero(digits.target != _CONCEPT)))
    labels = np.repeat([1, 0], _BAGS_A_CLASS)
    sizes = random.randint(_SMALLEST_BAG, _LARGEST_BAG + 1, len(labels))
    rows: list[int] = []
    for label, size in zip(labels, sizes, strict=True):
        n_nines = label * random.randint(1, 3)
        members = [next(nines if place < n_nines else others) for place in range(size)]
        rows.extend(random.permutation(members))
    return Bags.from_instances(
        digits.data[rows],
        sizes,
        labels=labels,
        instance_labels=(digits.target[rows] == _CONCEPT).astype(np.int64),
        instance_names=[f"digit {digit}" for digit in digits.target[rows]],
        thumbnails=(digits.images[rows] * 255 / 16).astype(np.uint8),
        feature_names=digits.feature_names,
        name="digits",
    )
