"""Retrieve: query by bag, compare the methods, and teach the encoder with pairs."""

from milviz.ui import controls
from milviz.ui.retrieval.feedback import pairs_panel
from milviz.ui.retrieval.scores import distances_view, methods_view, sweep_view
from milviz.ui.retrieval.searching import search_view
from milviz.ui.retrieval.setup import choose_setup
from milviz.ui.state import current_data

views = {
    "search": ("Search", search_view),
    "methods": ("All methods", methods_view),
    "distances": ("Pair distances", distances_view),
    "sweep": ("Number of prototypes", sweep_view),
    "pairs": ("My pairs", lambda setup: pairs_panel(setup.bags, setup.use_labels)),
}
view = controls.view_tabs({name: title for name, (title, _) in views.items()})
views[view][1](choose_setup(current_data()))
