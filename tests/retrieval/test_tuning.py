import numpy as np
import pytest
from sklearn.metrics import average_precision_score

import milviz
from milviz.dissimilarity.points import NearestInstances
from milviz.retrieval import tuning
from milviz.retrieval.objective import Objective
from milviz.retrieval.optimizer import Step
from milviz.retrieval.pairs import sample_pairs
from milviz.retrieval.recipes import Settings
from milviz.retrieval.validation import Validation

GOOD, BAD = np.array([[1.0, 1], [-1, 1], [-1, -1]]), np.array([[1.0, -1], [1.2, -1], [1, -1.2]])


@pytest.fixture
def split():
    bags = milviz.make_three_class(random_state=0).replace(groups=np.arange(150) // 3)
    random = np.random.default_rng(0)
    pairs = sample_pairs(bags.labels, 10, random)
    return bags, pairs, Validation.split(bags, pairs, random)


def test_validation_bags_and_their_groups_are_in_no_trial_pair(split):
    bags, _, validation = split
    queries, partners = validation.held.positions.T
    assert len(np.unique(queries)) == 30
    for others in (validation.training.positions, partners):
        assert not np.isin(bags.groups[others], bags.groups[queries]).any()


def test_validation_scores_are_each_querys_average_precision(split):
    *_, validation = split
    rows = np.random.default_rng(1).normal(size=(150, 4))
    expected = []
    for query in np.unique(validation.held.positions[:, 0]):
        own = validation.held[validation.held.positions[:, 0] == query]
        distances = np.linalg.norm(rows[own.positions[:, 1]] - rows[query], axis=1)
        expected.append(average_precision_score(own.similar, -distances))
    # A pair that was drawn from both ends ties with itself, which scikit-learn counts a bit higher.
    np.testing.assert_allclose(validation.scores(rows), expected, atol=0.03)


def tuned(monkeypatch, split, candidates, path):
    """What is chosen if a run under some settings visits ``path(settings)``."""
    bags, pairs, validation = split

    def scripted(objective, start, settings, seed):
        assert objective.pairs is validation.training
        return iter([Step(prototypes, 0.0) for prototypes in path(settings)])

    monkeypatch.setattr(tuning, "search_steps", scripted)
    objective = Objective(NearestInstances(bags), pairs, 1.0)
    return tuning.tune(objective, BAD, validation, candidates, seed=0)


def test_it_stops_before_validation_gets_worse(monkeypatch, split):
    chosen = tuned(monkeypatch, split, [Settings(2.0, 100)], lambda _: [GOOD] * 31 + [BAD] * 70)
    assert chosen.steps == 30


@pytest.mark.parametrize(("working", "expected"), [({3}, 3), ({1, 3}, 1), (set(), 2)])
def test_it_takes_the_plainest_settings_that_work(monkeypatch, split, working, expected):
    candidates = [Settings(2 + number * 1e-9, 100) for number in (1, 2, 3)]

    def path(settings):
        return [GOOD if candidates.index(settings) + 1 in working else BAD] * 101

    assert tuned(monkeypatch, split, candidates, path) == candidates[expected - 1]


@pytest.mark.parametrize(
    ("working", "expected"), [({0, 1, 2}, 0), ({1, 2}, 1), ({2}, 2), (set(), 0)]
)
def test_the_tether_stays_unless_free_prototypes_score_higher(
    monkeypatch, split, working, expected
):
    candidates = [Settings(2.0, 100, tether=0.3), Settings(2.0, 100, True), Settings(2.0, 100)]

    def path(settings):
        return [GOOD if candidates.index(settings) in working else BAD] * 101

    assert tuned(monkeypatch, split, candidates, path) == candidates[expected]
