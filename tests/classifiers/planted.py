"""Bags with a known concept, for the classifiers that look for one."""

import numpy as np

from milviz import Bags

CONCEPT = np.array([2.5, -2.5])


def planted_concept(seed, n_bags=40, n_features=4):
    """Every second bag has one instance at CONCEPT in the first two features. The rest is noise."""
    random = np.random.default_rng(seed)
    arrays, marks = [], []
    for number in range(n_bags):
        bag = random.normal(size=(random.integers(3, 8), n_features))
        mark = np.zeros(len(bag), int)
        if number % 2:
            row = random.integers(len(bag))
            bag[row, :2], mark[row] = random.normal(CONCEPT, 0.2), 1
        arrays.append(bag)
        marks.append(mark)
    return Bags(arrays, np.arange(n_bags) % 2, instance_labels=np.concatenate(marks))


def numeric_gradient(function, point, step=1e-6):
    return np.array(
        [
            (function(point + h) - function(point - h)) / (2 * step)
            for h in step * np.eye(len(point))
        ]
    )
