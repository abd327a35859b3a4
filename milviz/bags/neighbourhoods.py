"""Add to each instance what lies around it, and do just the same for new bags."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from milviz.arrays import AnyArray, Floats, Ints
from milviz.bags import Bags
from milviz.bags.images import divided, image_columns, names_a_depth
from milviz.bags.selection import AROUND, described, select, typed_columns
from milviz.bags.types import known, level_text
from milviz.errors import DataError
from milviz.runtime.checks import check_count
from milviz.runtime.limits import check_cells
from milviz.runtime.wording import counted, listed

NEAREST, MOST_NEAREST, MOST_LEVELS = 10, 1000, 100
ADDED = re.compile(r" \(\d+ nearest\)$")
_CHUNK_VALUES = 2**21


def neighbourhoods(
    bags: Bags,
    k: int = NEAREST,
    of: str | Sequence[str] | None = None,
    *,
    image: str | Sequence[str] | None = None,
    z: str | None = None,
) -> Bags:
    """The bags with more features: the mean over each instance's k nearest others in its image.

    Kinds of these instances are niches. No label is used, and no other bag, so it can come before
    cross-validation. ``load(like=...)`` and ``predict`` give new bags the same neighbourhoods.

    Parameters
    ----------
    bags : Bags
        With coordinates.
    k : int, default 10
        Where an image has fewer other instances, all of them count.
    of : str or list of str, optional
        Instance metadata or features. A category gives the share of each of its values. By
        default, all features.
    image : str or list of str, optional
        The columns that tell a bag's images apart, or "" if each bag is one. By default those named
        like "image", "ROI" or "core", and words that each occur in just one bag.
    z : str, optional
        A column with a third coordinate, in the unit of x and y, or "" for none. By default one
        named like "z" or "Centroid Z".

    Returns
    -------
    Bags
        Their last note says what was guessed. An instance with no coordinates, or alone in its
        image, has missing values, which a model fills from its training bags.

    Examples
    --------
    >>> places, types = [[0, 0], [1, 0], [5, 0]], {"type": ["T", "T", "B"]}
    >>> bags = Bags([[[1.0], [2.0], [3.0]]], coordinates=places, instance_metadata=types)
    >>> niches = neighbourhoods(bags, k=2, of="type")
    >>> niches.feature_names.tolist()
    ['f1', 'type=B (2 nearest)', 'type=T (2 nearest)']
    >>> niches[0].tolist()
    [[1.0, 0.5, 0.5], [2.0, 0.5, 0.5], [3.0, 0.0, 1.0]]
    """
    check_count("k", k)
    if k > MOST_NEAREST:
        raise DataError(f"k is {k:,}, and the limit is {MOST_NEAREST:,} neighbours.")
    columns = _columns(bags)
    z = next(filter(names_a_depth, columns), "") if z is None else z
    if of is not None and not _names(of):
        raise DataError("of names no column. Leave it out to use the features.")
    types = typed_columns(bags, ("instance_metadata",))
    words = [name for name in _names(of) if name in types and types[name][1] != "number"]
    levels = {name: _levels(name, columns[name]) for name in words}
    images = _images(bags, columns, _names(of)) if image is None else _names(image)
    step = {"k": int(k), "of": _names(of), "levels": levels, "z": z}
    return _applied(bags, step | {"images": images, "guesses_images": image is None})


def with_neighbourhoods_of(first: Bags, bags: Bags) -> Bags:
    """New bags with the neighbourhoods of the first, among the instances that those had kept."""
    wanted, own = _steps(first), _steps(bags)
    if not wanted or (not own and set(first.feature_names) <= set(bags.feature_names)):
        return bags
    if own:
        if list(map(_meaning, own)) == list(map(_meaning, wanted)):
            return bags
        raise DataError(
            f"The new bags were made with: {'; '.join(map(described, own))}. The first were made "
            f"with: {'; '.join(map(described, wanted))}. Give the new bags without neighbourhoods."
        )
    for selection in wanted:
        if (step := selection.get(AROUND)) is None:
            bags = select(bags, instances=selection["instances"])
            continue
        # A column that has one value in each of these bags divides none.
        images = [name for name in step["images"] if name not in bags.metadata]
        images += _images(bags, _columns(bags), step["of"]) if step["guesses_images"] else []
        bags = _applied(bags, {**step, "images": list(dict.fromkeys(images))})
    return bags


def without_neighbourhoods(bags: Bags) -> Bags:
    """The bags with the features that their file has."""
    own = [not ADDED.search(name) for name in bags.feature_names.tolist()]
    names = bags.feature_names[own]
    return bags.replace(instances=bags.instances[:, own], feature_names=names, selections=())


def has_neighbourhoods(bags: Bags) -> bool:
    return any(AROUND in each for each in bags.selections)


def most_neighbours(bags: Bags) -> int:
    """The largest k of the bags' neighbourhoods, or else 1."""
    return max((int(each[AROUND]["k"]) for each in bags.selections if AROUND in each), default=1)


def _steps(bags: Bags) -> list[Mapping[str, Any]]:
    """Each call of ``neighbourhoods``, and each selection of instances that came before one."""
    last = max((at for at, each in enumerate(bags.selections) if AROUND in each), default=-1)
    steps = (each for each in bags.selections[: last + 1] if AROUND in each or each["instances"])
    return [each if AROUND in each else {"instances": each["instances"]} for each in steps]


def _meaning(selection: Mapping[str, Any]) -> object:
    """What must agree. Levels are in the features' names, and guessed images follow the data."""
    if (step := selection.get(AROUND)) is None:
        return selection
    return step["k"], step["of"], step["z"], step["guesses_images"] or step["images"]


def _applied(bags: Bags, step: dict[str, Any]) -> Bags:
    columns, width = _columns(bags), bags.n_features
    if absent := [n for n in (*step["of"], *step["images"], step["z"]) if n and n not in columns]:
        raise DataError(
            f"Neighbourhoods need {listed(absent)}, which the instances lack. They have "
            f"{listed(columns, 20)}."
        )
    places, images = _places(bags, columns, step["z"]), bags.bag_of_instance
    for name in step["images"]:
        images = divided(images, columns[name])
    names, source = _source(bags, columns, step)
    if not set(names).isdisjoint(bags.feature_names):
        raise DataError("These bags have such neighbourhoods already.")
    values = np.full((bags.n_instances, width + len(names)), np.nan, bags.dtype)
    values[:, :width] = bags.instances
    for rows, near in _nearest(places, images, step["k"], len(names)):
        is_known = (around := source[near]) == around
        with np.errstate(invalid="ignore"):
            values[rows, width:] = around.sum(1, np.float64, where=is_known) / is_known.sum(1)
    imputed = _fill_gaps(values, bags)
    return bags.replace(
        instances=values,
        feature_names=[*bags.feature_names, *names],
        notes=(*bags.notes, _note(step, columns, places, images)),
        selections=(*bags.selections, {AROUND: step}),
    ).replace(imputed=imputed)


def _nearest(places: Floats, images: Ints, k: int, width: int) -> Iterator[tuple[Ints, Ints]]:
    """Some rows at a time, with the rows of each one's neighbours."""
    from scipy.spatial import KDTree

    # Sorted by place, so that the order of a file's rows settles no tie on a grid.
    order = np.lexsort((*places.T, images))
    order = order[np.isfinite(places[order]).all(axis=1)]
    for rows in np.split(order, np.flatnonzero(np.diff(images[order])) + 1):
        if (count := min(k, len(rows) - 1)) < 1:
            continue
        tree, chunks = KDTree(places[rows]), 1 + len(rows) * count * width // _CHUNK_VALUES
        for own in np.array_split(np.arange(len(rows)), min(chunks, len(rows))):
            near = tree.query(tree.data[own], count + 1)[1]
            # Where several share a place, an instance need not be the first that it finds.
            near = np.where(near == own[:, None], near[:, :1], near)[:, 1:]
            yield rows[own], rows[near]


def _columns(bags: Bags) -> dict[str, AnyArray]:
    """The instances' metadata and own features, with NaN for what was missing."""
    cells = bags.instances
    cells = cells if bags.imputed is None else np.where(bags.imputed, np.nan, cells)
    features = zip(bags.feature_names.tolist(), cells.T, strict=True)
    return {n: each for n, each in features if not ADDED.search(n)} | dict(bags.instance_metadata)


def _images(bags: Bags, columns: Mapping[str, AnyArray], of: Sequence[str]) -> list[str]:
    # A feature such as "phenotype=core" is a phenotype's value, and not a column's name.
    others = {name: each for name, each in columns.items() if name not in of and "=" not in name}
    return image_columns(bags.bag_of_instance, others)


def _places(bags: Bags, columns: Mapping[str, AnyArray], z: str) -> Floats:
    if bags.coordinates is None:
        raise DataError(
            "Neighbourhoods need coordinates. Choose the x and y columns when the file is read."
        )
    if z and columns[z].dtype.kind not in "iuf":
        raise DataError(f"{z} cannot be the third coordinate, as it does not hold numbers.")
    places = np.column_stack([bags.coordinates, *([columns[z]] if z else [])]).astype(np.float64)
    if not (placed := np.bincount(bags.bag_of_instance, np.isfinite(places).all(axis=1))).all():
        raise DataError(f"No instance has all its coordinates in {listed(bags.ids[placed == 0])}.")
    return places


def _source(
    bags: Bags, columns: Mapping[str, AnyArray], step: Mapping[str, Any]
) -> tuple[list[str], AnyArray]:
    """The new features' names, and each instance's own value of them."""
    features = [n for n in bags.feature_names.tolist() if n in columns and n != step["z"]]
    parts: dict[str, AnyArray] = {}
    for name in step["of"] or features:
        if name in step["levels"]:
            levels, codes = np.unique(columns[name], return_inverse=True)
            texts = np.array([level_text(each) for each in levels.tolist()])
            parts |= {f"{name}={each}": (texts == each)[codes] for each in step["levels"][name]}
        elif columns[name].dtype.kind in "biuf":
            parts[name] = columns[name]
        else:
            raise DataError(f"{name} holds words here, and numbers in the first bags.")
    check_cells(bags.n_instances, bags.n_features + len(parts), "With neighbourhoods, the data")
    return [f"{name} ({step['k']} nearest)" for name in parts], np.column_stack([*parts.values()])


def _fill_gaps(values: Floats, bags: Bags) -> AnyArray | None:
    """Put each feature's median in its gaps, and return all the cells that are imputed."""
    if not (gaps := np.isnan(values)).any() and bags.imputed is None:
        return None
    if gaps.all(axis=0).any():
        raise DataError("No instance has a neighbour with a value in its own image.")
    for at in np.flatnonzero(gaps.any(axis=0)):
        values[gaps[:, at], at] = np.nanmedian(values[:, at])
    if bags.imputed is not None:
        gaps[:, : bags.n_features] = bags.imputed
    return gaps


def _levels(name: str, values: AnyArray) -> list[str]:
    levels = np.unique(values[known(values)]).tolist()
    if not 0 < len(levels) <= MOST_LEVELS:
        raise DataError(f"{name} has {len(levels):,} values. Shares need from 1 to {MOST_LEVELS}.")
    return list(map(level_text, levels))


def _names(given: str | Sequence[str] | None) -> list[str]:
    return list(filter(None, [given] if isinstance(given, str) else given or ()))


def _note(
    step: Mapping[str, Any], columns: Mapping[str, AnyArray], places: Floats, images: Ints
) -> str:
    is_placed = np.isfinite(places).all(axis=1)
    sizes = np.bincount(images, is_placed)
    sentences = [f"Added {described({AROUND: step})}."]
    if not step["images"]:
        sentences.append("Each bag was taken for one image.")
    if small := int(((sizes > 1) & (sizes <= step["k"])).sum()):
        sentences.append(f"There are fewer neighbours in {counted(small, 'image')}.")
    if lone := int((~is_placed).sum() + (sizes == 1).sum()):
        sentences.append(
            f"They count as missing for {counted(lone, 'instance')} with no neighbour."
        )
    for name, levels in step["levels"].items():
        if unseen := sorted(set(_levels(name, columns[name])) - set(levels)):
            sentences.append(f"The first bags have no {listed(unseen)}, which gets no share.")
    return " ".join(sentences)
