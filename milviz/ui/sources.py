"""The sidebar's choice of data, and of how far to shrink it."""

import os
from dataclasses import replace
from functools import partial

import numpy as np
import streamlit as st

from milviz.bags import Bags
from milviz.datasets import BUNDLED, DOWNLOADS, is_at_hand, load, shrink
from milviz.datasets.drawn import bags_from_text, from_drawing, is_drawing
from milviz.datasets.generators import GENERATORS
from milviz.datasets.shrinking import SHRINKING
from milviz.errors import DataError
from milviz.ui import address, controls, state
from milviz.ui.cache import remember
from milviz.ui.data import columns, own_files, upload
from milviz.ui.export import as_python
from milviz.ui.filter import filtered
from milviz.ui.jobs import Halt, compute
from milviz.ui.label import relabelled
from milviz.ui.neighbourhoods import with_neighbourhoods
from milviz.ui.settings import BAG_POSITIONS, DRAWN, FILE_VARIABLE, UPLOAD, Data, OnData
from milviz.ui.state import Dataset
from milviz.ui.text import escape

_SHRINKING_LABELS = {
    "no": "No, use everything",
    "instances": "Sample instances",
    "kmeans": "k-means centres",
    "bags": "Sample bags",
}
# Data smaller than this never needs shrinking, so the sidebar does not offer it.
_MANY_INSTANCES = 3000
_DRAWN_TITLE = "Drawn bags"


def choose_data() -> None:
    """Draw the choice, and make it the current data. Halts while the data is not at hand."""
    titles = {name: entry.title for name, entry in BUNDLED.items()}
    titles |= {name: entry.title for name, entry in GENERATORS.items()}
    titles |= {name: entry.title for name, entry in DOWNLOADS.items()}
    own, wanted = own_files.own_data(), address.recall(OnData).data
    if own or FILE_VARIABLE in os.environ or wanted == UPLOAD:
        titles[UPLOAD] = f"Mine: {own.title}" if own else "My file"
    if wanted == DRAWN or address.memory().recall(OnData, data=DRAWN).points:
        titles[DRAWN] = _DRAWN_TITLE
    with st.sidebar:
        name = controls.choice("Data set", "data", titles)
    if name == UPLOAD:
        dataset = _own(own)
    elif name == DRAWN:
        dataset = _drawn()
    elif name in GENERATORS:
        dataset = _generated(name)
    else:
        entry = BUNDLED.get(name) or DOWNLOADS[name]
        bags = load(name) if name in BUNDLED else _downloaded(name)
        code = f'milviz.load("{name}")'
        dataset = Dataset(bags, entry.title, code, entry.description, entry.credit)
    if name != UPLOAD:
        dataset = replace(dataset, source=name)
    state.set_current(dataset)
    dataset = with_neighbourhoods(columns.corrected(dataset))
    state.set_current(dataset := _shrunk(relabelled(filtered(dataset))))
    _follow_bags(name, dataset.bags)


def _follow_bags(data: str, bags: Bags) -> None:
    """A bag that was chosen stays chosen when the data is sampled or read anew, if it is there."""
    seen, memory = st.session_state.setdefault("_bag_ids", {}), address.memory()
    before, seen[data] = seen.get(data, bags.ids), bags.ids
    if np.array_equal(before, bags.ids):
        return
    positions = {bag: position for position, bag in enumerate(bags.ids.tolist())}
    for slot, old in list(memory.items()):
        held, *per = slot
        is_chosen = held.name in BAG_POSITIONS and old in range(len(before))
        if is_chosen and ("data", data) in per and address.asked_for(held.name) is None:
            memory[slot] = positions.get(before[old], held.default)
    address.request_now()


def _own(dataset: Dataset | None) -> Dataset:
    if dataset is not None:
        own_files.stamp_address(dataset)
        return dataset
    if own_files.current().pending is None and own_files.launched() is None:
        st.info(
            "This link was made on a file that stayed with its owner, or that milviz keeps no "
            "longer. Open that file here."
        )
    elif isinstance(address.settings(), Data):
        address.request_now(view=upload.VIEW)
    upload.upload_panel()
    raise Halt


def _drawn() -> Dataset:
    def checked(text: str) -> str:
        (from_drawing if is_drawing(text) else bags_from_text)(text)
        return text

    text = address.read("points", "", checked)
    if not text:
        raise DataError("This link has no points for the drawn bags. Choose another data set.")
    if is_drawing(text):
        code = f'milviz.datasets.drawn.from_drawing("{text}")'
        return Dataset(from_drawing(text), _DRAWN_TITLE, code)
    bags = bags_from_text(text)
    code = f'milviz.Bags({[bag.tolist() for bag in bags]}, ["A", "B"], ["A", "B"])'
    return Dataset(bags, _DRAWN_TITLE, code)


def _generated(name: str) -> Dataset:
    generator = GENERATORS[name]
    settings: dict[str, float] = {}
    with st.sidebar.expander("Generator settings"):
        for knob in generator.knobs:
            high = settings[knob.high] if isinstance(knob.high, str) else knob.high
            default = generator.default(knob)
            settings[knob.name] = controls.number(
                knob.label, knob.name, knob.low, high, default, step=knob.step
            )
        settings["random_state"] = controls.seed("Data seed", "data_seed")
    call = partial(generator.make, **settings)
    return Dataset(
        remember(call), generator.title, as_python(call), generator.description, generator.credit
    )


def _downloaded(name: str) -> Bags:
    if not is_at_hand(name):
        title = escape(DOWNLOADS[name].title)
        st.info(f"{title} does not come with milviz. It is a few MB, from GitHub.")
        if not st.button("Download it", type="primary"):
            raise Halt
    return compute(partial(load, name), label="Opening the data")


def _shrunk(dataset: Dataset) -> Dataset:
    bags = dataset.bags
    how = address.read("shrink", "no", controls.finder(_SHRINKING_LABELS))
    if how == "no" and bags.n_instances < _MANY_INSTANCES:
        return dataset
    with st.sidebar.expander("Shrink the data"):
        how = controls.choice("Shrink by", "shrink", _SHRINKING_LABELS)
        if how == "no":
            return dataset
        label, whole = ("Bags", len(bags)) if how == "bags" else ("Most a bag", bags.sizes.max())
        default = max(1, min(1000 if how == "bags" else 50, int(whole) // 2))
        most = controls.number(label, "most", 1, int(whole), default, widget=st.number_input)
        seed = controls.seed("Shrinking seed", "shrink_seed")
    call = partial(shrink, bags, how, most, random_state=seed)
    small = compute(call, label="Shrinking the data")
    if most >= whole:
        return dataset
    caveat = f"Shrunk to {SHRINKING[how].format(most)} (seed {seed})"
    st.caption(f":orange-badge[{escape(caveat)}] Every result on this page is for the shrunk data.")
    code = as_python(call, **{dataset.code: bags})
    return replace(dataset, bags=small, code=code, caveat=caveat)
