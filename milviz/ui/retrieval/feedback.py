"""The visitor's own pairs, marked among results or uploaded. Each data set has its own."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import streamlit as st

from milviz.bags import Bags
from milviz.errors import DataError
from milviz.evaluation.prototypes.study import FEWEST_NEW_PAIRS, has_classes, new_pairs
from milviz.retrieval import read_pairs
from milviz.retrieval.pairs import Pairs
from milviz.runtime.wording import counted
from milviz.ui import controls
from milviz.ui.browser import kept
from milviz.ui.cache import KEPT_HOURS, remember
from milviz.ui.export import download_table
from milviz.ui.state import current_dataset
from milviz.ui.text import escape

Verdicts = dict[tuple[int, int], bool]
"""Whether two bags are similar, by their positions or numbers, the lower first."""

_BUTTONS = {True: "Similar", False: "Not"}


@dataclass
class Feedback:
    """Verdicts by the bags' numbers in ``roster``, which outlast a change of label or group."""

    marked: Verdicts = field(default_factory=dict)
    uploaded: Verdicts = field(default_factory=dict)
    applied: Verdicts = field(default_factory=dict)
    """What the encoder on the screen has learned from."""
    problem: str = ""
    """Why the last file was refused."""
    news: str = ""
    """What the last file added."""
    forgotten: "Feedback | None" = None
    clearings: int = 0
    roster: dict[Hashable, int] = field(default_factory=dict)

    def numbers(self, bags: Bags) -> list[int]:
        """Each bag's number. One that is new to the roster gets the next."""
        roster = self.roster
        return [roster.setdefault(name, len(roster)) for name in remember(_identities, bags)]

    def among(self, bags: Bags) -> "Feedback":
        """A copy to read, with the pairs that these bags hold, by their positions."""
        places = {number: place for place, number in enumerate(self.numbers(bags))}
        marked, uploaded, applied = (
            _renumbered(each, places) for each in (self.marked, self.uploaded, self.applied)
        )
        return Feedback(marked, uploaded, applied)

    @property
    def verdicts(self) -> Verdicts:
        return dict(sorted({**self.uploaded, **self.marked}.items()))

    @property
    def untrained(self) -> dict[tuple[int, int], bool | None]:
        """The verdicts that the encoder has not learned from. None is one that was withdrawn."""
        verdicts = self.verdicts
        changed = {pair for pair, _ in verdicts.items() ^ self.applied.items()}
        return {pair: verdicts.get(pair) for pair in sorted(changed)}

    def apply(self) -> None:
        self.applied = self.verdicts

    def clear(self) -> None:
        self.forgotten = Feedback(self.marked, self.uploaded, self.applied)
        self.marked, self.uploaded, self.applied = {}, {}, {}
        self.clearings += 1

    def restore(self) -> None:
        """Undo ``clear``. Verdicts given since then stand."""
        old, self.forgotten = self.forgotten or Feedback(), None
        marked = {pair: each for pair, each in old.marked.items() if pair not in self.uploaded}
        self.marked, self.uploaded = marked | self.marked, old.uploaded | self.uploaded
        self.applied = dict(sorted((old.applied | self.applied).items()))

    def mark(self, pair: tuple[int, int], similar: bool | None) -> None:
        """Set, or with None withdraw, a verdict. It replaces a file's."""
        self.uploaded.pop(pair, None)
        self.marked.pop(pair, None)
        if similar is not None:
            self.marked[pair] = similar

    def upload(self, contents: bytes, bags: Bags) -> None:
        """Add a file's pairs, over any earlier file's, and train. A bad file changes nothing."""
        try:
            pairs, similar = read_pairs(contents, bags, marked=self.among(bags).marked)
        except DataError as error:
            self.problem = str(error)
            return
        rows = zip(pairs.tolist(), similar.tolist(), strict=True)
        new = {_pair(*pair): verdict for pair, verdict in rows}
        new, old = _renumbered(new, dict(enumerate(self.numbers(bags)))), self.verdicts
        changed = sum(old.get(pair, verdict) != verdict for pair, verdict in new.items())
        self.news = f"The file added {counted(len(new.keys() - old.keys()), 'pair')}"
        self.news += f", and reversed {changed:,} from an earlier file." if changed else "."
        self.uploaded, self.problem = self.uploaded | new, ""
        self.apply()


def feedback_on(bags: Bags) -> Feedback:
    """The visitor's verdicts on these bags, to read."""
    return _store().among(bags)


def _store() -> Feedback:
    return kept(("pairs", current_dataset().source), Feedback)


def _identities(bags: Bags) -> list[Hashable]:
    """What tells a bag from all others, whatever its label, its group and its place."""
    seen: Counter[Hashable] = Counter()
    names: list[Hashable] = []
    for name, size, top in zip(bags.ids, bags.sizes, bags.statistic("max"), strict=True):
        look = hash((str(name), int(size), top.tobytes()))
        seen[look] += 1
        names.append((look, seen[look]))
    return names


def _renumbered(verdicts: Verdicts, new: dict[int, int]) -> Verdicts:
    known = ((pair, each) for pair, each in verdicts.items() if pair[0] in new and pair[1] in new)
    return dict(sorted((_pair(new[one], new[other]), each) for (one, other), each in known))


def retrain_button(bags: Bags, use_labels: bool) -> None:
    """Enabled when a fit on the verdicts would not be the fit on the screen."""
    feedback = feedback_on(bags)
    now, before = (
        new_pairs(bags, Pairs.of(each), use_labels)
        for each in (feedback.verdicts, feedback.applied)
    )
    changes = len(feedback.untrained) * (max(now, before) >= FEWEST_NEW_PAIRS)
    with_classes = use_labels and has_classes(bags)
    label = f"Retrain with {counted(changes, 'new mark')}"
    if not changes:
        lacking = 0 if with_classes else FEWEST_NEW_PAIRS - now
        label = f"Mark {lacking} more to retrain" if lacking > 0 else "Marks act at once"
    hint = f"A mark changes its list at once. Moving the prototypes takes {FEWEST_NEW_PAIRS} pairs"
    hint += " that differ from the classes." if with_classes else "."
    st.button(
        label,
        "retrain",
        hint,
        _store().apply,
        type="primary",
        disabled=not changes,
        width="stretch",
    )


def mark_buttons(bags: Bags, query: int, result: int, label: str) -> None:
    feedback = _store()
    numbers = feedback.numbers(bags)
    pair = _pair(numbers[query], numbers[result])
    # The key names the data and the pair, so that a late click cannot land on another result.
    key = f"mark_{bags.fingerprint[:12]}_{pair[0]}_{pair[1]}"
    verdict = feedback.marked.get(pair, feedback.uploaded.get(pair))
    st.segmented_control(
        label,
        list(_BUTTONS),
        format_func=_BUTTONS.__getitem__,
        label_visibility="collapsed",
        **controls.showing(key, verdict, partial(feedback.mark, pair)),
    )


def pairs_panel(bags: Bags, use_labels: bool) -> None:
    """The upload, and all pairs so far."""
    feedback = _store()
    key = f"pairs_file_{bags.fingerprint[:12]}_{feedback.clearings}"

    def chosen() -> None:
        if (file := st.session_state[key]) is not None:
            feedback.upload(file.getvalue(), bags)

    st.markdown(
        "Training needs no classes, only pairs. Upload a CSV with rows of **bag, bag, similar**, "
        "which are two ids and then 1 or 0. Each file adds to your marks and to earlier files."
    )
    file = st.file_uploader("Pairs", ["csv", "tsv", "txt"], key=key, on_change=chosen)
    if file is not None and feedback.problem:
        st.error(f"{escape(feedback.problem)} The file was not used. Your pairs are as they were.")
    elif file is not None:
        st.success(feedback.news)
    if feedback.forgotten is not None:
        count = counted(len(feedback.forgotten.verdicts), "forgotten pair")
        st.button(f"Undo: bring back {count}", key="undo_forget", on_click=feedback.restore)
    here = feedback.among(bags)
    verdicts = here.verdicts
    if not verdicts and not here.applied:
        return
    similar = sum(verdicts.values())
    st.markdown(f"You have **{counted(len(verdicts), 'pair')}**, {similar:,} of them similar.")
    columns: dict[str, Any] = {
        "bag": [bags.ids[pair[0]] for pair in verdicts],
        "other bag": [bags.ids[pair[1]] for pair in verdicts],
        "similar": [int(verdict) for verdict in verdicts.values()],
    }
    with st.container(horizontal=True):
        with st.container(width=240):
            retrain_button(bags, use_labels)
        download_table("Pairs", "pairs", lambda: columns)
        st.button("Forget all pairs", key="forget", on_click=feedback.clear)
    st.dataframe(columns, height=min(250, 38 + 35 * len(verdicts)))
    st.caption(
        f"Your pairs stay with this browser for {KEPT_HOURS} hours after its last visit, and are "
        "in no link. Download them to keep them longer."
    )


def _pair(first: int, second: int) -> tuple[int, int]:
    return min(first, second), max(first, second)
