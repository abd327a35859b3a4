"""Ways to take results away: tables, arrays, and the script that gives the same numbers."""

import io
from collections.abc import Callable, Mapping
from functools import partial
from importlib import import_module
from textwrap import dedent
from typing import Any

import numpy as np
import streamlit as st

import milviz
from milviz.bags import Bags
from milviz.runtime.spreadsheet import csv_bytes
from milviz.ui.state import current_caveat, current_dataset


def download_table(label: str, name: str, columns: Callable[[], Mapping[str, Any]]) -> None:
    """A button for ``name``.csv. ``columns`` is called on the click, and must not use Streamlit."""
    download_file(label, f"{name}.csv", lambda: csv_bytes(columns().items()))


def download_arrays(label: str, name: str, arrays: Callable[[], Mapping[str, Any]]) -> None:
    """A button for ``name``.npz."""
    download_saved(label, f"{name}.npz", lambda file: np.savez(file, **arrays()))


def download_saved(label: str, file_name: str, save: Callable[[io.BytesIO], object]) -> None:
    """A button for what ``save`` writes to a file."""

    def contents() -> bytes:
        save(file := io.BytesIO())
        return file.getvalue()

    download_file(label, file_name, contents)


def download_file(label: str, file_name: str, contents: Callable[[], bytes]) -> None:
    st.download_button(
        label,
        contents,
        f"shrunk_{file_name}" if current_caveat() else file_name,
        key=f"download_{file_name}",
        on_click="ignore",
        icon=":material/download:",
    )


def as_python(call: partial[Any], **variables: object) -> str:
    """The text of a call that the page makes. Bags and ``variables`` stand by their names."""
    names = {id(value): name for name, value in variables.items()}

    def written(value: object) -> str:
        return names.get(id(value), "bags" if isinstance(value, Bags) else repr(value))

    name, module = call.func.__name__, call.func.__module__
    package = ".".join(module.split(".")[:2])
    package = package if name in dir(import_module(package)) else module
    arguments = [*map(written, call.args)]
    arguments += [
        f"{key}={written(value)}" for key, value in call.keywords.items() if value is not None
    ]
    return f"{'milviz' if name in dir(milviz) else package}.{name}({', '.join(arguments)})"


def show_python(body: str, *, load_data: bool = True) -> None:
    """A folded script: ``import milviz``, the current data as ``bags``, and then ``body``.

    Put users' text into ``body`` with ``!r``.
    """
    loading = ""
    if load_data:
        dataset = current_dataset()
        note = f"# {dataset.code_note}\n" if dataset.code_note else ""
        loading = f"{note}bags = {dataset.code}\n"
    with st.expander("Show the Python", icon=":material/code:"):
        st.code(f"import milviz\n\n{loading}{dedent(body).strip()}\n", language="python")
