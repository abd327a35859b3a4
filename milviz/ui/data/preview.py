"""How a file was read: the outcome, its first rows, and the controls that correct the guesses."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from milviz.bags import Bags
from milviz.io.features.pretrained.models import INSTALL, PICTURE_MODEL, TEXT_MODEL, is_installed
from milviz.io.options import COMPONENTS, NETWORK_PATCHES, PATCHES, ROLES, Options, Question
from milviz.io.schema import Schema
from milviz.io.tables import keys
from milviz.io.tables.column import JOINT
from milviz.io.tables.missing import MissingCells
from milviz.io.tables.sentences import prose_columns
from milviz.io.tables.table import Table
from milviz.plots.data.pictures import bag_title, example_bags, gallery_figure
from milviz.runtime.wording import counted, shortened
from milviz.ui import address, controls
from milviz.ui.data import own_files
from milviz.ui.data.health import notes_panel
from milviz.ui.data.networks import ANY, owners_list
from milviz.ui.data.opening import Opening
from milviz.ui.figures import show_figure
from milviz.ui.navigation import open_page
from milviz.ui.settings import UPLOAD
from milviz.ui.state import data_if_any
from milviz.ui.text import escape

_ROWS, _FEATURES, _OTHERS = 5, 20, 30
_MOST_BUTTONS, _LETTER = 6, 7
_MAIN_ROLES = ("bag", "label", "group", "instance_name", "instance_label")
_REMEDIES = {
    "error": "Do not load",
    "drop_rows": "Drop the rows",
    "drop_columns": "Drop the columns",
    "impute": "Impute the median",
}
_LABELS = {
    "header": "Header row",
    "separator": "Separator",
    "decimal": "Decimal mark",
    "encoding": "Text encoding",
    "embedding": "Features from",
    "text": "Text column",
}
_SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Space"}
_LISTS = {"ignore": "Leave out", "keep": "Keep as features", "metadata": "Keep as metadata"}
_PATCHES = (12, 24, PATCHES, 100, NETWORK_PATCHES)
_COMPONENTS = (16, 32, COMPONENTS, 128, 256)
_PICTURES, _MOST_FILES = 5, 1000
_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western (1252)",
    "cp1250": "Central European (1250)",
    "cp1251": "Cyrillic (1251)",
    "cp1253": "Greek (1253)",
    "cp1254": "Turkish (1254)",
    "mac_roman": "Mac Roman",
    "shift_jis": "Japanese (Shift JIS)",
    "gbk": "Chinese (GBK)",
    "big5": "Chinese (Big5)",
    "cp949": "Korean (949)",
}


class Preview:
    """``prefix`` starts the keys of the panel's widgets."""

    def __init__(self, opening: Opening, prefix: str = "read") -> None:
        self.opening, self.prefix = opening, prefix
        self.options, self.schema = opening.options, opening.schema or Schema()
        self.question = opening.error if isinstance(opening.error, Question) else None

    def draw(self) -> None:
        opening, table = self.opening, self.opening.table
        if opening.bags is not None:
            self._success(opening.bags)
        else:
            self._failure()
        self._missing_cells()
        if table is not None:
            self._source_of_features(table)
            self._components()
            for role, place in zip(_MAIN_ROLES, st.columns(len(_MAIN_ROLES)), strict=True):
                with place:
                    self._role_picker(table, role)
            self._event_pickers(table)
            rows = _first_rows(table, self.schema, self.question)
            st.dataframe(rows, hide_index=True, column_config=_room_for_headings(rows))
            if opening.bags is not None and opening.bags.types:
                st.caption("To change a column's type, open Columns.")
        if opening.files and (table is not None or opening.error):
            with st.expander("More reading options"):
                if table is not None:
                    self._column_options(table)
                self._text_options()
                self._file_options(table)

    def _source_of_features(self, table: Table) -> None:
        """The choice that only some kinds of data have: embeddings, pictures or text."""
        options, bags = self.options, self.opening.bags
        if len(table.embeddings) > 1:
            hint = "An embedding has far fewer features than there are genes."
            titles = {name: name for name in table.embeddings}
            first = table.embeddings[0]
            self._control("embedding", "Features from", titles, first, help=hint, width=320)
        if table.thumbnails is not None:
            left, right = st.columns([1, 2])
            with left:
                self._network_picker("Colour and texture", "what a patch shows", TEXT_MODEL)
                count = options.patch_count
                counts = {each: f"About {each}" for each in sorted({*_PATCHES, count})}
                hint = "Each patch is an instance."
                self._control("patches", "Patches a picture", counts, count, help=hint)
            if bags is not None:
                some = example_bags(bags, _PICTURES)
                titles_above = [bag_title(bags, position, 9) for position in some]
                with right:
                    figure = gallery_figure(bags, some, titles=titles_above, height=160)
                    show_figure(figure, grows=False)
        if self._has_text(table):
            with st.container(horizontal=True):
                self._text_picker(table)
                if options.text:
                    self._network_picker("Words", "what a sentence means", PICTURE_MODEL)

    def _network_picker(self, built_in: str, gain: str, unsuited: str) -> None:
        if not is_installed():
            st.caption(
                f"{built_in} say little of {gain}. A pretrained network tells far more. To get "
                f"that choice, run `{INSTALL}` in milviz's folder, and start milviz again."
            )
            return
        chosen, allowed = self.options.pretrained or "", owners_list()
        names = [name for name in allowed if name not in (ANY, unsuited)]
        titles = {"": built_in} | {name: name for name in (*names, chosen) if name}
        hint = (
            f"A pretrained network tells {gain} far better. It is downloaded when first chosen. "
            "Whoever starts milviz can offer others, with `--models`."
        )
        extra: dict[str, Any] = {"accept_new_options": ANY in allowed, "help": hint, "width": 400}
        self._control("pretrained", "Features from", titles, chosen, **extra)

    def _components(self) -> None:
        """For data with many features. The notes say how much of the variance is kept."""
        count, bags = self.options.components or 0, self.opening.bags
        if count or (bags is not None and bags.n_features > COMPONENTS):
            titles = {n: f"{n} principal components" for n in sorted({*_COMPONENTS, count} - {0})}
            hint = "Components take less memory and time. They are found without the labels."
            self._control(
                "components", "Features kept", {0: "All", **titles}, count, help=hint, width=320
            )

    def _has_text(self, table: Table) -> bool:
        return bool(self.options.text or prose_columns(table))

    def _text_picker(self, table: Table) -> None:
        titles = {"": "(none)", **{name: name for name in table.names}}
        hint = "Its sentences become the instances."
        self._control(
            "text", _LABELS["text"], titles, self.options.text or "", help=hint, width=320
        )

    def _success(self, bags: Bags) -> None:
        name, data = escape(self.opening.name), data_if_any()
        counts = [counted(len(bags), "bag"), counted(bags.n_instances, "instance")]
        size = ", ".join([*counts, counted(bags.n_features, "feature")])
        if data is not None and data.source != self.opening.source:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.info(f"The pages show {escape(data.title)}, and not **{name}** ({size}).")
                st.button("Use my file", on_click=address.request, kwargs={"data": UPLOAD})
        else:
            check = " Check the columns below." if self.opening.table else ""
            st.success(f"Loaded **{name}**: {size}.{check}", icon=":material/check:")
            if self.opening.analysis and st.button("Predict new bags with it", type="primary"):
                open_page("classify", view="predict")
        notes_panel(bags)

    def _failure(self) -> None:
        name, error, data = escape(self.opening.name), self.opening.error, data_if_any()
        if data is None:
            meanwhile = "Nothing is loaded."
        elif data.source == self.opening.source:
            meanwhile = f"The pages still show {escape(data.title)} as it was read before."
        else:
            meanwhile = f"The pages still show {escape(data.title)}."
        if isinstance(error, Question):
            st.warning(f"**{name}:** {escape(error.question)} {meanwhile}")
            self._answers(error)
        elif isinstance(error, MissingCells):
            st.warning(f"{escape(error.summary)}. Choose what to do. {meanwhile}")
            cells = pd.DataFrame(error.cells, columns=["Where", "Column", "Content"])
            st.dataframe(cells, hide_index=True, height=min(3, len(cells)) * 35 + 38)
        else:
            st.error(f"{escape(error)}  \n{meanwhile}")
            if self.options != Options():
                st.button("Read it without my choices", on_click=own_files.drop_options)

    def _answers(self, question: Question) -> None:
        """A button for each. Many are a list, which the pickers of roles are already."""
        if len(question.answers) <= _MOST_BUTTONS:
            row = st.container(horizontal=True)
            for at, (title, changes) in enumerate(question.answers.items()):
                [change] = changes.items()
                answer = partial(own_files.correct, *change, pending=self._is_pending)
                row.button(escape(title), key=f"{self.prefix}_answer_{at}", on_click=answer)
        elif question.option not in _MAIN_ROLES:
            titles = {each: _ENCODINGS.get(each, each) for each in question.choices}
            label = _LABELS.get(question.option, question.option.capitalize())
            self._control(question.option, label, titles, None, key="answer", width=320)

    def _missing_cells(self) -> None:
        error, missing = self.opening.error, self.options.missing
        if isinstance(error, MissingCells) and error.unlabelled_bags:
            st.button(
                "Set these bags aside, to predict them",
                key=f"{self.prefix}_labelled",
                type="primary",
                on_click=partial(own_files.correct, "labelled", True, pending=True),
            )
        if isinstance(error, MissingCells) or missing != "error":
            offered = ["error", *error.remedies] if isinstance(error, MissingCells) else _REMEDIES
            labels = {key: text for key, text in _REMEDIES.items() if key in (*offered, missing)}
            self._control("missing", "Missing cells", labels, missing, st.radio, horizontal=True)

    def _role_picker(self, table: Table, role: str) -> None:
        is_asked = self.question is not None and self.question.option == role
        likely = self.question.choices if self.question and is_asked else []
        titles = {name: name for name in (*likely, *table.names)}
        if role in ("bag", "group"):
            titles |= _parts_of_names(table, self.schema)
        if role != "bag":
            titles = {"": "(none)", **titles}
        value = getattr(self.options, role)
        if found := JOINT.join(self.schema.bag) if role == "bag" else self.schema.roles.get(role):
            value = found
        elif isinstance(value, tuple):
            value = JOINT.join(value)
        elif value is None and self.opening.schema is not None and self.question is None:
            value = ""
        titles |= {value: value} if value and value not in titles else {}
        hint = "Choose" if is_asked else "To be guessed"
        self._control(role, ROLES[role].capitalize(), titles, value, placeholder=hint)

    def _event_pickers(self, table: Table) -> None:
        """For a label that may be a time."""
        bags, coding = self.opening.bags, self.schema.event_coding
        if not (self.options.event or (bags is not None and bags.label_type == "number")):
            return
        _, column, values = st.columns([1, 1, 3])
        with column:
            self._role_picker(table, "event")
        if coding:
            events = [value for value, is_event in coding.items() if is_event]
            with values:
                titles = {value: value for value in coding}
                self._control(
                    "event_value", "Values that mean an event", titles, events, st.multiselect
                )

    def _column_options(self, table: Table) -> None:
        titles = {name: name for name in (*table.names, *table.names_in_matrix)}
        for (option, label), place in zip(_LISTS.items(), st.columns(len(_LISTS)), strict=True):
            with place:
                chosen = list(getattr(self.options, option))
                self._control(option, label, titles, chosen, st.multiselect)
        for axis, place in zip("xy", st.columns(2), strict=True):
            with place:
                self._role_picker(table, axis)
        self._control(
            "bag",
            "Columns that name a bag together",
            {name: name for name in table.names},
            [key for key in keys.bag_keys(table, self.options) if key in table.names],
            st.multiselect,
            key="bag_columns",
            placeholder="Such as patient and slide, where slide numbers repeat",
        )

    def _text_options(self) -> None:
        options = self.options
        choices: dict[str, Mapping[Any, str]] = {
            "header": {True: "Yes", False: "No"},
            "separator": _SEPARATORS,
            "decimal": {".": "Point: 0.5", ",": "Comma: 0,5"},
            "encoding": _ENCODINGS,
        }
        *places, last = st.columns(len(choices) + 1)
        for (option, titles), place in zip(choices.items(), places, strict=True):
            value = getattr(options, option)
            with place:
                self._control(option, _LABELS[option], titles, value, placeholder="Detected")
        if self.opening.name.lower().endswith((".xlsx", ".xlsm")):
            hooks = self._bind("sheet", "sheet", options.sheet or "")
            last.text_input("Sheet", placeholder="Detected", **hooks)

    def _file_options(self, table: Table | None) -> None:
        options = self.options
        if table is not None and table.matrix is None and not self._has_text(table):
            self._text_picker(table)
        if table is not None and "white" in table.chosen:
            for shade, place in zip(("black", "white"), st.columns(4), strict=False):
                given = getattr(options, shade)
                hooks = self._bind(
                    shade, shade, float(table.chosen[shade] if given is None else given)
                )
                place.number_input(f"Value of {shade}", value=None, format="%g", **hooks)
        if len(self.opening.files) > 1 or self.opening.name.lower().endswith(".zip"):
            files = self.opening.files[:_MOST_FILES] if len(self.opening.files) > 1 else ()
            titles = {name: name for name in (*options.skip, *(file.name for file in files))}
            hint = "Choose files, or type a name or a pattern such as plots/*"
            extra: dict[str, Any] = {"accept_new_options": True, "placeholder": hint}
            self._control(
                "skip", "Files to leave out", titles, list(options.skip), st.multiselect, **extra
            )

    def _control(
        self,
        option: str,
        label: str,
        titles: Mapping[Any, str],
        value: Any,
        widget: Callable[..., Any] = st.selectbox,
        key: str | None = None,
        **extra: Any,
    ) -> None:
        """A widget that shows ``value``, which may be a guess, and records the user's changes."""
        if widget == st.selectbox:
            extra["index"] = None
        hooks = self._bind(option, key or option, value)
        widget(
            label,
            list(titles),
            format_func=lambda each: titles.get(each, each or ""),
            **hooks,
            **extra,
        )

    def _bind(self, option: str, name: str, value: Any) -> dict[str, Any]:
        change = partial(_changed, option, self._is_pending)
        return controls.showing(f"{self.prefix}_{name}", value, change)

    @property
    def _is_pending(self) -> bool:
        # Streamlit keeps callbacks after their widgets have gone, so they must hold no file.
        return self.opening is own_files.current().pending


def _changed(option: str, is_pending: bool, value: Any) -> None:
    if option in ("sheet", "event_value", "components"):
        value = (",".join(value) if isinstance(value, list) else value) or None
    own_files.correct(option, value, pending=is_pending)


def _parts_of_names(table: Table, schema: Schema) -> dict[str, str]:
    """The keys for parts of the names of bags and instances, each shown with its first value."""
    names = {keys.source_of(name) for name in (*schema.bag, schema.roles.get("instance_name", ""))}
    named = [c for c in table.columns[:_OTHERS] if c.name in names or not schema.bag]
    firsts = [column.take(np.arange(1)) for column in named if column.kind == "text"]
    parts = [keys.part_of(first, which) for first in firsts for which in keys.beginnings(first)]
    return {part.name: f"{part.name} ({shortened(part.cell(0))})" for part in parts}


def _room_for_headings(rows: pd.DataFrame) -> dict[Any, Any]:
    """The grid sizes a column by its name and cells, and would clip a longer heading above them."""
    uses, config = ["", *rows.columns.get_level_values(0), ""], {}
    for at, name in enumerate(rows.columns.get_level_values(1), start=1):
        use, widest = uses[at], max(map(len, [name, *rows.iloc[:, at - 1]]))
        if uses[at - 1] != use != uses[at + 1] and len(use) > widest:
            config[at] = st.column_config.Column(width=_LETTER * (len(use) + 3))
    return config


def _first_rows(table: Table, schema: Schema, question: Question | None) -> pd.DataFrame:
    """The first rows as the file has them, under what each column was taken for."""
    titles = {**ROLES, "x": "coordinates", "y": "coordinates"}
    uses = dict.fromkeys(schema.bag, "bag")
    for role, name in schema.roles.items():
        uses.setdefault(name, titles[role])
    if question is not None and question.option in ROLES:
        uses |= dict.fromkeys(question.answers, f"{ROLES[question.option]}?")
    taken = {*uses, *schema.features}
    uses |= {name: "metadata" for name in schema.metadata if name not in taken}
    for name, given in schema.types.items():
        if uses.get(name) in ("label", "metadata"):
            uses[name] += f": {given if isinstance(given, str) else 'ordered'}"
    uses |= dict.fromkeys(schema.dropped, "left out")
    columns = {column.name: column for column in table.columns if column.use != "spare"}
    shown = [(use, columns[name]) for name, use in uses.items() if name in columns][:_OTHERS]
    rest = [column for name, column in columns.items() if name not in uses][:_FEATURES]
    shown += [("features" if schema.features else "other columns", column) for column in rest]
    rows = range(min(_ROWS, table.n_rows))
    cells = {
        (use.capitalize(), column.name): [column.cell(row) for row in rows] for use, column in shown
    }
    if table.matrix is not None:
        for name, values in zip(
            table.names_in_matrix[:_FEATURES], table.matrix[:_ROWS].T, strict=False
        ):
            cells["Features", name] = [f"{value:.6g}" for value in values]
    return pd.DataFrame(cells)
