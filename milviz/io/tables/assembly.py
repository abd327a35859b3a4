"""From a table and its layout to bags, with a note on everything that was left out or changed."""

import re
from collections import defaultdict
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from milviz.arrays import AnyArray, Bools, Floats, Ints
from milviz.bags import Bags
from milviz.bags.checks import read_only
from milviz.bags.metadata import KINDS
from milviz.errors import DataError
from milviz.io.options import ROLES, Options, ask
from milviz.io.precision import feature_type
from milviz.io.tables.column import Column, as_text
from milviz.io.tables.gathering import gather
from milviz.io.tables.labelling import NoSuchBags, classes_of, range_in_bags
from milviz.io.tables.layout import Layout
from milviz.io.tables.metadata import describe_bags, metadata_of
from milviz.io.tables.missing import BadCell, first_cells, mend, report
from milviz.io.tables.screening import (
    ASKED,
    NO_FEATURE,
    doubts_about,
    has_few_values,
    recoded_labels,
)
from milviz.io.tables.sentences import prose_columns
from milviz.io.tables.table import Table
from milviz.runtime.wording import counted, listed

_PROBE = 200
_DESCRIBES_BAGS = "one value for each bag. To use such a column as a feature, choose to keep it"
_ROUNDED_ID = re.compile(r"[0-9][.,][0-9]{1,5}E\+[0-9]+")


def assemble(table: Table, layout: Layout, options: Options) -> Bags:
    prose = [column.name for column in prose_columns(table)] if options.text is None else []
    if prose and _lacks_features(table, layout):
        question = f"Which column's text should give the features? Candidates: {listed(prose)}."
        raise ask(table.name, "text", question, prose)
    if role := layout.undecided:
        columns = "" if layout.candidates else f" The columns are: {listed(table.names, 12)}."
        none = "" if role == "bag" else ', or "" if there is none'
        choices = [column.name for column in layout.candidates] or table.names
        raise ask(table.name, role, f"{layout.question}{columns}", choices, none)
    return _Assembly(table, layout, options).run()


def _lacks_features(table: Table, layout: Layout) -> bool:
    if layout.undecided == "bag":
        return all(column.is_discrete for column in table.columns)
    return not layout.undecided and not layout.features


class _Assembly:
    def __init__(self, table: Table, layout: Layout, options: Options) -> None:
        self.table, self.layout, self.options = table, layout, options
        self.bag = layout.roles["bag"]
        self.notes = [*table.notes, *layout.notes]
        self.left_out = {column.name: reason for column, reason in layout.left_out.items()}
        self.rows: Bools = np.ones(table.n_rows, dtype=bool)
        # The rows, bag by bag. NumPy sorts the narrowest integers several times faster.
        narrow = (self.bag.codes + 1).astype(np.min_scalar_type(len(self.bag.distinct)))
        self.order = np.argsort(narrow, kind="stable")
        self.per_bag: dict[str, AnyArray] = {}
        self.per_row: dict[str, AnyArray] = {}
        self.metadata = layout.metadata
        self.kept_aside: set[str] = set()
        self.wanted: Bools = np.ones(len(self.bag.distinct), dtype=bool)

    def run(self) -> Bags:
        self._require("bag", self.bag.codes < 0)
        if not self.bag.distinct:
            raise DataError(f"{self.table.name}: the bag column, {self.bag.name}, is empty.")
        self._read_labels()
        self._read_groups()
        self._read_instance_details()
        values, names = self._read_features()
        is_kept = self.rows[self.order]
        if not is_kept.any():
            raise DataError(f"{self.table.name}: every row has a missing cell, so none is left.")
        sizes = np.bincount(self.bag.codes[self.rows], minlength=len(self.bag.distinct))
        ids = self.bag.texts(np.arange(len(sizes)))
        if lost := ids[(sizes == 0) & self.wanted].tolist():
            self.notes.append(f"No rows are left of {counted(len(lost), 'bag')}: {listed(lost)}.")
        details: dict[str, Any] = {
            key: column[self.order[is_kept]] for key, column in self.per_row.items()
        }
        if (thumbnails := self.table.thumbnails) is not None:
            is_whole = np.array_equal(rows := self.order[is_kept], np.arange(len(thumbnails)))
            details["thumbnails"] = read_only(thumbnails if is_whole else thumbnails[rows])
        details |= {key: column[sizes > 0] for key, column in self.per_bag.items()}
        details |= self._read_metadata(self.order[is_kept], sizes[sizes > 0])
        return Bags.from_instances(
            values if is_kept.all() else values[is_kept],
            sizes[sizes > 0],
            ids=ids[sizes > 0],
            feature_names=names,
            dtype=values.dtype,
            name=PurePosixPath(self.table.name).stem,
            notes=[*self.notes, *self._doubts(), *self._notes_on_columns()],
            **details,
        )

    def _require(self, role: str, lacking: Bools) -> None:
        """Report, or drop, the rows that have nothing for ``role``. It cannot be imputed."""
        lacking = lacking & self.rows
        if not lacking.any():
            return
        column, count = self.layout.roles[role], int(lacking.sum())
        what = f"{counted(count, 'row')} with no {ROLES[role]}"
        cells = first_cells(
            lacking[:, None],
            lambda row, _: BadCell(self.table.place(row), column.name, column.cell(row)),
        )
        if self.options.missing != "drop_rows":
            if role in ("label", "group"):
                bags = self.bag.texts(np.unique(self.bag.codes[lacking]))
                what += f", in bag {listed(bags)}"
            error = report(f"{self.table.name} has {what}", count, cells, ["drop_rows"])
            if role == "label" and lacking[self.bag.codes == self.bag.codes[lacking][0]].all():
                error.unlabelled_bags = True
                error.args = (f"{error} labelled=True (--labelled) sets such bags aside.",)
            raise error
        self.rows &= ~lacking
        self.notes.append(f"Dropped {what}, the first at {cells[0].place}.")

    def _range(self, codes: Ints) -> tuple[Ints, Ints]:
        rows = slice(None) if self.rows.all() else self.rows
        return range_in_bags(codes[rows], self.bag.codes[rows], len(self.bag.distinct))

    def _mixture(self, role: str, codes: Ints, mixed: Bools) -> DataError:
        column, bag = self.layout.roles[role], int(mixed.argmax())
        rows = np.flatnonzero((self.bag.codes == bag) & (codes >= 0))
        pair = rows[0], rows[(codes[rows] != codes[rows[0]]).argmax()]
        found = " and ".join(f"{column.cell(row)} at {self.table.place(row)}" for row in pair)
        return DataError(
            f"{self.table.name}: bag {self.bag.distinct[bag]} has more than one {role} in "
            f"{column.name}: {found}. Correct the file, or choose another {role} column or none. "
            "If the bags' ids repeat, choose several columns that together name a bag."
        )

    def _read_labels(self) -> None:
        column = self.layout.roles.get("label")
        if column is None:
            self._choose_bags(has_label=~self.wanted)
            return
        classes = classes_of(column)
        lowest, highest = self._range(classes.codes)
        self._choose_bags(has_label=highest >= 0)
        if not len(classes.values):
            self.notes.append(f"{column.name} is empty, so the bags are unlabelled.")
        if not len(classes.values) or self.options.labelled is False:
            return
        self.notes += classes.notes
        self._require("label", highest[self.bag.codes] < 0)
        if (mixed := lowest != highest).any():
            if not classes.is_binary:
                raise self._mixture("label", classes.codes, mixed)
            self._require("label", classes.codes < 0)
            self.per_row["instance_labels"] = classes.values[classes.codes]
            self.notes.append(
                f"{column.name} is mixed within {counted(int(mixed.sum()), 'bag')}, first in bag "
                f"{self.bag.distinct[mixed.argmax()]}, so it was read as instance labels: a bag "
                "has label 1 if any of its instances has."
            )
        elif blank := int((classes.codes[self.rows] < 0).sum()):
            self.notes.append(f"Gave {counted(blank, 'row')} with no label that of their bag.")
        self.per_bag["labels"] = classes.values[highest]

    def _choose_bags(self, has_label: Bools) -> None:
        if (labelled := self.options.labelled) is None:
            return
        self.wanted = has_label == labelled
        if not self.wanted.any():
            raise NoSuchBags(
                f"{'No' if labelled else 'Every'} bag of {self.table.name} has a label."
            )
        self.rows &= self.wanted[self.bag.codes]
        if labelled and (count := int((~has_label).sum())):
            self.notes.append(f"Set aside {counted(count, 'bag')} with no label, to be predicted.")

    def _read_groups(self) -> None:
        if (column := self.layout.roles.get("group")) is None:
            return
        lowest, highest = self._range(column.codes)
        self._require("group", highest[self.bag.codes] < 0)
        if (lowest != highest).any():
            raise self._mixture("group", column.codes, lowest != highest)
        self.per_bag["groups"] = column.texts(highest)

    def _read_instance_details(self) -> None:
        roles = self.layout.roles
        if (column := roles.get("instance_name")) is not None:
            self.per_row["instance_names"] = column.texts(column.codes)
        if (column := roles.get("instance_label")) is not None:
            classes = classes_of(column)
            if (classes.codes[self.rows] < 0).any() or not len(classes.values):
                self.left_out[column.name] = "instance labels, but not for every instance"
                self.metadata.append(column)
            else:
                self.per_row["instance_labels"] = classes.values[classes.codes]
        if "x" in roles:
            for axis in "xy":
                self._require(axis, ~np.isfinite(roles[axis].numbers))
            self.per_row["coordinates"] = np.column_stack([roles["x"].numbers, roles["y"].numbers])

    def _read_features(self) -> tuple[Floats, list[str]]:
        table, columns = self.table, self.layout.features
        in_matrix = table.names_in_matrix
        names = [column.name for column in columns] + in_matrix
        if not table.has_header:
            names = [f"f{number + 1}" for number in range(len(names))]
        shown = [column.name for column in columns] + in_matrix
        ignored = set(self.options.ignore) & set(in_matrix)
        self.left_out |= dict.fromkeys(sorted(map(str, ignored)), ASKED)
        chosen = np.array([name not in ignored for name in shown], dtype=bool)
        if not chosen.any():
            raise DataError(
                " ".join([f"{table.name} has no numeric features.", *self._notes_on_columns()])
            )
        stored = [each.dtype for each in (*columns, table.matrix) if each is not None]
        dtype = feature_type(self.options.dtype, stored, (table.n_rows, len(names)), table.name)
        values = gather(columns, table.matrix, self.order, dtype, table.name)
        chosen &= ~self._bag_descriptions(values, shown, chosen)
        chosen &= ~self._label_copies(values, shown, chosen)
        positions = np.flatnonzero(chosen)

        def describe(row: int, at: int) -> BadCell:
            at, in_file = positions[at], int(self.order[row])
            content = columns[at].cell(in_file) if at < len(columns) else as_text(values[row, at])
            return BadCell(table.place(in_file), shown[at], content)

        mended, rows, kept, notes, imputed = mend(
            values if chosen.all() else values[:, chosen],
            [shown[at] for at in positions],
            self.options.missing,
            table.name,
            describe,
        )
        if not kept.any():
            raise DataError(f"{table.name}: every feature has a missing cell, so none is left.")
        self.rows[self.order[~rows]] = False
        self.notes += notes
        if imputed is not None:
            self.per_row["imputed"] = imputed[np.argsort(self.order)]
        return mended if kept.all() else mended[:, kept], [names[at] for at in positions[kept]]

    def _bag_descriptions(self, values: Floats, names: list[str], chosen: Bools) -> Bools:
        """A column such as age tells no instances apart, and one such as pIC50 is the answer."""
        table, columns = self.table, self.layout.features
        if not table.has_header or table.declares_features:
            return np.zeros(len(names), dtype=bool)
        found = chosen & describe_bags(values, names, self.bag.codes[self.order])
        found &= ~np.isin(names, self._kept_names())
        found &= not (found == chosen).all()
        for at in np.flatnonzero(found):
            in_file = values[np.argsort(self.order), at]
            self.metadata.append(columns[at] if at < len(columns) else Column(names[at], in_file))
            self.left_out[names[at]] = _DESCRIBES_BAGS
        return found

    def _read_metadata(self, rows: Ints, sizes: Ints) -> dict[str, dict[str, AnyArray]]:
        found: dict[str, dict[str, AnyArray]] = {kind: {} for kind in KINDS}
        for column in self.metadata:
            if read := metadata_of(column, rows, sizes):
                found[read[0]][column.name] = read[1]
            else:
                self.left_out[column.name] = "too much text to keep"
        self.kept_aside = {name for columns in found.values() for name in columns}
        return found

    def _label_copies(self, values: Floats, names: list[str], chosen: Bools) -> Bools:
        """With under two bags a class, any feature might follow the label, so none is a copy."""
        nothing = np.zeros(len(names), dtype=bool)
        classes, of_bag = np.unique(self.per_bag.get("labels", []), return_inverse=True)
        if not 1 < len(classes) <= len(of_bag) // 2 or not self.rows.any():
            return nothing
        first_rows = values[:_PROBE][self.rows[self.order[:_PROBE]]]
        if not has_few_values(first_rows, len(classes)).any():
            return nothing
        rows, owners = np.flatnonzero(self.rows[self.order]), self.bag.codes[self.order]
        copies = chosen & recoded_labels(values, rows, of_bag[owners])
        copies &= ~np.isin(names, self._kept_names())
        if (copies == chosen).all():
            return nothing
        self.left_out |= {names[at]: "a copy of the label" for at in np.flatnonzero(copies)}
        return copies

    def _kept_names(self) -> list[str]:
        table = self.table
        return [
            str(key) if key in table.names_in_matrix else table.names[table.find(key)]
            for key in self.options.keep
        ]

    def _doubts(self) -> list[str]:
        settled = {*self.left_out, *self._kept_names()}
        outer = (column for column in self.layout.features if column not in self.layout.inner)
        unsure = [c for c in outer if c.use == "unknown" and c.name not in settled]
        doubts = doubts_about(unsure, self.bag)
        if self.options.text is None and (prose := prose_columns(self.table)):
            doubts.append(
                f"The words in {prose[0].name} are not among the features. To compare the bags by "
                "them instead, choose it as the text column."
            )
        if rounded := list(filter(_ROUNDED_ID.fullmatch, self.bag.distinct)):
            doubts.append(
                f"A spreadsheet seems to have rounded the ids {listed(rounded, 3)}, which may have "
                "merged bags. Save the ids as text."
            )
        return doubts

    def _notes_on_columns(self) -> list[str]:
        by_reason = defaultdict(list)
        for name, reason in self.left_out.items():
            by_reason[name in self.kept_aside, reason].append(name)
        notes = []
        for (is_kept, reason), names in by_reason.items():
            which = listed(names, 20)
            fate = f"Kept {which} as metadata" if is_kept else f"Left out {which}"
            notes.append(f"{fate}." if reason == NO_FEATURE else f"{fate}: {reason}.")
        return notes
