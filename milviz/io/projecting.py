"""From all the features to their principal components, a slice at a time."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from milviz.arrays import Bools, Floats, Ints
from milviz.bags import Bags, BagsLike, as_bags
from milviz.bags.components import component_sets
from milviz.bags.scaling import are_named
from milviz.decomposition.basis import Basis
from milviz.errors import DataError
from milviz.io.options import Options
from milviz.io.precision import converting, feature_type
from milviz.io.schema import Schema
from milviz.io.sliced import Read, Sliced
from milviz.io.tables.column import Column
from milviz.io.tables.matching import feature_order
from milviz.io.tables.missing import REMEDIES, BadCell, first_cells, report
from milviz.io.tables.table import Table
from milviz.runtime.parallel import Progress, run_tasks, thread_count
from milviz.runtime.wording import counted, listed

# Each holds a slice, and may have a worker process.
_MOST_THREADS = 4
_ROWS_REPORTED = 100


class Projected(NamedTuple):
    points: Floats
    """A missing cell counts as its feature's median."""
    basis: Basis
    source: Sliced
    """With the features of the basis."""
    whole_rows: Bools
    gaps: Ints
    """Each feature's count of missing cells."""
    notes: list[str]
    is_new: bool


def project(
    source: Sliced,
    features: Sequence[str],
    given: Mapping[str, Any],
    options: Options,
    name: str,
    progress: Progress | None = None,
) -> Projected:
    """On the projection that is ``given``, as a schema holds it, or else on a new one."""
    if given:
        basis, note = Basis.of(given), "Projected on the first file's principal components."
        if list(features) != list(basis.features):
            source = source[:, feature_order(name, basis.features, features, options.match)]
    else:
        basis = Basis.fit(source.sample[1], features, options.components or 1)
        note = basis.note
    shape = len(source), len(basis.names)
    points = np.empty(shape, feature_type(options.dtype or "auto", [source.dtype], shape, name))
    whole_rows, gaps = np.ones(len(points), bool), np.zeros(source.width, int)

    def fill(basis: Basis, piece: tuple[slice, Read]) -> Ints | int:
        run, values = piece[0], piece[1](slice(None))
        found, counts = basis(values), 0
        if not np.isfinite(found).all():
            bad = ~np.isfinite(values)
            whole_rows[run], counts = ~bad.any(axis=1), bad.sum(axis=0)
            found = basis(np.where(bad, basis.medians.astype(found.dtype), values))
        with converting(name):
            points[run] = found
        return counts

    pieces, threads = list(source.pieces()), min(thread_count(None), _MOST_THREADS)
    for _, counts in run_tasks(fill, basis, pieces, n_jobs=threads, progress=progress):
        gaps += counts
    return Projected(points, basis, source, whole_rows, gaps, [note], not given)


def mended(
    done: Projected, options: Options, table: Table, columns: Mapping[str, Column]
) -> Projected:
    """What ``missing`` asks for. Its ``whole_rows`` are then the rows to keep."""
    name, place = table.name, table.place
    gaps, features, rows = done.gaps, done.basis.features, np.flatnonzero(~done.whole_rows)
    if not len(rows):
        return done
    what = counted(int(gaps.sum()), "missing or non-numeric cell")
    which = listed(compress(features, gaps))
    if options.missing == "impute":
        note = f"Imputed {what} with the median of the components' sample, in {which}."
        done = done._replace(whole_rows=np.ones_like(done.whole_rows))
    elif options.missing == "drop_rows":
        note = f"Dropped {counted(len(rows), 'row')} with {what}, the first at {place(rows[0])}."
    elif options.missing == "drop_columns" and not gaps.all() and done.is_new:
        note = f"Dropped {counted(int((gaps > 0).sum()), 'column')} with {what}: {which}."
        rest = list(compress(features, gaps == 0))
        done = project(done.source[:, gaps == 0], rest, {}, options, name)
    else:
        values = done.source[rows[:_ROWS_REPORTED]]

        def describe(row: int, at: int) -> BadCell:
            column = columns.get(features[at])
            content = str(values[row, at]) if column is None else column.cell(rows[row])
            return BadCell(place(rows[row]), features[at], content)

        cells = first_cells(~np.isfinite(values), describe)
        raise report(f"{name} has {what}", int(gaps.sum()), cells, list(REMEDIES))
    return done._replace(notes=[note, *done.notes])


def with_components(bags: Bags, options: Options, given: Mapping[str, Any]) -> Bags:
    """``project``, for bags that are in memory. Those that have components stay as they are."""
    name, features = bags.name or "This", bags.feature_names.tolist()
    if component_sets(features):
        if not given and (options.components or 0) < bags.n_features:
            raise DataError(f"{name} has components already. Leave out components (--components).")
        return bags
    done = project(Sliced.of(bags.instances), features, given, options, name)
    schema, names = Schema.of(bags.schema or {}), done.basis.names
    binding = {**schema.options, "components": options.components}
    return bags.replace(
        instances=done.points,
        dtype=done.points.dtype,
        feature_names=names,
        imputed=None,
        notes=[*bags.notes, *done.notes],
        schema=replace(schema, projection=done.basis.plain(), options=binding).plain(),
    )


def projection_of(bags: Bags) -> Mapping[str, Any]:
    """As their schema holds it, and empty if their features are no components."""
    return Schema.of(bags.schema or {}).projection


def projected_like(known: BagsLike, new: BagsLike) -> BagsLike:
    """New bags with all the features, on the known bags' components. Others stay as they are."""
    if not isinstance(known, Bags) or not (projection := projection_of(known)):
        return new
    bags = as_bags(new)
    if bags.n_features < len(projection["features"]) and not are_named(bags.feature_names):
        return new
    return with_components(bags, Options(components=known.n_features), projection)
