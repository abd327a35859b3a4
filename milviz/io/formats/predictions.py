"""Tables of a model's predictions, such as CLAM's, made ready to be joined to the bags."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from milviz.bags.outputs import names_a_model_output
from milviz.io.files import File
from milviz.io.formats.paths import SPLITS
from milviz.io.tables.column import Column
from milviz.io.tables.table import Table
from milviz.runtime.wording import counted

_FOLD = re.compile("fold_[0-9]+")
_PROBABILITY = re.compile("p_[0-9]+")


def with_predictions(files: Sequence[File], tables: Sequence[Table]) -> list[Table]:
    """One folder's folds are one model, and two folders' columns are never merged."""
    found = dict(zip(files, map(_by_class, tables), strict=True))
    outputs = {
        file: [name for name in table.names if _is_output(name)] for file, table in found.items()
    }
    folders = {file.path.parent for file in files if outputs[file]}
    for folder in folders:
        own = [file for file in files if file.path.parent == folder and outputs[file]]
        if folds := [f for f in own if _FOLD.fullmatch(f.path.stem) and "Y_hat" in outputs[f]]:
            found |= zip(folds, _averaged([found[file] for file in folds]), strict=True)
    if len({folder.name for folder in folders} - SPLITS) < 2:
        return list(found.values())
    are_distinct = len({folder.name for folder in folders}) == len(folders)
    models = {each: each.name if are_distinct else str(each) for each in folders}
    return [_renamed(found[f], outputs[f], models.get(f.path.parent, "")) for f in files]


def _is_output(name: str) -> bool:
    return name.startswith("p_") or names_a_model_output(name)


def _renamed(table: Table, titles: list[str], model: str) -> Table:
    columns = [
        replace(each, name=f"{each.name} ({model})") if each.name in titles else each
        for each in table.columns
    ]
    return replace(table, columns=columns)


def _by_class(table: Table) -> Table:
    """In the table of CLAM's heatmaps, p_0 is of the likeliest class, which Pred_0 names."""
    columns = dict(zip(table.names, table.columns, strict=True))
    ranks = [name[2:] for name in table.names if _PROBABILITY.fullmatch(name)]
    if not ranks or not all(f"Pred_{rank}" in columns for rank in ranks):
        return table
    classes = np.array([columns[f"Pred_{rank}"].words for rank in ranks])
    shares = np.array([columns.pop(f"p_{rank}").numbers for rank in ranks])
    added = [
        Column(f"p_{each}", np.fmax.reduce(np.where(classes == each, shares, np.nan)))
        for each in sorted(set(classes.flat) - {""})
    ]
    return replace(table, columns=[*columns.values(), *added]).noting(
        f"{table.name} ranks each bag's classes, so its probabilities were sorted by class."
    )


def _averaged(folds: list[Table]) -> list[Table]:
    """CLAM draws each fold's test slides anew, so a slide may be in several. It gets their mean."""
    titles = [name for name in folds[0].names if _PROBABILITY.fullmatch(name)]
    if not titles or any(each.names != folds[0].names for each in folds):
        return folds
    ids = np.concatenate([each.columns[0].words for each in folds])
    _, slides, counts = np.unique(ids, return_inverse=True, return_counts=True)
    if counts.max() == 1:
        return folds
    means = {}
    for title in titles:
        shares = np.concatenate([each.columns[each.find(title)].numbers for each in folds])
        means[title] = (np.bincount(slides, shares) / counts)[slides]
    means["Y_hat"] = np.argmax(list(means.values()), axis=0)
    tables, start = [], 0
    for table in folds:
        own, start = slice(start, start + table.n_rows), start + table.n_rows
        columns = [
            Column(c.name, means[c.name][own]) if c.name in means else c for c in table.columns
        ]
        tables.append(replace(table, columns=columns))
    note = (
        f"For {counted(int((counts > 1).sum()), 'bag')} in {folds[0].name} and the folds beside "
        "it, the probabilities are the mean of several folds'."
    )
    return [tables[0].noting(note), *tables[1:]]
