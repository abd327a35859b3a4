"""Every score, interval, p, warning and ranking, on awkward cohorts with and without a signal."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from benchmarks.measuring import print_table
from benchmarks.simulation.claims import Claim, all_claims


def main(words: Sequence[str] = (), store: Path | None = None, draws: int | None = None) -> None:
    """Print a row for each claim that has one of ``words`` in its name, on each of its cohorts."""
    claims = [each for each in all_claims() if not words or any(w in each.name for w in words)]
    rows = (row for claim in claims for row in _rows(claim, store, draws or claim.draws))
    print_table(["Claim", "Cohort", "Draws", "Mean", "Bounds", "Holds"], rows)


def _rows(claim: Claim, store: Path | None, draws: int) -> Iterator[list[object]]:
    lines = store.read_text().splitlines() if store and store.exists() else []
    done = {(name, cohort, len(each)): each for name, cohort, each in map(json.loads, lines)}
    for name, cohort in claim.cohorts.items():
        if (outcomes := done.get((claim.name, name, draws))) is None:
            outcomes = np.array([claim.trial(cohort, seed) for seed in range(draws)]).tolist()
            if store:
                with store.open("a") as file:
                    print(json.dumps([claim.name, name, outcomes]), file=file)
        bounds = [
            f"{sign} {end:g}"
            for sign, end in (("≥", claim.least), ("≤", claim.most))
            if np.isfinite(end)
        ]
        verdict = "yes" if claim.holds(outcomes) else "NO"
        yield [claim.name, name, draws, f"{np.mean(outcomes):.3f}", ", ".join(bounds), verdict]
