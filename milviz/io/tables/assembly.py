"""The step that guesses nothing: from a table and its schema to bags."""

import re
from dataclasses import replace
from itertools import compress
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from milviz.arrays import AnyArray, Bools, Floats, Ints
from milviz.bags import Bags
from milviz.bags.checks import is_text, read_only, spread
from milviz.bags.events import event_note
from milviz.bags.grouping import patient_column
from milviz.bags.metadata import KINDS, LABEL, column_keys
from milviz.bags.types import ColumnType
from milviz.errors import DataError
from milviz.io.options import ROLES, Options
from milviz.io.precision import exact_type, feature_type
from milviz.io.projecting import mended, project
from milviz.io.schema import Schema
from milviz.io.sliced import Sliced
from milviz.io.tables import metadata
from milviz.io.tables.column import Column, as_text, combined
from milviz.io.tables.features import feature_columns
from milviz.io.tables.gathering import gather
from milviz.io.tables.keys import column_for
from milviz.io.tables.labelling import NoSuchBags, classes_of, usual_spellings
from milviz.io.tables.missing import BadCell, first_cells, mend, report
from milviz.io.tables.notes import notes_on_columns, notes_on_roles
from milviz.io.tables.patterns import range_in_bags
from milviz.io.tables.table import Table
from milviz.runtime.parallel import Progress
from milviz.runtime.wording import counted, listed, shortened

_ROUNDED_ID = re.compile(r"[0-9][.,][0-9]{1,5}E\+[0-9]+")
# Beside classes of at least so many bags, a class of one may be a slip.
_USUAL_CLASS = 5


def assemble(
    table: Table, schema: Schema, options: Options, progress: Progress | None = None
) -> Bags:
    """Of the options, only ``missing``, ``labelled``, ``dtype`` and ``components`` play a part."""
    bags = _Assembly(table, schema, options).run(progress)
    if "group" not in schema.roles and schema.origins.get("group") == "user":
        # The user says that the bags are independent, so no column may group them later.
        return bags.replace(groups=bags.ids) if patient_column(bags) else bags
    return bags


class _Assembly:
    def __init__(self, table: Table, schema: Schema, options: Options) -> None:
        self.table, self.schema, self.options = table, schema, options
        parts = list(map(self._column, schema.bag))
        self.bag = combined(parts) if len(parts) > 1 else parts[0]
        self.roles = {role: self._column(name) for role, name in schema.roles.items()}
        self.roles["bag"] = self.bag
        self.notes = [*table.notes, *notes_on_roles(schema)]
        self.rows: Bools = np.ones(table.n_rows, dtype=bool)
        # The rows, bag by bag. NumPy sorts the narrowest integers several times faster.
        narrow = (self.bag.codes + 1).astype(np.min_scalar_type(len(self.bag.distinct)))
        self.order = np.argsort(narrow, kind="stable")
        self.per_bag: dict[str, AnyArray] = {}
        self.per_row: dict[str, AnyArray] = {}
        self.wanted: Bools = np.ones(len(self.bag.distinct), dtype=bool)

    def run(self, progress: Progress | None) -> Bags:
        self._require("bag", self.bag.codes < 0)
        if rounded := list(filter(_ROUNDED_ID.fullmatch, self.bag.distinct)):
            raise DataError(
                f"{self.table.name}: a spreadsheet has rounded the ids {listed(rounded, 3)}, which "
                f"can merge bags. Export the file again, with {self.bag.name} as text."
            )
        self._read_labels()
        self._read_groups()
        for ids_of in dict.fromkeys(filter(None, map(self.roles.get, ("bag", "group")))):
            self._note_odd_spellings(ids_of)
        self._read_instance_details()
        values, names = self._read_features(progress)
        is_kept = self.rows[self.order]
        if not is_kept.any():
            raise DataError(f"{self.table.name}: every row has a missing cell, so none is left.")
        rows = self.order[is_kept]
        sizes = np.bincount(self.bag.codes[self.rows], minlength=len(self.bag.distinct))
        ids = self.bag.texts(np.arange(len(sizes)))
        if lost := ids[(sizes == 0) & self.wanted].tolist():
            self.notes.append(f"No rows are left of {counted(len(lost), 'bag')}: {listed(lost)}.")
        details: dict[str, Any] = {key: column[rows] for key, column in self.per_row.items()}
        is_whole = np.array_equal(rows, np.arange(self.table.n_rows))
        if self.table.source_rows is not None:
            details["source_rows"] = self.table.source_rows[rows]
        elif not is_whole:
            details["source_rows"] = rows
        if (thumbnails := self.table.thumbnails) is not None:
            details["thumbnails"] = read_only(thumbnails if is_whole else thumbnails[rows])
        details |= {key: column[sizes > 0] for key, column in self.per_bag.items()}
        if "events" in details:
            time, event = (self.schema.roles[role] for role in ("label", "event"))
            coding, groups = dict(self.schema.event_coding), details.get("groups")
            self.notes.append(event_note(time, event, coding, details["events"], groups))
        details |= self._read_metadata(rows, sizes > 0)
        keys = column_keys({"labels": None} | details)
        sources = {
            key: self.schema.roles["label"] if key == LABEL and kind == "labels" else name
            for key, (kind, name) in keys.items()
        }
        types = self.schema.types
        bags = Bags.from_instances(
            values if is_kept.all() else values[is_kept],
            sizes[sizes > 0],
            ids=ids[sizes > 0],
            feature_names=names,
            dtype=values.dtype,
            label_name=sources.get(LABEL, "") if "labels" in details else "",
            name=PurePosixPath(self.table.name).stem,
            notes=[*self.notes, *notes_on_columns(self.schema)],
            types={key: types[name] for key, name in sources.items() if name in types},
            **details,
        )
        return bags.replace(schema=self._completed(bags, sources).plain())

    def _column(self, name: str) -> Column:
        column, given = column_for(self.table, name), self.schema.types.get(name)
        if given is None or column.declared == given:
            return column
        return replace(column, declared=ColumnType.of(given, name))

    def _completed(self, bags: Bags, sources: dict[str, str]) -> Schema:
        """The schema with the types that the bags gave to their columns, and their classes."""
        schema = self.schema
        types = {name: bags.types[key].plain for key, name in sources.items()}
        levels = dict(schema.levels)
        if bags.labels is not None and is_text(bags.labels):
            levels.setdefault(schema.roles["label"], bags.classes.tolist())
        return replace(schema, types={**schema.types, **types}, levels=levels)

    def _require(self, role: str, lacking: Bools) -> None:
        """Report, or drop, the rows that have nothing for ``role``. It cannot be imputed."""
        lacking = lacking & self.rows
        if not lacking.any():
            return
        column, count = self.roles[role], int(lacking.sum())
        what = f"{counted(count, 'row')} with no {ROLES[role]}"
        cells = first_cells(
            lacking[:, None],
            lambda row, _: BadCell(self.table.place(row), column.name, column.cell(row)),
        )
        if self.options.missing != "drop_rows":
            if role in ("label", "event", "group"):
                bags = self.bag.texts(np.unique(self.bag.codes[lacking]))
                what += f", in bag {listed(bags)}"
            error = report(f"{self.table.name} has {what}", count, cells, ["drop_rows"])
            if (
                role in ("label", "event")
                and lacking[self.bag.codes == self.bag.codes[lacking][0]].all()
            ):
                error.unlabelled_bags = True
                error.args = (f"{error} labelled=True (--labelled) sets such bags aside.",)
            raise error
        self.rows &= ~lacking
        self.notes.append(f"Dropped {what}, the first at {cells[0].place}.")

    def _range(self, codes: Ints) -> tuple[Ints, Ints]:
        rows = slice(None) if self.rows.all() else self.rows
        return range_in_bags(codes[rows], self.bag.codes[rows], len(self.bag.distinct))

    def _mixture(self, role: str, codes: Ints, mixed: Bools) -> DataError:
        column, bag = self.roles[role], int(mixed.argmax())
        rows = np.flatnonzero((self.bag.codes == bag) & (codes >= 0))
        pair = rows[0], rows[(codes[rows] != codes[rows[0]]).argmax()]
        found = " and ".join(f"{column.cell(row)} at {self.table.place(row)}" for row in pair)
        other = " If 0 and 1 label the instances, choose it as the instance label too."
        return DataError(
            f"{self.table.name}: bag {self.bag.distinct[bag]} has more than one {role} in "
            f"{column.name}: {found}. Correct the file, or choose another {role} column or none. "
            "If the bags' ids repeat, choose several columns that together name a bag."
            f"{other if role == 'label' and column.is_binary else ''}"
        )

    def _read_labels(self) -> None:
        column = self.roles.get("label")
        if column is None:
            self._choose_bags(has_label=~self.wanted)
            return
        classes = classes_of(column, self.schema.levels.get(column.name, ()))
        lowest, highest = self._range(classes.codes)
        events = self._events()
        self._choose_bags(has_label=(highest >= 0) & (events is None or events >= 0))
        if not is_text(classes.values):
            self._note_odd_numbers(column)
        if not len(classes.values):
            self.notes.append(f"{column.name} is empty, so the bags are unlabelled.")
        if not len(classes.values) or self.options.labelled is False:
            return
        self.notes += classes.notes
        self._require("label", highest[self.bag.codes] < 0)
        if events is not None:
            self._require("event", events[self.bag.codes] < 0)
            self.per_bag["events"] = events > 0
        if (mixed := lowest != highest).any():
            if not classes.is_binary or self.schema.roles.get("instance_label") != column.name:
                raise self._mixture("label", classes.codes, mixed)
            self._require("label", classes.codes < 0)
            self.notes.append(
                f"{column.name} is mixed within {counted(int(mixed.sum()), 'bag')}, first in bag "
                f"{self.bag.distinct[mixed.argmax()]}, so it was read as instance labels: a bag "
                "has label 1 if any of its instances has."
            )
        elif blank := int((classes.codes[self.rows] < 0).sum()):
            self.notes.append(f"Gave {counted(blank, 'row')} with no label that of their bag.")
        self.per_bag["labels"] = classes.values[highest]
        counts = np.bincount(highest[highest >= 0])
        is_lone = (counts == 1).sum() == 1 and (counts >= _USUAL_CLASS).sum() == len(counts) - 1 > 1
        if is_lone and is_text(classes.values):
            odd = self._cells(column, classes.codes == counts.argmin())
            self.notes.append(
                f"{column.name} has {odd}, which makes a class of one bag. If that is a slip, "
                "correct or empty it."
            )

    def _events(self) -> Ints | None:
        """For each bag 1 if its event came, 0 if its time is censored, and -1 if unknown."""
        if (column := self.roles.get("event")) is None:
            return None
        classes = classes_of(column)
        meanings = [int(self.schema.event_coding.get(each, -1)) for each in classes.texts]
        codes = np.array([*meanings, -1])[classes.codes]
        lowest, highest = self._range(codes)
        if (lowest != highest).any():
            raise self._mixture("event", codes, lowest != highest)
        return highest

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
        if (column := self.roles.get("group")) is None:
            return
        if self.schema.origins["group"] == "values":
            # Nobody said that every bag has one, so a bag without stands alone.
            each = metadata.of_each_bag(metadata.coded(column, as_words=True), self.bag)
            if each is not None:
                alone = np.add("bag ", self.bag.texts(np.arange(len(each))))
                named = metadata.decoded(column, True, each)
                self.per_bag["groups"] = np.where(np.isnan(each), alone, named)
                return
        lowest, highest = self._range(column.codes)
        self._require("group", highest[self.bag.codes] < 0)
        if (lowest != highest).any():
            raise self._mixture("group", column.codes, lowest != highest)
        self.per_bag["groups"] = column.texts(highest)

    def _read_instance_details(self) -> None:
        roles = self.roles
        if (column := roles.get("instance_name")) is not None:
            self.per_row["instance_names"] = column.texts(column.codes)
        if (column := roles.get("instance_label")) is not None:
            classes = classes_of(column)
            if (classes.codes[self.rows] < 0).any() or not len(classes.values):
                described = {**self.schema.metadata, column.name: "some labels"}
                self.schema = replace(self.schema, metadata=described)
            else:
                self.per_row["instance_labels"] = spread(classes.values, classes.codes)
        if "x" in roles:
            for axis in "xy":
                self._require(axis, ~np.isfinite(roles[axis].numbers))
            self.per_row["coordinates"] = np.column_stack([roles["x"].numbers, roles["y"].numbers])

    def _read_features(self, progress: Progress | None) -> tuple[Floats, list[str]]:
        table, schema = self.table, self.schema
        sources = feature_columns(table, schema, self.notes)
        columns, wanted = list(sources), set(schema.matrix)
        matrix, is_wanted = table.matrix, [name in wanted for name in table.names_in_matrix]
        if matrix is not None and not all(is_wanted):
            matrix = matrix[:, is_wanted] if wanted else None
        shown = [*(column.name for column in columns), *schema.matrix]
        if not shown:
            remedy = "Words can give features: choose a text column, or categories to keep."
            axes = [schema.roles[axis] for axis in "xy" if axis in schema.roles]
            beside = f" beside the coordinates {listed(axes)}" if axes else ""
            lacks = f"{table.name} has no numeric features{beside}."
            raise DataError(" ".join([lacks, *notes_on_columns(schema), remedy]))
        if self.options.components:
            return self._read_components(sources, matrix, shown, progress)
        assert not isinstance(matrix, Sliced)
        stored = [each.dtype for each in (*columns, matrix) if each is not None]
        dtype = feature_type(self.options.dtype, stored, (table.n_rows, len(shown)), table.name)
        values = gather(columns, matrix, self.order, dtype, table.name)

        def describe(row: int, at: int) -> BadCell:
            in_file = int(self.order[row])
            content = columns[at].cell(in_file) if at < len(columns) else as_text(values[row, at])
            return BadCell(table.place(in_file), shown[at], content)

        values, rows, kept, notes, imputed = mend(
            values, shown, self.options.missing, table.name, describe
        )
        if not kept.any():
            raise DataError(f"{table.name}: every feature has a missing cell, so none is left.")
        self.rows[self.order[~rows]] = False
        self.notes += notes
        if imputed is not None:
            self.per_row["imputed"] = imputed[np.argsort(self.order)]
        self._keep_features(sources, kept)
        names = list(compress(shown, kept))
        if not schema.has_header:
            names = [f"f{number + 1}" for number in range(len(names))]
        return values if kept.all() else values[:, kept], names

    def _keep_features(self, sources: dict[Column, str], kept: Bools) -> None:
        if not kept.all():
            features = dict.fromkeys(compress(sources.values(), kept))
            in_matrix = list(compress(self.schema.matrix, kept[len(sources) :]))
            self.schema = replace(self.schema, features=list(features), matrix=in_matrix)

    def _read_components(
        self, sources: dict[Column, str], matrix: Any, shown: list[str], progress: Progress | None
    ) -> tuple[Floats, list[str]]:
        table, schema, source = self.table, self.schema, matrix
        if columns := list(sources):
            stored = exact_type(column.dtype for column in columns)
            values = gather(columns, None, np.arange(table.n_rows), stored, table.name)
            source = values if matrix is None else Sliced.of(matrix).after(values)
        names = shown if schema.has_header else [f"f{at + 1}" for at in range(len(shown))]
        done = project(
            Sliced.of(source), names, schema.projection, self.options, table.name, progress
        )
        done = mended(done, self.options, table, dict(zip(names, columns, strict=False)))
        self.rows &= done.whole_rows
        self.notes += done.notes
        self.schema = replace(schema, projection=done.basis.plain())
        self._keep_features(sources, np.isin(names, done.basis.features))
        return gather([], done.points, self.order, done.points.dtype, table.name), done.basis.names

    def _read_metadata(self, rows: Ints, bags: Bools) -> dict[str, dict[str, AnyArray]]:
        found: dict[str, dict[str, AnyArray]] = {kind: {} for kind in KINDS}
        words, per_bag = set(self.schema.words), set(self.schema.per_bag)
        for name in self.schema.metadata:
            column = self._column(name)
            as_words = name in words or (
                name in self.schema.roles.values() and column.kind == "text"
            )
            values = metadata.coded(column, as_words)
            if not as_words:
                self._note_odd_numbers(column)
            if name in per_bag and (each := metadata.of_each_bag(values, self.bag)) is not None:
                found["metadata"][name] = metadata.decoded(column, as_words, each[bags])
                if (odd := metadata.outvoted(values, each, self.bag)).any():
                    self.notes.append(
                        f"{name} has one value for each bag, but for {self._cells(column, odd)}. "
                        "Each bag has its commonest value. If that is wrong, correct the file."
                    )
                elif as_words:
                    self._note_odd_spellings(column)
            else:
                found["instance_metadata"][name] = metadata.decoded(column, as_words, values[rows])
        return found

    def _note_odd_numbers(self, column: Column) -> None:
        if (odd := metadata.no_numbers(column)).any():
            self.notes.append(
                f"{column.name} holds numbers, but for {self._cells(column, odd)}. Such a cell "
                "counts as missing. Write a number there, or make the column's type a category."
            )

    def _note_odd_spellings(self, column: Column) -> None:
        """They are not merged, since ids and genotypes may differ in letter case alone."""
        usual = usual_spellings(column)
        is_odd = np.array([*map(str.__ne__, column.distinct, usual), False])
        if (odd := is_odd[column.codes]).any():
            self.notes.append(
                f"{column.name} has {self._cells(column, odd)}, which is kept apart from "
                f'"{shortened(usual[column.codes[odd.argmax()]])}". If they are the same, correct '
                "the file."
            )

    def _cells(self, column: Column, which: Bools) -> str:
        rows = np.flatnonzero(which)
        firsts = rows[np.sort(np.unique(column.codes[rows], return_index=True)[1])][:3]
        bags = np.unique(self.bag.codes[rows])
        # Such a value may come from a joined table, and is then in none of these rows.
        if column.use != "unknown" and np.isin(self.bag.codes, bags).sum() == len(rows):
            values = [f'"{shortened(column.cell(row))}"' for row in firsts]
            return f"{listed(values)} in bag {listed(self.bag.texts(bags), 3)}"
        cells = [f'"{shortened(column.cell(row))}" at {self.table.place(row)}' for row in firsts]
        more = len(rows) - len(firsts)
        return ", ".join(cells) + (f" and {counted(more, 'more cell')}" if more else "")
