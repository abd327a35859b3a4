"""Smaller stand-ins for data that is too large to explore whole."""

import warnings

import numpy as np

from milviz.arrays import Floats
from milviz.bags import Bags, BagsLike, as_bags
from milviz.bags.filling import filled, medians_of
from milviz.bags.scaling import Scaling
from milviz.errors import DataError
from milviz.runtime.checks import check_count
from milviz.runtime.parallel import Progress

SHRINKING = {
    "instances": "at most {} random instances a bag",
    "kmeans": "at most {} k-means centres a bag",
    "bags": "a random sample of about {} bags",
}


def shrink(
    bags: BagsLike, how: str, most: int, random_state: int = 0, *, progress: Progress | None = None
) -> Bags:
    """Fewer instances in each bag, or fewer bags.

    Parameters
    ----------
    bags : Bags or list of 2-D arrays
        The data to shrink.
    how : {"instances", "kmeans", "bags"}
        Keep random instances of each bag, replace each bag by its k-means centres, or keep random
        bags. Centres lose what was known of single instances. A sample of bags keeps the classes'
        shares, and at least one bag of each.
    most : int
        How many instances, centres or bags to keep.
    random_state : int, default 0
        The seed.
    progress : callable, optional
        Called with the share of the work that is done.

    Returns
    -------
    Bags
        With a note that says what was done, or ``bags`` itself if it is small enough.

    Examples
    --------
    >>> shrink([[[0], [1], [2]], [[5]]], "instances", 2).sizes.tolist()
    [2, 1]
    """
    bags = as_bags(bags)
    if how not in SHRINKING:
        raise DataError(f"Bags cannot be shrunk by {how!r}. Choose from {', '.join(SHRINKING)}.")
    check_count("most", most)
    if most >= (len(bags) if how == "bags" else bags.sizes.max()):
        return bags
    random = np.random.default_rng(random_state)
    if how == "bags":
        small = _sample_bags(bags, most, random)
    elif how == "instances":
        small = _sample_instances(bags, most, random)
    else:
        small = _summarize(bags, most, random_state, progress)
    note = f"Shrunk to {SHRINKING[how].format(most)} (seed {random_state})."
    return small.replace(notes=(*bags.notes, note))


def _sample_bags(bags: Bags, most: int, random: np.random.Generator) -> Bags:
    # Measured labels, such as pIC50, would make nearly every bag a class that has to be kept.
    is_measured = bags.label_type == "number"
    labels = np.zeros(len(bags)) if bags.labels is None or is_measured else bags.labels
    labels = labels if bags.events is None else bags.events
    kept = []
    for label in np.unique(labels):
        members = np.flatnonzero(labels == label)
        kept.append(random.permutation(members)[: max(1, round(most * len(members) / len(bags)))])
    return bags[np.sort(np.concatenate(kept))]


def _sample_instances(bags: Bags, most: int, random: np.random.Generator) -> Bags:
    kept = np.zeros(bags.n_instances, dtype=bool)
    for start, size in zip(bags.offsets, bags.sizes, strict=False):
        kept[start + random.permutation(size)[:most]] = True
    return bags.keep_instances(kept)


def _summarize(bags: Bags, most: int, random_state: int, progress: Progress | None) -> Bags:
    centres, sources = [], []
    rows = np.arange(bags.n_instances) if bags.source_rows is None else bags.source_rows
    for position, bag in enumerate(bags):
        own, is_whole = bags.rows(position), len(bag) <= most
        values = bag if bags.imputed is None else np.where(bags.imputed[own], np.nan, bag)
        centres.append(values if is_whole else _centres(values, most, random_state))
        sources.append(rows[own] if is_whole else np.full(len(centres[-1]), -1))
        if progress is not None:
            progress((position + 1) / len(bags))
    # Centres are not instances, so what was known about single instances does not carry over.
    gaps, medians = np.isnan(np.concatenate(centres)), medians_of(bags)
    return Bags(
        [np.where(np.isnan(each), np.nan_to_num(medians), each) for each in centres],
        bags.labels,
        bags.ids,
        bags.groups,
        events=bags.events,
        feature_names=bags.feature_names,
        metadata=bags.metadata,
        types=bags.bare(labels=bags.labels, metadata=bags.metadata).types,
        name=bags.name,
        dtype=bags.dtype,
    ).replace(
        schema=bags.schema,
        selections=bags.selections,
        label_name=bags.label_name,
        source_rows=np.concatenate(sources),
        imputed=gaps if gaps.any() else None,
    )


def _centres(bag: Floats, count: int, random_state: int) -> Floats:
    from sklearn.exceptions import ConvergenceWarning

    from milviz.runtime.kmeans import fit_kmeans

    # Scaled on this bag alone, so that a test bag can have no say in a training bag's summary.
    # So are its gaps filled, and a feature that it lacks altogether stays missing.
    gaps = np.isnan(bag)
    own = Bags([np.nan_to_num(bag)]).replace(imputed=gaps if gaps.any() else None)
    scaling = Scaling.fit(own)
    with warnings.catch_warnings():
        # It warns when a bag has fewer distinct instances than centres; the spare ones are dropped.
        warnings.simplefilter("ignore", ConvergenceWarning)
        clusters = fit_kmeans(
            scaling.to_standard(filled(own, medians_of(own))[0]), count, random_state=random_state
        )
    centres = scaling.to_original(clusters.cluster_centers_[np.unique(clusters.labels_)])
    return np.where(gaps.all(axis=0), np.nan, centres)
