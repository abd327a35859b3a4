"""The first few draws of every claim. `python -m benchmarks.simulation` makes them all."""

import pytest

from benchmarks.simulation.claims import Claim, all_claims

CASES = [(claim, name) for claim in all_claims() if claim.quick_draws for name in claim.cohorts]


@pytest.mark.parametrize(("claim", "name"), CASES, ids=[f"{c.name}: {n}" for c, n in CASES])
def test_the_first_draws_agree_with_the_claim(claim, name):
    outcomes = [claim.trial(claim.cohorts[name], seed) for seed in range(claim.quick_draws)]
    assert claim.holds(outcomes, standard_errors=3), outcomes


def test_a_false_claim_fails_on_few_draws():
    rare = Claim("rare", lambda cohort, seed: False, most=0.05)
    assert rare.holds([False] * 7 + [True], 3)
    assert not rare.holds([False] * 5 + [True] * 3, 3)
    chance = Claim("chance", lambda cohort, seed: 0.5, least=0.45, most=0.55)
    assert chance.holds([0.4, 0.7, 0.55, 0.62], 3)
    assert not chance.holds([0.8, 0.7, 0.85, 0.72], 3)
