"""Single instances out of all the bags: the most telling, those to draw, and a table of all."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from milviz.arrays import AnyArray, Floats, Ints
from milviz.bags import Bags
from milviz.bags.checks import spread
from milviz.errors import DataError
from milviz.inspection.columns import instance_columns
from milviz.inspection.kinds import InstanceKinds, marks
from milviz.runtime.wording import listed, printable, without_middle

_GRID = 70
_LONGEST_NAME, _MOST_CLASSES = 30, 4
_NOTABLE_SHARE, _STABLE = 0.5, 0.75


def checked_scores(bags: Bags, scores: ArrayLike) -> Floats:
    """One number for each instance of all the bags. Some may be missing, but not all."""
    values = np.asarray(scores, dtype=np.float64)
    if values.shape != (bags.n_instances,):
        hint = " Choose one class's column." * (values.ndim == 2)
        raise DataError(
            f"The scores have shape {values.shape}, but there are {bags.n_instances} instances."
            + hint
        )
    if not np.isfinite(values).any():
        raise DataError("No instance has a score.")
    return values


class Telling(NamedTuple):
    """Rows with the highest scores first. Only the first ``ranked`` have earned their place.

    The others are drawn at random from the ``tied`` instances that share the next score.
    """

    rows: Ints
    ranked: int
    tied: int

    def reading(self, end: str = "highest") -> str:
        """What the rows are, as plain text."""
        count, drawn = len(self.rows), len(self.rows) - self.ranked
        if not drawn:
            return f"The {count} {end} scores." if count > 1 else f"The {end} score."
        sample = f"{drawn} drawn at random from the {self.tied:,} instances that share the"
        if not self.ranked:
            return f"No ranking: {sample} {end} score."
        return f"The {self.ranked} {end}, and then {sample} next score."


def most_telling(scores: Floats, count: int = 24) -> Telling:
    """Up to ``count`` rows with the highest scores. Missing scores are left out."""
    # In the file's order, ties would all come from the first bags.
    known = np.random.default_rng(0).permutation(np.flatnonzero(np.isfinite(scores)))
    order = known[np.argsort(-scores[known], kind="stable")]
    rows = order[:count]
    if len(order) <= count or scores[order[count]] < scores[rows[-1]]:
        return Telling(rows, len(rows), 0)
    last = scores[rows[-1]]
    return Telling(rows, int((scores[rows] > last).sum()), int((scores == last).sum()))


def thinned(points: Floats, most: int) -> Ints:
    """At most ``most`` rows that leave no inhabited part of the map empty.

    A plain sample would lose the rare instances. So each cell of a grid keeps one, and a seeded
    sample fills the rest, which shows where they crowd.
    """
    if len(points) <= most:
        return np.arange(len(points))
    order = np.random.default_rng(0).permutation(len(points))
    low, high = np.percentile(points[order[:most]], [0.1, 99.9], axis=0)
    cells = ((points[order] - low) / np.where(high > low, high - low, 1) * _GRID).clip(-1, _GRID)
    first = np.unique(np.floor(cells) @ [1, _GRID + 2], return_index=True)[1]
    return np.sort(np.r_[order[first], np.delete(order, first)[:most]][:most])


def share_sentence(kinds: InstanceKinds, kind: int) -> str:
    """How common one kind is, and where."""
    shares, label = kinds.compared[:, kind], kinds.label
    found = f"It makes up {_percent(float(np.nanmean(shares)))} of a bag on average"
    if label is None or np.isnan(kinds.effect[kind]):
        return f"{found}."
    if label.numeric:
        found += f", and its share {'rises' if kinds.effect[kind] > 0 else 'falls'}"
        found += f" with the {label.title}"
    else:
        means = kinds.means[:, kind]
        sides = np.argsort(-means)[: np.isfinite(means).sum()]
        *higher, lowest = (
            f"{_percent(means[side])} in class {_name(kinds.classes[side])}"
            for side in (sides if len(sides) <= _MOST_CLASSES else kinds.sides[:, kind])
        )
        found = f"Its mean share is {', '.join(higher)}, and {lowest}"
    return f"{found}{'' if kind in kinds.differing else ', which could be luck'}."


def stability_sentence(kinds: InstanceKinds, shown: Sequence[int] | Ints) -> str:
    """How well other seeds find these kinds again. The user's own types need no such words."""
    if kinds.stability is None:
        return ""
    overlap = kinds.stability[shown].mean()
    what, whose = ("it", "its") if len(shown) == 1 else ("these kinds", "their")
    doubt = "" if overlap >= _STABLE else f", so {whose} borders are partly luck"
    return f"Other seeds find {what} again with {overlap:.0%} overlap{doubt}."


def traits_sentence(kinds: InstanceKinds, bags: Bags, kind: int) -> str:
    """The features and the instance metadata that set a kind apart."""
    profile = kinds.profiles[kind]
    features = [
        f"{_name(bags.feature_names[at])} ({profile[at]:+.1f} SD)" for at in marks(profile, 3)
    ]
    sentences = [f"It stands out in {listed(features, 4)}." if features else "No feature marks it."]
    members = np.flatnonzero(kinds.of_instance == kind)
    for column in instance_columns(bags).values():
        if (
            column.type in ("category", "ordered")
            and len(column.levels) > 1
            and column.name != kinds.by
        ):
            usual = np.bincount(column.codes[members]).argmax()
            alike = members[column.codes[members] == usual]
            if len(alike) > _NOTABLE_SHARE * len(members) and column.known[alike[0]]:
                value = f"{_name(column.name)} {_name(column.text(alike[0]))}"
                sentences.append(f"{len(alike) / len(members):.0%} have {value}.")
    return " ".join(sentences[:3])


def _name(item: object) -> str:
    return without_middle(printable(str(item)), _LONGEST_NAME)


def _percent(share: float) -> str:
    return f"{100 * share:.2g}%" if share < 0.1 else f"{share:.0%}"


def instance_titles(bags: Bags, rows: Ints) -> list[str]:
    """Names for instances. One that has none goes by its row in the source, where that differs."""
    if bags.instance_names is not None:
        return list(bags.instance_names[rows].tolist())
    if bags.source_rows is None:
        return [f"#{place}" for place in rows - bags.offsets[bags.bag_of_instance[rows]]]
    return ["a centre" if row < 0 else f"row {row}" for row in bags.source_rows[rows]]


def instance_table(
    bags: Bags,
    kinds: InstanceKinds,
    scores: Floats | None = None,
    rows: Ints | slice = slice(None),
    *,
    scored: Mapping[str, object] = MappingProxyType({}),
) -> dict[str, AnyArray]:
    """Columns with a row for each instance: where it came from, its metadata, kind and score.

    ``scored`` says what all the scores have in common, such as their class and their method.
    """
    numbers, owners = np.arange(bags.n_instances)[rows], bags.bag_of_instance[rows]
    sources = numbers if bags.source_rows is None else bags.source_rows[rows]
    x, y = (None, None) if bags.coordinates is None else bags.coordinates.T
    own = {"name": bags.instance_names, "instance label": bags.instance_labels, "x": x, "y": y}
    names = spread(kinds.names, kinds.of_instance)
    found = {"kind": names} if kinds.by else {"kind": kinds.of_instance, "kind's name": names}
    found |= {} if scores is None else {"score": scores}
    table = {
        "bag": spread(bags.ids, owners),
        **({} if bags.labels is None else {"bag label": spread(bags.labels, owners)}),
        **({} if bags.events is None else {"bag event": bags.events[owners]}),
        "source row": sources,
        **{title: values[rows] for title, values in (own | found).items() if values is not None},
        **{title: np.full(len(numbers), value, object) for title, value in scored.items()},
    }
    for title, values in bags.instance_metadata.items():
        while title in table:
            title += " (metadata)"
        table[title] = values[rows]
    return table
