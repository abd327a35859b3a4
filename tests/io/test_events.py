"""Censored times are never taken for exact ones, and no coding is turned round."""

import numpy as np
import pandas as pd
import pytest

import milviz
from milviz.datasets.shrinking import shrink
from milviz.io.options import Question

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
ENDED = np.arange(12) % 3 > 0
TIMES = np.arange(12) * 3.5 + 1


def table(time="os_months", **columns):
    of_bags = pd.DataFrame({"slide": [f"s{n}" for n in range(12)], time: TIMES, **columns})
    rows = of_bags.loc[of_bags.index.repeat(3)].reset_index(drop=True)
    return rows.assign(f1=np.random.default_rng(0).normal(size=36), f2=np.sin(np.arange(36)))


def coded(event, censored):
    return [event if each else censored for each in ENDED]


def as_read(frame, **options):
    return milviz.load(frame, label="os_months", **options)


def as_relabelled(frame, **options):
    return milviz.relabel(milviz.load(frame, label=""), "os_months", **options)


both_ways = pytest.mark.parametrize("read", [as_read, as_relabelled])


@both_ways
@pytest.mark.parametrize(
    ("name", "event", "censored"),
    [
        ("os_event", 1, 0),
        ("dead", True, False),
        ("status", 2, 1),
        ("vital_status", "Dead", "Alive"),
        ("OS_STATUS", "1:DECEASED", "0:LIVING"),
        ("censorship", 0, 1),
        ("alive", "no", "yes"),
    ],
)
def test_the_event_column_is_found_and_read(read, name, event, censored):
    others = {"pfs_event": coded(0, 1), "ER_status": coded("neg", "pos")}
    bags = read(table(**{name: coded(event, censored)}, **others))
    assert (bags.events.tolist(), bags.labels.tolist()) == (ENDED.tolist(), TIMES.tolist())
    assert bags.metadata.keys() == others.keys()
    assert any("Read 8 events among 12 bags" in note for note in bags.notes)


@both_ways
@pytest.mark.parametrize(
    ("columns", "answer"),
    [
        ({"cens": coded(0, 1)}, "0 is the event"),
        ({"status": [0, 2, 2, 1, 2, 2] * 2}, "2 is the event"),
        ({"death": coded(1, 0), "relapse": coded(0, 1)}, "death"),
        ({"graft_status": coded(1, 0)}, "graft_status"),
    ],
)
def test_what_is_in_doubt_is_asked_and_each_answer_settles_it(read, columns, answer):
    with pytest.raises(milviz.DataError, match="--event") as raised:
        read(table(**columns))
    assert read is as_relabelled or isinstance(raised.value, Question)
    answers = raised.value.answers
    assert read(table(**columns), **answers[answer]).events.tolist() == ENDED.tolist()
    assert read(table(**columns), **answers["All times are exact"]).events is None


def test_a_label_with_no_telling_name_is_asked_about_and_times_are_offered_as_the_label():
    with pytest.raises(Question, match="times in target may be censored"):
        milviz.load(table("target", censored=coded(0, 1)))
    with pytest.raises(Question, match="Candidates: os_months, os_event and subtype"):
        milviz.load(table(os_event=coded(1, 0), subtype=["a", "b"] * 6))


def test_a_time_and_its_event_are_the_label_where_nothing_else_could_be():
    bags = milviz.load(table(os_event=coded(1, 0), sex=["f", "m"] * 6, stage=[1, 2, 3] * 4))
    assert (bags.labels.tolist(), bags.events.tolist()) == (TIMES.tolist(), ENDED.tolist())
    assert "label: os_months" in bags.notes[0]


def test_a_bag_whose_event_is_unknown_has_no_label():
    frame = table(status=["Not Reported", *coded("Dead", "Alive")[1:]])
    with pytest.raises(milviz.DataError, match="no event, in bag s0"):
        as_read(frame)
    for bags in (as_read(frame, labelled=True), as_relabelled(frame)):
        assert bags.events.tolist() == ENDED[1:].tolist()


def test_new_bags_follow_the_first_coding_or_have_no_label():
    frame = table(status=coded(2, 1))
    first = milviz.load(frame, event="status")
    assert milviz.load(frame[frame.status == 1], like=first).events.tolist() == [False] * 4
    for lacking in (["status"], ["os_months"], ["status", "os_months"]):
        new = milviz.load(frame.drop(columns=lacking), like=first)
        assert (new.labels, new.events, new.n_features) == (None, None, 2)


def test_a_label_table_beside_a_folder_gives_events(tmp_path):
    for name, rows in table().groupby("slide"):
        np.save(tmp_path / f"{name}.npy", rows[["f1", "f2"]].to_numpy())
    labels = table(censorship=coded(0, 1)).drop(columns=["f1", "f2"]).drop_duplicates()
    labels.to_csv(tmp_path / "labels.csv", index=False)
    bags = as_read(tmp_path)
    assert set(bags.ids[bags.events]) == set(labels.slide[labels.censorship == 0])


def test_the_lung_cohort_opens_as_survival(samples):
    bags = milviz.load(samples / "cells" / "lung_df_small.csv.gz")
    assert (bags.n_features, bags.coordinates.shape) == (14, (285_412, 2))
    assert any("164 events among 247 bags (33 among 50 groups)" in note for note in bags.notes)
    result = milviz.evaluate(bags, "summary_ridge", repeats=1)
    assert (result.task, milviz.risk_groups(result).events.sum()) == ("survival", 33)


def test_what_rebuilds_bags_keeps_events_and_selections():
    bags = milviz.select(as_read(table(censorship=coded(0, 1), age=TIMES + 40)), without=["s0"])
    for how in ("instances", "kmeans"):
        small = shrink(bags, how, 2)
        assert (small.events.tolist(), small.selections) == (ENDED[1:].tolist(), bags.selections)
    by_age = milviz.relabel(bags, "age")
    assert by_age.events is None
    frame = bags.to_frame()
    for back in (milviz.load(frame), as_read(frame), milviz.relabel(by_age, "former label")):
        assert back.events.tolist() == ENDED[1:].tolist()
    assert milviz.load(frame, label="age").events is None
