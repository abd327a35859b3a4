"""A file as one visitor is opening it: what they have said about it, and what came of that."""

import csv
import io
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from milviz.bags import Bags
from milviz.datasets.loading import open_files
from milviz.errors import DataError
from milviz.io.files import File
from milviz.io.options import ROLES, Options
from milviz.io.schema import Schema
from milviz.runtime.parallel import Progress
from milviz.runtime.storage import ANALYSIS_SUFFIX
from milviz.ui.cache import size_of
from milviz.ui.data.networks import on_this_server

if TYPE_CHECKING:
    from milviz.analysis.value import Analysis
    from milviz.io.tables.table import Table

# A visitor cannot give a function, two belong to a second file, and the rest are the server's.
_NOT_ASKED = ("features", "usual", "match", "revision", "download", "store")
OPTION_NAMES = tuple(each.name for each in fields(Options) if each.name not in _NOT_ASKED)
_COLUMN_LISTS = ("ignore", "keep", "metadata")
_LISTS = ("bag", *_COLUMN_LISTS, "skip")
# These say what a table's columns are for, and so do not change a table whose features are known.
_OF_COLUMNS = (*ROLES, *_COLUMN_LISTS, "event_value", "types", "missing", "labelled")


@dataclass(frozen=True, eq=False)
class Opening:
    """One reading of a visitor's files. It is in no cache that other visitors can reach."""

    name: str
    files: Sequence[File]
    options: Options = field(default_factory=Options)
    upload_size: int = 0
    """The bytes that ``files`` hold in memory: none for files on disk."""
    table: "Table | None" = None
    schema: Schema | None = None
    """As far as it is settled."""
    bags: Bags | None = None
    analysis: "Analysis | None" = None
    """If the file is a saved one."""
    error: DataError | None = None
    lapsed: Sequence[str] = ()
    """Columns that were chosen earlier, and that this reading does not have."""
    is_table_current: bool = False
    """Whether ``table`` is what the files give with these options, so that they need no reading."""
    is_table_dropped: bool = False
    folder: str = "my_files"
    """What ``code`` calls the folder of files that were dropped together."""
    token: str = field(default_factory=lambda: uuid4().hex)
    """Names the files in the key of a job, which then neither holds them nor can be guessed."""

    @property
    def is_read(self) -> bool:
        return self.bags is not None or self.error is not None

    @property
    def source(self) -> str:
        return f"file {self.name}"

    @cached_property
    def total_bytes(self) -> int:
        return self.upload_size + size_of([self.table, self.bags])

    def unread(self, options: Options | None = None) -> "Opening":
        """The files alone, to be read with ``options`` or with the same ones again."""
        return Opening(
            self.name, self.files, options or self.options, self.upload_size, token=self.token
        )

    def corrected(self, option: str, value: Any) -> "Opening":
        changes = {option: value}
        if option in ROLES and value:
            # The column gives up the role that it had.
            taken = _columns(value)
            lost = (role for role in ROLES if getattr(self.options, role) in taken)
            changes = dict.fromkeys(lost) | changes
        if option in _COLUMN_LISTS:
            others = {key: getattr(self.options, key) for key in _COLUMN_LISTS}
            changes = {
                k: [n for n in each if n not in value] for k, each in others.items()
            } | changes
        if option == "label":
            changes["types"] = {k: each for k, each in self.options.types.items() if k != "label"}
            changes["event"] = None
        if option in ("label", "event"):
            changes["event_value"] = None
        if option == "pretrained":
            changes |= {"download": True, "patch_size": None}
        if option == "text" and not value:
            changes["pretrained"] = None
        return self.with_options(replace(self.options, **changes))

    def with_options(self, options: Options) -> "Opening":
        """To be read again. The two readings share a matrix that would not change."""
        others = replace(options, **{key: getattr(self.options, key) for key in _OF_COLUMNS})
        has_matrix = self.is_table_current and self.table and self.table.declares_features
        is_current = bool(has_matrix) and not options.text and others == self.options
        # With several levels of folders, the role of one decides those of the others.
        is_current &= not (self.table and "folder 2" in self.table.names)
        # If the new reading finds no table, the old one still has the controls to put that right.
        return replace(self.unread(options), table=self.table, is_table_current=is_current)

    def read(self, progress: Progress | None = None) -> "Opening":
        """Take the steps of ``milviz.load``, all of them, so that ``code`` gives the same bags."""
        from milviz.io.reading import described, steps_of, to_bags
        from milviz.io.tables.assembly import assemble

        table = schema = None
        options = replace(self.options, dtype=self.options.dtype or "auto")
        try:
            if [file.suffix for file in self.files] == [ANALYSIS_SUFFIX]:
                from milviz.analysis.value import Analysis

                analysis = Analysis.read(io.BytesIO(self.files[0].read()), self.name)
                return replace(self, bags=analysis.bags, analysis=analysis)
            options = on_this_server(options, is_upload=self.upload_size > 0)
            is_at_hand = self.is_table_current and self.table
            opening, describing, assembling = steps_of(options, progress)
            opened = is_at_hand or open_files(self.files, self.name, options, opening)
            if isinstance(opened, Bags):
                return replace(self, table=None, bags=to_bags(opened, options))
            table = opened.spread()
            rows, schema = described(table, options, describing)
            bags = assemble(rows, schema, options, assembling)
            schema = Schema.of(bags.schema or {})
            return replace(self, table=table, schema=schema, bags=bags, is_table_current=True)
        except DataError as error:
            if table is not None and (lapsed := self._lapsed(table)):
                return replace(self.unread(self._without(lapsed)).read(progress), lapsed=lapsed)
            # The frames of the error, and of its causes, would keep the file in memory.
            error.__traceback__ = error.__context__ = error.__cause__ = None
            schema = schema or getattr(error, "schema", None)
            done = replace(self, schema=schema, error=error, is_table_current=table is not None)
            return replace(done, table=table or self.table)

    def _chosen_columns(self) -> dict[str, tuple[str, ...]]:
        return {key: _columns(getattr(self.options, key)) for key in (*ROLES, *_COLUMN_LISTS)}

    def _lapsed(self, table: "Table") -> list[str]:
        from milviz.io.tables.keys import has_column

        chosen = {name for names in self._chosen_columns().values() for name in names}
        chosen |= {name for name in self.options.types if not name.startswith("label")}
        return sorted(name for name in chosen if not has_column(table, name))

    def _without(self, lapsed: Sequence[str]) -> Options:
        changes: dict[str, Any] = {
            key: [name for name in names if name not in lapsed] if key in _LISTS else None
            for key, names in self._chosen_columns().items()
            if set(names) & set(lapsed)
        }
        types = {name: each for name, each in self.options.types.items() if name not in lapsed}
        return replace(self.options, **changes, types=types)

    @property
    def _is_loose(self) -> bool:
        """Whether several files were dropped at once, so that their folder's name is not known."""
        return self.upload_size > 0 and len(self.files) > 1

    @property
    def code(self) -> str:
        """The call that gives the same bags."""
        return self.call()

    def call(self, *more: str) -> str:
        """``code``, with more keywords."""
        is_single = self.bags is not None and self.bags.dtype == "float32"
        options = replace(self.options, dtype="float32") if is_single else self.options
        keywords = [
            f"{key}={list(value) if isinstance(value, tuple) else value!r}"
            for key, value in _chosen(options).items()
        ]
        path = self.folder if self._is_loose else self.name
        return f"milviz.load({', '.join([repr(path), *more, *keywords])})"

    @property
    def code_note(self) -> str:
        if self._is_loose:
            return f"First put your {len(self.files)} files into a folder called {self.folder}."
        return f"Run this in the folder that holds {self.name!r}."


def options_as_text(options: Options) -> dict[str, str]:
    """The options that are not at their defaults, as an address holds them."""
    texts = {}
    for key, value in _chosen(options).items():
        if key in _LISTS:
            line = io.StringIO()
            csv.writer(line, delimiter=";").writerow(_columns(value))
            value = line.getvalue().removesuffix("\r\n")
        elif key == "types":
            value = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
        texts[key] = str(int(value) if isinstance(value, bool) else value)
    return texts


def options_from_text(texts: Mapping[str, str]) -> Options:
    """The reverse of ``options_as_text``. Raises DataError for text that is no valid option."""
    values: dict[str, Any] = dict(texts)
    try:
        for key in texts.keys() & set(_LISTS):
            values[key] = next(csv.reader([texts[key]], delimiter=";"))
        for key in texts.keys() & {"header", "labelled"}:
            values[key] = {"0": False, "1": True}[texts[key]]
        for key in texts.keys() & {"components", "patches", "patch_size"}:
            values[key] = int(texts[key])
        for key in texts.keys() & {"black", "white"}:
            values[key] = float(texts[key])
        values["types"] = json.loads(texts.get("types", "{}"))
    except (csv.Error, KeyError, ValueError):
        raise DataError("The reading options are not valid.") from None
    return Options(**values, download=False)


def _chosen(options: Options) -> dict[str, Any]:
    usual = Options()
    values = {key: getattr(options, key) for key in OPTION_NAMES}
    return {key: value for key, value in values.items() if value != getattr(usual, key)}


def _columns(value: Any) -> tuple[str, ...]:
    """The columns that an option names: none, one or several."""
    if not value:
        return ()
    return (value,) if isinstance(value, str) else tuple(value)
