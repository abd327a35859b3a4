"""A bag of sentences as its text, with each sentence shaded by its score."""

import html

import numpy as np
from numpy.typing import ArrayLike

from milviz.bags import Bags
from milviz.errors import DataError
from milviz.io.features.words import WORDS
from milviz.io.schema import Schema
from milviz.plots.data.pictures import scores_in_bag
from milviz.plots.theme import ACCENT, range_of_scores, translucent

MOST_SENTENCES = 500
# The high end of the scale for scores, deepened so that it shows on a white page.
_MARKER, _STRONGEST = "#FDC725", 0.55
_PROBE = 200


def are_sentences(bags: Bags) -> bool:
    """Whether the instances' names are text to be read, as ``load(text=...)`` makes them."""
    if bags.instance_names is None or bags.thumbnails is not None:
        return False
    spaces = np.strings.count(bags.instance_names[:_PROBE], " ")
    is_read = "text" in Schema.of(bags.schema or {}).options or bags.feature_names[-1] == WORDS[-1]
    return bool(is_read or np.median(spaces) >= 3)


def sentences_html(
    bags: Bags, position: int | str, *, scores: ArrayLike | None = None, marked: int | None = None
) -> str:
    """One bag's sentences as a paragraph of HTML. The highest score is underlined.

    Parameters
    ----------
    bags : Bags
        Bags whose instance names are sentences. Of more than 500, the highest scoring are shown.
    position : int or str
        Which bag to show: its position or its id.
    scores : array, optional
        A number for each instance of that bag, or of all the bags. The shades span them.
    marked : int, optional
        The number in its bag of a sentence to put a line around.

    Returns
    -------
    str

    Examples
    --------
    >>> bags = Bags([[[0], [1]]], instance_names=["1 < 2.", "Well done."])
    >>> sentences_html(bags, 0)
    '<p><span>1 &lt; 2.</span> <span>Well done.</span></p>'
    """
    if bags.instance_names is None:
        raise DataError("These bags have no sentences.")
    sentences = bags.instance_names[bags.rows(position)]
    values = np.zeros(len(sentences)) if scores is None else scores_in_bag(bags, position, scores)
    low, high = (0, 1) if scores is None else range_of_scores(scores)
    shares = np.nan_to_num((values - low) / (high - low)).clip(0, 1)
    highest = np.flatnonzero(values == np.fmax.reduce(values))
    parts, last = [], -1
    order = np.lexsort((-values, np.arange(len(values)) != marked))
    for at in np.sort(order[:MOST_SENTENCES]).tolist():
        style = f"background: {translucent(_MARKER, _STRONGEST * shares[at])}"
        if highest.tolist() == [at]:
            style += f"; border-bottom: 2px solid {ACCENT}"
        style += f"; outline: 2px solid {ACCENT}" * (at == marked)
        look = "" if scores is None else f' title="{values[at]:.3g}"'
        look = f' style="{style}"{look}' if look or at == marked else ""
        parts.append(f"{'[…] ' * (at > last + 1)}<span{look}>{html.escape(sentences[at])}</span>")
        last = at
    return f"<p>{' '.join(parts)}{' […]' * (last < len(sentences) - 1)}</p>"
