"""The bags that can be predicted: those of the data that have no label, and a second file's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import streamlit as st

from milviz.bags import Bags
from milviz.bags.relabelling import has_value, relabel
from milviz.datasets.loading import open_files
from milviz.errors import DataError
from milviz.io.options import Options, Question
from milviz.io.reading import new_parts, options_like, steps_of, unmatched
from milviz.io.tables.matching import LackingColumns
from milviz.io.tables.missing import MissingCells
from milviz.runtime.parallel import Progress
from milviz.runtime.wording import counted
from milviz.ui import controls
from milviz.ui.data import own_files, upload
from milviz.ui.data.networks import on_this_server
from milviz.ui.data.opening import Opening
from milviz.ui.export import as_python
from milviz.ui.jobs import Stopped
from milviz.ui.state import Dataset
from milviz.ui.text import escape

_MOST_PICKERS = 12
_REMEDIES = {"drop_rows": "Drop the rows", "impute": "Impute the known bags' median"}


@dataclass(frozen=True)
class NewBags:
    bags: Bags
    origin: str
    code: tuple[str, ...]
    """Lines of Python that leave these bags in ``new``."""

    @property
    def title(self) -> str:
        kind = "unlabelled" if self.bags.labels is None else "labelled"
        return f"{counted(len(self.bags), f'{kind} bag')} of {self.origin}"


# These go when their file does, and are in no cache that other visitors can reach.
_SET_ASIDE: WeakKeyDictionary[Opening, list[NewBags]] = WeakKeyDictionary()


def drop_zone() -> None:
    def receive(opening: Opening) -> None:
        own_files.new_bags().clear()
        own_files.new_bags()["file"] = opening

    upload.uploader("A file or a folder of new bags, with the same features", "new_bags", receive)
    if (opening := own_files.new_bags().get("file")) is not None:
        st.button(
            f"Remove {escape(opening.name)}", key="forget_new", on_click=own_files.new_bags().clear
        )


def on_offer(dataset: Dataset) -> list[NewBags]:
    """Every set of bags that there is to predict, a second file's first."""
    whole = dataset.as_read or dataset
    opening = own_files.file_in_use()
    opening = opening if opening is not None and opening.source == dataset.source else None
    found = [*_second_file(whole.bags), *(_set_aside(opening) if opening else [])]
    if not dataset.label_column:
        return found
    own = _by_label_column(
        NewBags(whole.bags, "this data", (f"new = {whole.code}",)), dataset, True
    )
    return [*(part for each in found for part in _by_label_column(each, dataset, False)), *own]


def _second_file(known: Bags) -> list[NewBags]:
    held = own_files.new_bags()
    if (opening := held.get("file")) is None:
        return []
    if held.get("known") != known.fingerprint:
        held.update(known=known.fingerprint, options=Options(), read=None)
    if held["read"] != (options := held["options"]):
        work = partial(_read, opening, known, options)
        try:
            held["outcome"] = own_files.read_as_job(opening, work, known.fingerprint, repr(options))
        except Stopped:
            st.button("Carry on without it", on_click=held.clear)
            raise
        held["read"] = options
    if isinstance(outcome := held["outcome"], DataError):
        _show_error(outcome, opening.name)
        if isinstance(outcome, LackingColumns):
            _matching(outcome.lacking, outcome.spare, options.match)
        else:
            _matching([], [], options.match)
        return []
    lacking, spare = unmatched(known, outcome[0].bags)
    if options.match or (lacking and spare):
        with st.expander(f"Match the columns of {escape(opening.name)}"):
            _matching(lacking, spare, options.match)
    return list(outcome)


def _show_error(error: DataError, name: str) -> None:
    """With a button for each remedy."""
    answers: Mapping[str, dict[str, Any]] = {}
    if isinstance(error, LackingColumns):
        advice = " Choose what this file calls each." if error.spare else ""
        st.warning(f"{escape(error.summary)}{advice}")
    elif isinstance(error, MissingCells):
        st.warning(escape(f"{error.summary}, the first at {error.cells[0]}."))
        answers = {
            text: {"missing": key} for key, text in _REMEDIES.items() if key in error.remedies
        }
    elif isinstance(error, Question):
        st.warning(escape(f"{name}: {error.question}"))
        answers = error.answers
    else:
        st.error(escape(error))
    row = st.container(horizontal=True)
    for title, changes in list(answers.items())[:_MOST_PICKERS]:
        row.button(escape(title), on_click=partial(_choose, **changes))


def _matching(lacking: Sequence[str], spare: Sequence[str], match: Mapping[str, str]) -> None:
    """A picker for each column that the file lacks. Those that are answered stay, to be changed."""
    row = st.container(horizontal=True)
    for name in dict.fromkeys([*match, *(lacking[:_MOST_PICKERS] if spare else ())]):
        choices = [*filter(None, [match.get(name)]), *spare]
        hooks = controls.showing(f"match_{name}", match.get(name), partial(_match, name))
        row.selectbox(f"{escape(name)} is called", choices, None, width=200, **hooks)


def _match(name: str, called: str | None) -> None:
    match = {**own_files.new_bags()["options"].match, name: called}
    _choose(match={name: other for name, other in match.items() if other})


def _choose(**changes: Any) -> None:
    own_files.new_bags()["options"] = replace(own_files.new_bags()["options"], **changes)


def _read(
    opening: Opening, known: Bags, options: Options, progress: Progress
) -> list[NewBags] | DataError:
    """The file's bags, or why there are none."""
    if opening.error is not None:
        return opening.error
    try:
        chosen = on_this_server(options_like(known, options), is_upload=True)
        first, second, _ = steps_of(chosen, progress)
        opened = open_files(opening.files, opening.name, chosen, first)
        parts = new_parts(opened, chosen, known, second)
    except DataError as error:
        # The frames of the error, and of its causes, would keep the file in memory.
        error.__traceback__ = error.__context__ = error.__cause__ = None
        return error
    more = ["like=bags", *([f"match={options.match!r}"] if options.match else [])]
    return [
        _of_file(bags, opening.unread(replace(options, labelled=labelled)), "new_files", more)
        for labelled, bags in parts.items()
    ]


def _set_aside(opening: Opening) -> list[NewBags]:
    options = opening.options
    if not (options.labelled or options.missing == "drop_rows"):
        return []
    if opening not in _SET_ASIDE:
        unread = opening.with_options(replace(options, labelled=False))
        rest = own_files.read_as_job(unread, unread.read)
        _SET_ASIDE[opening] = [] if rest.bags is None else [_of_file(rest.bags, rest)]
    return _SET_ASIDE[opening]


def _of_file(
    bags: Bags, opening: Opening, folder: str | None = None, more: Sequence[str] = ()
) -> NewBags:
    opening = replace(opening, bags=bags, folder=folder or opening.folder)
    return NewBags(bags, opening.name, (f"# {opening.code_note}", f"new = {opening.call(*more)}"))


def _by_label_column(new: NewBags, dataset: Dataset, only_unlabelled: bool) -> list[NewBags]:
    """With the label switched as the data's is: the bags that have a value, and the others."""
    bags, parts, switch = new.bags, [], (dataset.label_column, *dataset.label_events)
    needed = list(filter(None, switch[:2]))
    if not bags.metadata.keys() >= set(needed):
        code = (*new.code, "new = new.replace(labels=None)")
        return [NewBags(bags.replace(labels=None), new.origin, code)]
    given = np.all([has_value(bags, column) for column in needed], axis=0)
    if given.any() and not only_unlabelled:
        code = (*new.code, f"new = {as_python(call := partial(relabel, bags, *switch), new=bags)}")
        parts.append(NewBags(call(), new.origin, code))
    if not given.all():
        lacking = " | ".join(f"~milviz.bags.relabelling.has_value(new, {n!r})" for n in needed)
        code = (*new.code, f"new = new[{lacking}].replace(labels=None)")
        parts.append(NewBags(bags[~given].replace(labels=None), new.origin, code))
    return parts
