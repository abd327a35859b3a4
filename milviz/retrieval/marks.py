"""How the marks Similar and Not reorder one query's list.

A mark can be a slip, and no list can tell a slip from the news that the search is wrong. So one
mark alone moves little, and nothing moves for merely looking like a marked bag.
"""

from collections.abc import Mapping

import numpy as np

from milviz.arrays import Ints
from milviz.retrieval.links import within_two_links
from milviz.retrieval.pairs import Pairs


def marked_order(order: Ints, marks: Mapping[int, bool], links: Pairs) -> Ints:
    """``order`` with the bags marked similar first, and those marked not last.

    A mark's reach is the bags within two similar ``links`` of it. All of them follow a mark that
    is confirmed: by a second mark, or by the first result, which a Similar reaches and a Not does
    not. Otherwise only the next of them in the list follows. The rest keep their order.
    """
    if not marks:
        return order
    marked, signs = np.array(list(marks)), np.where(list(marks.values()), 1, -1)
    # From here on, a bag is known by its place in the list.
    places = np.argsort(order)[marked]
    reach = within_two_links(marked, links, len(order))[:, order]
    confirmed = reach[:, 0] == (signs > 0)
    # A mark on the first result cannot be confirmed by that same result.
    confirmed &= places > 0
    votes = (signs * (1 + confirmed)) @ reach
    tiers = np.sign(votes) * (np.abs(votes) > 1)
    reach[:, places] = False
    for place, sign, reached in zip(places, signs, reach, strict=True):
        tiers[place + np.flatnonzero((reached & (votes == sign))[place:])[:1]] = sign
    tiers[places] = 2 * signs
    return order[np.argsort(-tiers, kind="stable")]
