"""What one mark does to the first ten results, when it is right and when it is wrong."""

from collections.abc import Iterable, Iterator

import numpy as np

import milviz
from benchmarks.measuring import print_table
from milviz.evaluation.prototypes import Study, search, study_prototypes

_TOP = 10
MARKS = {
    "right Not": (False, False),
    "right Similar": (True, True),
    "wrong Not": (True, False),
    "wrong Similar": (False, True),
}
"""Whether the marked bag is a hit, and whether it is marked as similar."""


def effects(study: Study, by: str, mark: str) -> Iterator[tuple[int, int]]:
    """For each held-out query, the hits gained and the other bags that leave the first ten.

    Not goes on the first such bag of the ten, and Similar on the first below them.
    """
    is_hit, similar = MARKS[mark]
    for query in study.held_out.tolist():
        plain = search(study, query, 3 * _TOP, by)
        assert plain.hits is not None
        places = np.flatnonzero(plain.hits == is_hit)
        for bag in plain.positions[places[(places >= _TOP) == similar][:1]].tolist():
            found = search(study, query, _TOP, by, marked={(query, bag): similar})
            assert found.hits is not None
            gone = np.setdiff1d(plain.positions[:_TOP], found.positions)
            yield int(found.hits.sum() - plain.hits[:_TOP].sum()), len(gone) - 1


def _rows(name: str, seeds: Iterable[int]) -> Iterator[list[object]]:
    bags = milviz.load(name)
    studies = [study_prototypes(bags, milviz.PrototypeEncoder(random_state=s)) for s in seeds]
    for by in ("linked", "after"):
        for mark in MARKS:
            gains, others = np.array([each for s in studies for each in effects(s, by, mark)]).T
            harmed = f"{np.mean(gains < 0):.0%}"
            yield [
                name,
                by,
                mark,
                len(gains),
                f"{gains.mean():+.2f}",
                harmed,
                f"{others.mean():.2f}",
            ]


def main() -> None:
    headings = ["Set", "Search", "Mark", "Queries", "Hits of 10", "Made worse", "Other bags moved"]
    print_table(headings, [*_rows("corel10", range(3)), *_rows("musk1", range(20))])
