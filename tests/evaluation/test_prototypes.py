from copy import copy
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import milviz
from benchmarks.simulation.cohorts import COHORTS
from milviz import DataError, PrototypeEncoder
from milviz.evaluation.prototypes import (
    explain_match,
    nearest_real_instances,
    pair_distances,
    search,
    study_prototypes,
    trace_study,
)

BAGS = milviz.make_three_class(bags_per_class=20, random_state=0)
ENCODER = PrototypeEncoder(3, random_state=0)


@pytest.fixture(scope="module")
def study():
    return study_prototypes(BAGS, ENCODER)


def test_held_out_bags_shape_nothing(study):
    held = np.isin(BAGS.bag_of_instance, study.held_out)[:, None]
    changed = study_prototypes(BAGS.replace(instances=BAGS.instances + 50 * held), ENCODER)
    assert len(study.held_out) == 12
    np.testing.assert_array_equal(changed.encoder.trajectory_, study.encoder.trajectory_)


def test_ten_pairs_against_the_classes_are_learned_and_end_their_querys_holding_out(study):
    query, drawn = study.queries[0], study.database[:10]
    pairs = [[query, drawn[0]], *([drawn[0], other] for other in drawn[1:])]
    taught = study_prototypes(BAGS, ENCODER, pairs=pairs, similar=[False] * 10)
    used = taught.trained[taught.encoder.pairs_]
    assert taught.held_out.tolist() == study.queries[1:].tolist()
    assert (used == query).sum() == 1
    assert taught.encoder.similar_[np.isin(used, drawn[:2]).all(axis=1)].tolist() == [False]


@pytest.mark.parametrize(("use_labels", "wrong", "right"), [(True, 9, 20), (False, 0, 9)])
def test_pairs_that_teach_too_little_leave_the_prototypes_alone(use_labels, wrong, right):
    pairs = np.c_[np.zeros(wrong + right, int), 1 + np.arange(wrong + right)]
    similar = (BAGS.labels[pairs[:, 1]] == BAGS.labels[0]) != (np.arange(len(pairs)) < wrong)
    plain = study_prototypes(BAGS, ENCODER, use_labels=use_labels)
    taught = study_prototypes(BAGS, ENCODER, pairs=pairs, similar=similar, use_labels=use_labels)
    np.testing.assert_array_equal(taught.after, plain.after)
    assert len(taught.marks) == len(pairs)


def test_a_patient_is_held_out_whole_and_only_while_none_of_their_bags_trains():
    bags = COHORTS["several bags a patient"].draw(0)
    patients, quick = bags.metadata["MRN"], PrototypeEncoder(3, max_iter=1, random_state=0)
    study = study_prototypes(bags, quick)
    assert not np.isin(patients[study.queries], patients[study.database]).any()
    query = next(at for at in study.queries if (patients == patients[at]).sum() > 1)
    pairs = [[query, other] for other in study.database[:10]]
    taught = study_prototypes(bags, quick, pairs=pairs, similar=[0, 1] * 5, use_labels=False)
    assert set(patients[taught.held_out]) == set(patients[study.queries]) - {patients[query]}


def test_unlabelled_bags_wait_for_pairs_and_then_learn_from_them(study):
    waiting = study_prototypes(list(BAGS), ENCODER)
    assert not waiting.supervised
    assert (waiting.held_out_map(waiting.after), pair_distances(waiting)) == (None, [])
    pairs = study.trained[study.encoder.pairs_]
    taught = study_prototypes(list(BAGS), ENCODER, pairs=pairs, similar=study.encoder.similar_)
    assert study.held_out_map(taught.after) > 0.95 > study.held_out_map(waiting.after)


def test_search_returns_the_nearest_of_the_database_but_never_the_query(study):
    for query in (study.queries[0], study.database[0]):
        found = search(study, query, 5, "before")
        others = np.setdiff1d(study.database, query)
        expected = np.sort(np.linalg.norm(study.before[others] - study.before[query], axis=1))
        np.testing.assert_allclose(found.distances, expected[:5])
        np.testing.assert_array_equal(
            found.hits, BAGS.labels[found.positions] == BAGS.labels[query]
        )
    scaled = study.encoder.scaling_.apply(BAGS)
    by_emd = search(study, 0, 3, "emd")
    expected = milviz.pairwise(scaled[:1], scaled[by_emd.positions], "emd")[0]
    np.testing.assert_allclose(by_emd.distances, expected)
    with pytest.raises(DataError, match="query is 60"):
        search(study, 60)


def test_a_match_is_explained_by_the_class_instances(study):
    query = study.queries[-1]
    [result] = search(study, query, 1).positions
    match = explain_match(study, query, result)
    rows = [match.query_rows[0], match.result_rows[0]]
    assert match.contributions.sum() == pytest.approx(study.after[query] @ study.after[result])
    assert BAGS.bag_of_instance[rows].tolist() == [query, result]
    assert BAGS.instance_labels[rows].all()


def test_nearest_real_instances_are_the_nearest_in_training(study):
    scale = study.encoder.scaling_.to_standard
    distances = cdist(scale(study.encoder.prototypes_), scale(BAGS.instances))
    distances[:, ~np.isin(BAGS.bag_of_instance, study.trained)] = np.inf
    rows, found = nearest_real_instances(study)
    np.testing.assert_array_equal(rows, distances.argmin(axis=1))
    np.testing.assert_allclose(found, distances.min(axis=1))


def test_optimisation_parts_similar_from_dissimilar_pairs(study):
    training, held_out = pair_distances(study)
    assert len(held_out.similar) == 12 * 48
    for pairs in (training, held_out):
        before, after = (
            each[~pairs.similar].mean() - each[pairs.similar].mean()
            for each in (pairs.before, pairs.after)
        )
        assert after > max(1, before)


def test_a_trace_replays_the_run_in_a_plane_that_stays_put():
    study = study_prototypes(BAGS, PrototypeEncoder(3, recipe="paper", random_state=0))
    trace = trace_study(study)
    np.testing.assert_allclose(trace.positions, study.encoder.trajectory_[trace.steps])
    assert trace.steps[[0, -1]].tolist() == [0, len(study.encoder.costs_) - 1]
    assert trace.held_out_map[[0, -1]] == pytest.approx(
        [study.held_out_map(study.before), study.held_out_map(study.after)]
    )
    # No bag moves further in the picture than its features do, so nothing flips or jumps.
    features = np.array([study.encoder.transform(BAGS, step=step) for step in trace.steps])
    drawn, real = (np.linalg.norm(np.diff(x, axis=0), axis=2) for x in (trace.features, features))
    assert (drawn <= real + 1e-9).all()
    first_move, pull = (trace.positions[1] - trace.positions[0]).ravel(), trace.pulls[0].ravel()
    np.testing.assert_allclose(*(v / np.linalg.norm(v) for v in (first_move, pull)), atol=1e-3)


def test_marks_hold_in_the_list_although_the_classes_outvote_them(study):
    query = study.queries[0]
    first, *_, last = search(study, query, len(BAGS)).positions
    taught = study_prototypes(BAGS, ENCODER, pairs=[[query, first], [last, query]], similar=[0, 1])
    found = search(taught, query, len(BAGS))
    assert found.positions[[0, -1]].tolist() == [last, first]
    assert found.marks == {first: False, last: True}
    assert (np.diff(found.distances[1:-1]) >= 0).all()
    assert not search(taught, query, by="before").marks


def test_only_bags_that_are_held_out_for_a_score_go_unsearched(study):
    chain = [[at, at + 1] for at in range(len(BAGS) - 1)]
    similar = BAGS.labels[:-1] == BAGS.labels[1:]
    quick = PrototypeEncoder(3, max_iter=1, random_state=0)
    for whole in (
        study_prototypes(BAGS, quick, pairs=chain, similar=similar, use_labels=False),
        study_prototypes(list(BAGS), quick),
        study_prototypes(BAGS.replace(labels=np.linspace(0.1, 9, len(BAGS))), quick),
    ):
        assert sorted(search(whole, 0, len(BAGS)).positions) == list(range(1, len(BAGS)))
    found = search(study, study.queries[0], len(BAGS)).positions
    assert sorted(found) == study.database.tolist()


@pytest.mark.parametrize("by", ["emd", "min_dist", "mean_sim"])
def test_a_search_without_prototypes_can_be_stopped(study, by):
    with pytest.raises(ZeroDivisionError):
        search(study, 0, by=by, progress=lambda share: share / 0)


@pytest.mark.parametrize("by", ["before", "after", "linked", "min_dist", "mean_sim", "emd"])
def test_one_wrong_mark_moves_its_own_bag_and_at_most_one_other(study, by):
    query = study.queries[0]
    plain = search(study, query, len(BAGS), by)
    miss = plain.positions[~plain.hits][-1]
    for bag, similar in ((plain.positions[0], False), (miss, True)):
        found = search(study, query, len(BAGS), by, marked={(query, bag): similar})
        assert found.positions[0 if similar else -1] == bag
        assert len(np.setdiff1d(plain.positions[:10], found.positions[:10])) <= 2


def test_two_marks_turn_a_linked_search_and_can_be_withdrawn(study):
    query = study.queries[0]
    plain = search(study, query, len(BAGS), "linked")
    marked = {(query, bag): False for bag in plain.positions[:2]}
    assert plain.hits[:16].all()
    assert not search(study, query, 16, "linked", marked=marked).hits.any()

    taught = study_prototypes(BAGS, ENCODER, pairs=list(marked), similar=list(marked.values()))
    assert not search(taught, query, 5, "linked").hits.any()
    assert search(taught, query, 5, "linked", marked=dict.fromkeys(marked)).hits.all()
    with pytest.raises(DataError, match="names bag 60"):
        search(study, query, by="linked", marked={(query, 60): True})


def test_every_result_is_a_table_that_fits_a_screen(study):
    last = study.database[-1]
    found, match = search(study, 0, 30, marked={(0, last): True}), explain_match(study, 0, 1)
    assert found.to_frame().loc[0, ["bag", "marked similar"]].tolist() == [str(last), True]
    assert found.top(3).to_frame()["distance"].tolist() == found.distances[:3].tolist()
    assert study.to_frame().query("role == 'held out'").index.tolist() == study.queries.tolist()
    assert match.to_frame()["contribution"].sum() == pytest.approx(study.after[0] @ study.after[1])
    for result in (study, found, match, trace_study(study), *pair_distances(study)):
        assert len(repr(result)) < 1200 and "<table>" in result._repr_html_()
        assert len(result.to_frame())


def test_linked_search_reads_no_label_and_none_of_the_querys_drawn_pairs(study):
    query = study.database[0]
    lonely = copy(study.encoder)
    apart = (lonely.pairs_ != 0).all(axis=1)
    lonely.pairs_, lonely.similar_ = lonely.pairs_[apart], lonely.similar_[apart]
    blind = replace(study, bags=BAGS.replace(labels=np.arange(60) % 2), encoder=lonely)
    found, expected = (search(each, query, len(BAGS), "linked") for each in (blind, study))
    np.testing.assert_array_equal(found.distances, expected.distances)


def test_the_linked_map_is_that_of_the_held_out_queries_lists():
    study = study_prototypes(milviz.make_three_class(20, spread=3, random_state=0), ENCODER)
    lists = [search(study, query, 60, "linked").hits for query in study.held_out]
    averages = [(hits.cumsum() / np.arange(1, 49))[hits].mean() for hits in lists]
    assert study.linked_map == pytest.approx(np.mean(averages))
    assert study.linked_map > study.held_out_maps[1]
