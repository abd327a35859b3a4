import numpy as np
import pytest

from milviz.retrieval.marks import marked_order
from milviz.retrieval.pairs import Pairs

# The even bags are linked through bag 0, and the odd ones through bag 1.
LINKS = Pairs.of({(bag % 2, bag): True for bag in range(2, 10)})


@pytest.mark.parametrize(
    ("marks", "expected"),
    [
        # The first result agrees, so all the linked bags follow.
        ({3: False}, "0246815793"),
        ({8: True}, "8024613579"),
        # It does not, so only the next one does.
        ({4: False}, "0123578964"),
        ({5: True}, "5701234689"),
        ({0: False}, "1345678920"),
        # A second mark confirms the first.
        ({0: False, 4: False}, "1357926804"),
        ({5: True, 9: True}, "5913702468"),
        # Marks that cancel move only themselves.
        ({1: True, 3: False, 5: True}, "1502467893"),
    ],
)
def test_linked_bags_follow_a_mark_as_far_as_it_is_confirmed(marks, expected):
    assert "".join(map(str, marked_order(np.arange(10), marks, LINKS))) == expected


def test_without_links_a_mark_moves_only_its_own_bag():
    order = np.array([3, 0, 4, 1, 2])
    assert marked_order(order, {0: False, 1: True}, Pairs.none()).tolist() == [1, 3, 4, 2, 0]
