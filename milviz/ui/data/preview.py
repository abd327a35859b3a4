"""How a file was read: the outcome, its first rows, and the controls that correct the guesses."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from milviz.bags import Bags
from milviz.io.options import PATCHES, ROLES, Options, Question
from milviz.io.tables.column import Column
from milviz.io.tables.layout import Layout
from milviz.io.tables.missing import MissingCells
from milviz.io.tables.sentences import prose_columns
from milviz.io.tables.table import Table
from milviz.plots.data.pictures import bag_title, example_bags, gallery_figure
from milviz.runtime.wording import counted
from milviz.ui import address
from milviz.ui.data import own_files
from milviz.ui.data.health import notes_panel
from milviz.ui.data.opening import Opening
from milviz.ui.figures import show_figure
from milviz.ui.settings import UPLOAD
from milviz.ui.state import data_if_any
from milviz.ui.text import escape

_ROWS, _FEATURES, _OTHERS = 5, 20, 30
_MAIN_ROLES = ("bag", "label", "group", "instance_name", "instance_label")
_REMEDIES = {
    "error": "Do not load",
    "drop_rows": "Drop the rows",
    "drop_columns": "Drop the columns",
    "impute": "Impute the median",
}
_LABELS = {
    "header": "Header row",
    "decimal": "Decimal mark",
    "encoding": "Text encoding",
    "embedding": "Features from",
    "text": "Text column",
}
_PATCHES = (12, 24, PATCHES, 100, 200)
_PICTURES = 5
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


def preview_panel(opening: Opening, prefix: str = "read") -> None:
    """``prefix`` starts the keys of the panel's widgets."""
    _Preview(opening, prefix).draw()


class _Preview:
    def __init__(self, opening: Opening, prefix: str) -> None:
        self.opening, self.prefix = opening, prefix
        self.options, self.layout = opening.options, opening.layout or Layout()

    def draw(self) -> None:
        opening, table = self.opening, self.opening.table
        if opening.bags is not None:
            self._success(opening.bags)
        else:
            self._failure()
        self._missing_cells()
        if table is not None:
            self._source_of_features(table)
            for role, place in zip(_MAIN_ROLES, st.columns(len(_MAIN_ROLES)), strict=True):
                with place:
                    self._role_picker(table, role)
            st.dataframe(_first_rows(table, self.layout, opening.bags), hide_index=True)
        if opening.files and (table is not None or opening.error):
            with st.expander("More reading options"):
                if table is not None:
                    self._column_options(table)
                self._text_options()

    def _source_of_features(self, table: Table) -> None:
        """The choice that only some kinds of data have: embeddings, pictures or text."""
        options, bags, error = self.options, self.opening.bags, self.opening.error
        if len(table.embeddings) > 1:
            hint = "An embedding has far fewer features than there are genes."
            titles = {name: name for name in table.embeddings}
            first = table.embeddings[0]
            self._control("embedding", "Features from", titles, first, help=hint, width=320)
        if table.thumbnails is not None:
            left, right = st.columns([1, 4])
            with left:
                count = options.patches or PATCHES
                counts = {each: f"About {each}" for each in sorted({*_PATCHES, count})}
                hint = "Each patch is an instance, with features of its colour and texture."
                self._control("patches", "Patches a picture", counts, count, help=hint)
            if bags is not None:
                some = example_bags(bags, _PICTURES)
                titles_above = [bag_title(bags, position, 9) for position in some]
                with right:
                    figure = gallery_figure(bags, some, titles=titles_above, height=130)
                    show_figure(figure, grows=False)
        is_asked = isinstance(error, Question) and error.option == "text"
        if not is_asked and (options.text or prose_columns(table)):
            titles = {"": "(none)", **{name: name for name in table.names}}
            hint = "Its sentences become the instances, and their words the features."
            self._control("text", _LABELS["text"], titles, options.text or "", help=hint, width=320)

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
        notes_panel(bags)

    def _failure(self) -> None:
        name, error, data = escape(self.opening.name), self.opening.error, data_if_any()
        if data is None:
            meanwhile = "Nothing is loaded."
        elif data.source == self.opening.source:
            meanwhile = f"The pages still show {escape(data.title)} as it was read before."
        else:
            meanwhile = f"The pages still show {escape(data.title)}."
        if self.layout.undecided and getattr(error, "option", "bag") in ROLES:
            st.warning(f"**{name}:** {escape(self.layout.question)} Choose it below. {meanwhile}")
        elif isinstance(error, Question):
            st.warning(f"**{name}:** {escape(error.question)} {meanwhile}")
            titles = {each: each for each in error.choices}
            label = _LABELS.get(error.option, error.option.capitalize())
            self._control(error.option, label, titles, None, key="answer", width=320)
        elif isinstance(error, MissingCells):
            st.warning(f"{escape(error.summary)}. Choose what to do. {meanwhile}")
            cells = pd.DataFrame(error.cells, columns=["Where", "Column", "Content"])
            st.dataframe(cells, hide_index=True, height=min(3, len(cells)) * 35 + 38)
        else:
            st.error(f"{escape(error)}  \n{meanwhile}")
            if self.options != Options():
                st.button("Read it without my choices", on_click=own_files.drop_options)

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
        layout = self.layout
        is_asked = role == layout.undecided
        likely = [column.name for column in layout.candidates] if is_asked else []
        titles = {name: name for name in (*likely, *table.names)}
        if role != "bag":
            titles = {"": "(none)", **titles}
        value = getattr(self.options, role)
        if isinstance(value, tuple):
            titles = {value: " + ".join(value), **titles}  # type: ignore[dict-item]
        elif role in layout.roles:
            value = layout.roles[role].name
            titles.setdefault(value, value)
        elif value is None and self.opening.layout is not None and not layout.undecided:
            value = ""
        hint = "Choose" if is_asked else "To be guessed"
        self._control(role, ROLES[role].capitalize(), titles, value, placeholder=hint)

    def _column_options(self, table: Table) -> None:
        titles = {name: name for name in (*table.names, *table.names_in_matrix)}
        left, right = st.columns(2)
        with left:
            self._control("ignore", "Leave out", titles, list(self.options.ignore), st.multiselect)
            self._role_picker(table, "x")
        with right:
            keep = list(self.options.keep)
            self._control("keep", "Keep as features", titles, keep, st.multiselect)
            self._role_picker(table, "y")
        self._control(
            "bag",
            "Columns that name a bag together",
            {name: name for name in table.names},
            list(self.options.bag_keys),
            st.multiselect,
            key="bag_columns",
            placeholder="Such as patient and slide, where slide numbers repeat",
        )

    def _text_options(self) -> None:
        options = self.options
        choices: dict[str, Mapping[Any, str]] = {
            "header": {True: "Yes", False: "No"},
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
        widget(label, list(titles), format_func=lambda each: titles.get(each, ""), **hooks, **extra)

    def _bind(self, option: str, name: str, value: Any) -> dict[str, Any]:
        key = f"{self.prefix}_{name}"
        st.session_state[key] = value
        # Streamlit keeps callbacks after their widgets have gone, so this one must hold no file.
        is_pending = self.opening is own_files.current().pending
        return {"key": key, "on_change": _changed, "args": (key, option, is_pending)}


def _changed(key: str, option: str, is_pending: bool) -> None:
    value = st.session_state[key]
    own_files.correct(option, value or None if option == "sheet" else value, pending=is_pending)


def _first_rows(table: Table, layout: Layout, bags: Bags | None) -> pd.DataFrame:
    """The first rows as the file has them, under what each column was taken for."""
    uses: dict[Column, str] = {}
    for role, title in {**ROLES, "x": "coordinates", "y": "coordinates"}.items():
        if role in layout.roles:
            uses.setdefault(layout.roles[role], title)
    uses |= dict.fromkeys(layout.candidates, f"{ROLES[layout.undecided or 'bag']}?")
    uses |= dict.fromkeys(layout.left_out, "left out")
    metadata = {*bags.metadata, *bags.instance_metadata} if bags else set()
    for column in table.columns:
        if column.name in metadata and uses.get(column, "left out") == "left out":
            uses[column] = "metadata"
    shown = dict(list(uses.items())[:_OTHERS])
    rest = [column for column in table.columns if column not in uses]
    shown |= dict.fromkeys(rest[:_FEATURES], "features" if layout.features else "other columns")
    rows = range(min(_ROWS, table.n_rows))
    cells = {
        (use.capitalize(), column.name): [column.cell(row) for row in rows]
        for column, use in shown.items()
    }
    if table.matrix is not None:
        for at, name in enumerate(table.names_in_matrix[:_FEATURES]):
            cells["Features", name] = [f"{value:.6g}" for value in table.matrix[:_ROWS, at]]
    return pd.DataFrame(cells)
