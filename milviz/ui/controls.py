"""Widgets that show and change the open page's settings.

``name`` is the setting in ``milviz.ui.settings``, and the widget's key. A ``default`` is for one
that leaves its default to the data. Further keywords go to Streamlit.
"""

import html
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import streamlit as st

from milviz.bags import Bags
from milviz.bags.labels import positive_class
from milviz.bags.targets import Survival
from milviz.plots.theme import short_names
from milviz.runtime.wording import short
from milviz.ui import address
from milviz.ui.cache import remember

Value = TypeVar("Value")
Number = TypeVar("Number", int, float)

# Of capitals and digits, as ids have them, this many fit.
_BOX_LETTERS = 18


def choice(
    label: str,
    name: str,
    options: Mapping[Value, str] | Sequence[Value],
    default: Value | None = None,
    *,
    widget: Callable[..., Any] = st.selectbox,
    **extra: Any,
) -> Value:
    """One of ``options``, a mapping to their labels or a list; by default the first.

    ``widget`` may be ``st.radio``, ``st.segmented_control`` or ``st.select_slider``. Those render
    their labels as Markdown, so escape users' text for them.
    """
    labels = _labelled(options)
    first = next(iter(labels)) if default is None else default
    value = address.read(name, first, finder(labels))
    if widget in (st.segmented_control, st.pills):
        extra["required"] = True
    hooks = _bind(name, value, tuple(labels.values()))
    widget(label, list(labels), format_func=lambda each: labels.get(each, ""), **hooks, **extra)
    return value


def choices(
    label: str,
    name: str,
    options: Mapping[Value, str] | Sequence[Value],
    default: Sequence[Value],
    **extra: Any,
) -> list[Value]:
    """Any number of ``options``, whose names must not hold a semicolon."""
    labels = _labelled(options)
    offered = {str(option): option for option in labels}
    is_linked = address.asked_for(name) is not None

    def parse(text: str) -> list[Value]:
        wanted = [part for part in dict.fromkeys(text.split(";")) if part]
        # Where new data suits only some of the user's choices, those stay.
        found = [offered[part] for part in wanted if part in offered]
        if len(found) < len(wanted):
            if is_linked or not found:
                raise ValueError(text)
            address.request_now(**{name: found})
        if len(found) > extra.get("max_selections", len(labels)):
            raise ValueError(text)
        return found

    values = address.read(name, list(default), parse)
    hooks = _bind(name, values, tuple(labels.values()))
    st.multiselect(
        label, list(labels), format_func=lambda each: labels.get(each, ""), **hooks, **extra
    )
    return values


def number(
    label: str,
    name: str,
    low: Number,
    high: Number,
    default: Number | None = None,
    *,
    widget: Callable[..., Any] = st.slider,
    **extra: Any,
) -> Number:
    """A number from ``low`` to ``high``, on a slider or an ``st.number_input``."""
    usual = low if default is None else default

    def parse(text: str) -> Number:
        value = type(usual)(text)
        if not low <= value <= high:
            raise ValueError(text)
        return value

    value = address.read(name, min(max(usual, low), high), parse)
    if low == high:
        # A slider cannot have one position.
        widget, extra = st.number_input, {**extra, "disabled": True}
    widget(label, low, high, **_bind(name, value, (low, high)), **extra)
    return value


def seed(label: str = "Seed", name: str = "seed") -> int:
    return number(label, name, 0, 2**31 - 1, widget=st.number_input)


def switch(label: str, name: str, default: bool = False, **extra: Any) -> bool:
    value = address.read(name, default, lambda text: bool(finder([0, 1])(text)))
    st.toggle(label, **_bind(name, value, meaning=int), **extra)
    return value


def view_tabs(views: Mapping[str, str]) -> str:
    """A row of tabs. Returns the open one's name, so that a page computes only what it shows."""
    view = address.read("view", next(iter(views)), finder(views))
    names = {label: each for each, label in views.items()}
    st.tabs(list(names), **_bind("view", views[view], tuple(names), names.__getitem__))
    return view


def bag_picker(label: str, name: str, bags: Bags, default: int = 0) -> int:
    """The position of one bag, chosen by its id."""
    return choice(label, name, remember(bag_titles, bags), default)


def bag_titles(bags: Bags) -> dict[int, str]:
    """A distinct line for each bag: its id and class, and its position where ids repeat."""
    ids = [str(each) for each in bags.ids.tolist()]
    titles = briefly = _shortened(ids)
    if len(set(titles)) < len(titles):
        titles = [f"{title} (#{position})" for position, title in enumerate(titles)]
    if bags.labels is not None:
        labels, is_number = bags.labels.tolist(), bags.label_type == "number"
        prefix = "" if bags.labels.dtype.kind == "U" or is_number else "class "
        labels = [short(each, 4) for each in labels] if is_number else _shortened(labels)
        if bags.events is not None:
            labels = Survival(bags.labels, bags.events).label_texts()
        titles = [f"{title} · {prefix}{label}" for title, label in zip(titles, labels, strict=True)]
    # The whole id comes last, so that typing any part of it finds the bag.
    return {
        position: title if brief == whole else f"{title} · {whole}"
        for position, (title, brief, whole) in enumerate(zip(titles, briefly, ids, strict=True))
    }


def name_titles(names: Sequence[Value]) -> dict[Value, str]:
    """A line for each of the user's names. A long one starts with a short form that is distinct."""
    return {
        name: brief if brief == str(name) else f"{brief} · {name}"
        for name, brief in zip(names, _shortened(names), strict=True)
    }


def _shortened(names: Sequence[Any]) -> list[str]:
    """Names that fit a box in the sidebar, which shows only the start of a line."""
    return [html.unescape(name) for name in short_names(names, _BOX_LETTERS)]


def positive_picker(bags: Bags) -> Any:
    """The positive class of labelled bags, shared by all pages."""
    assert bags.labels is not None
    default = positive_class(bags.labels)
    hint = "With more than two classes, this one stands against the rest."
    return choice(
        "Positive class", "positive", name_titles(bags.classes.tolist()), default, help=hint
    )


def _labelled(options: Mapping[Value, str] | Sequence[Value]) -> Mapping[Value, str]:
    return options if isinstance(options, Mapping) else {each: str(each) for each in options}


def finder(options: Iterable[Value]) -> Callable[[str], Value]:
    """A parser for ``address.read`` that knows each option by its text."""

    def find(text: str) -> Value:
        for option in options:
            if str(option) == text:
                return option
        raise ValueError(text)

    return find


def showing(key: str, value: object, change: Callable[[Any], object]) -> dict[str, Any]:
    """Keywords for a widget whose ``value`` is no plain setting. ``change`` gets each new one."""
    st.session_state[key] = value
    return {"key": key, "on_change": lambda: change(st.session_state[key])}


def _bind(
    name: str, value: Any, limits: object = None, meaning: Callable[[Any], object] = lambda new: new
) -> dict[str, Any]:
    """Make the widget show ``value``, and return the keywords that make it report changes."""
    state = st.session_state
    state["_drawn"][name] = limits
    # A new widget starts on its first option unless it is set. Setting one that is already right
    # would snatch a slider from under the user's hand.
    if (name, limits) not in state["_on_screen"].items() or state.get(name) != value:
        state[name] = value
    return {"key": name, "on_change": lambda: address.request(**{name: meaning(state[name])})}


@contextmanager
def drawing(page: str) -> Iterator[None]:
    """Around a run. The browser is known to have only the widgets of the page's last whole run."""
    last_page, drawn = st.session_state.pop("_whole_run", (None, {}))
    st.session_state.update(_on_screen=drawn if last_page == page else {}, _drawn={})
    yield
    st.session_state["_whole_run"] = page, st.session_state["_drawn"]
