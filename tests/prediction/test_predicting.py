import numpy as np
import pytest
from sklearn.metrics import r2_score, roc_auc_score

import milviz
from milviz import Bags, DataError
from milviz.bags.scaling import Scaling

NAMES = np.array(["Ash", "Elm", "Oak"])
KNOWN, NEW = (
    (bags := milviz.make_three_class(10, spread=1.5, random_state=seed)).replace(
        labels=NAMES[bags.labels], ids=[f"{seed}-{n}" for n in range(30)]
    )
    for seed in (0, 1)
)


@pytest.fixture(scope="module")
def model():
    return milviz.fit(KNOWN, "simple_mil")


def test_the_table_has_the_models_answers_the_nearest_bags_and_the_telling_instances(model):
    table = milviz.predict(model, KNOWN, NEW, "hausdorff").to_frame()
    given = model.classes_.searchsorted(model.predict(NEW))
    assert table["predicted"].tolist() == model.predict(NEW).tolist()
    assert table["probability"].tolist() == model.predict_proba(NEW)[range(30), given].tolist()
    scaling = Scaling.fit(KNOWN)
    matrix = milviz.pairwise(scaling.apply(NEW), scaling.apply(KNOWN), "hausdorff")
    for at in range(30):
        assert table["nearest known bags"][at].split("; ") == list(
            KNOWN.ids[matrix[at].argsort()[:3]]
        )
        top = model.instance_scores(NEW)[NEW.rows(at), given[at]].argmax()
        assert table["most telling instances"][at].startswith(f"#{top};")


def test_labels_make_an_external_test_and_change_no_prediction(model):
    tested = milviz.predict(model, KNOWN, NEW.replace(labels=np.char.upper(NEW.labels)))
    blind = milviz.predict(model, KNOWN, NEW.replace(labels=None))
    members = NEW.labels[:, None] == NAMES
    assert tested.test.auc == pytest.approx(roc_auc_score(members, model.scores(NEW)))
    assert (tested.scores == blind.scores).all() and blind.test is None
    assert "External test on 30 new bags: macro AUC" in tested.summary()
    some = milviz.predict(model, KNOWN, NEW[:20])
    assert some.test is None
    assert f"{(some.predictions == NEW.labels[:20]).sum()} called rightly" in some.summary()
    strange = milviz.predict(model, KNOWN, NEW.replace(labels=np.arange(30) % 3))
    assert strange.test is None and "there is no test" in strange.cautions()[-1]


def test_one_class_against_the_rest_and_numbers_are_tested_too():
    elm = milviz.fit(KNOWN, "lda_mean", "Elm")
    expected = roc_auc_score(NEW.labels == "Elm", elm.scores(NEW))
    assert milviz.predict(elm, KNOWN, NEW).test.auc == pytest.approx(expected)
    known, new = (milviz.datasets.make_dose(30, 5, random_state=seed) for seed in (0, 1))
    prediction = milviz.predict(milviz.fit(known, "summary_ridge"), known, new)
    assert prediction.test.r2 == pytest.approx(r2_score(new.labels, prediction.predictions))
    assert "probability" not in prediction.columns()


def test_a_bag_from_elsewhere_is_flagged_and_few_others_are(model):
    prediction = milviz.predict(model, KNOWN, Bags([NEW[0] + 8, *NEW[1:]]))
    assert prediction.far[0] and prediction.far.sum() <= 3
    assert "Far from all known bags" in prediction.cautions()[0]


def test_a_test_on_known_bags_or_groups_is_not_called_external(model):
    assert "not wholly external" in milviz.predict(model, KNOWN, KNOWN).cautions()[-1]
    known, new = KNOWN.replace(groups=np.arange(30)), NEW.replace(groups=np.arange(29, 59))
    assert milviz.predict(model, known, new).cautions()[-1].endswith("of one: 1-0.")
    with pytest.raises(DataError, match="fitted on 30 bags, but 5"):
        milviz.predict(model, KNOWN[:5], NEW)


@pytest.mark.parametrize("types", [("float32", "float64"), ("float64", "float32")])
def test_a_known_bag_is_recognised_in_another_precision(types):
    single = milviz.make_three_class(4, random_state=0).replace(dtype="float32")
    known, new = single.replace(dtype=types[0]), single[:2].replace(dtype=types[1])
    [caution] = milviz.predict(milviz.fit(known, "lda_mean"), known, new).cautions()
    assert "not wholly external" in caution


def test_instances_that_tie_are_counted_and_not_named_as_the_most_telling():
    known = milviz.make_three_class(10, random_state=0)
    new = milviz.Bags([np.repeat(known[0][:1], 9, axis=0)])
    prediction = milviz.predict(milviz.fit(known, "simple_mil"), known, new)
    assert prediction.columns()["most telling instances"].tolist() == ["(9 with the same score)"]


def test_the_nearest_bags_are_by_the_models_own_measure_and_metric():
    model = milviz.fit(KNOWN, "hausdorff+knn", metric="manhattan", standardize=False)
    prediction = milviz.predict(model, KNOWN, NEW)
    matrix = milviz.pairwise(NEW, KNOWN, "hausdorff", metric="manhattan")
    assert prediction.dissimilarities[:, 0] == pytest.approx(matrix.min(axis=1))
    result = milviz.evaluate(KNOWN, "hausdorff+knn", metric="manhattan", repeats=1, folds=2)
    assert result.distance == model.distance_ == prediction.distance


def test_a_patient_in_both_files_is_found_by_structure(model):
    known = KNOWN.replace(metadata={"MRN": np.arange(30) + 5000})
    new = NEW.replace(metadata={"MRN": np.r_[5000:5003, 6000:6027]})
    assert np.flatnonzero(milviz.predict(model, known, new).seen).tolist() == [0, 1, 2]


def test_only_a_whole_copy_counts_as_seen_whatever_the_measure(model):
    new = Bags([KNOWN[0][::-1], np.vstack([KNOWN[1][:1], NEW[1]])])
    for measure in ("mean_mean", "min_min"):
        assert milviz.predict(model, KNOWN, new, measure).seen.tolist() == [True, False]


def test_a_bag_whose_values_are_all_strays_is_still_far():
    known = Bags(np.linspace(0, 1, 12).reshape(12, 1, 1), np.arange(12) > 5)
    prediction = milviz.predict(milviz.fit(known, "lda_mean"), known, [[[0.5]], [[1e3]]])
    assert prediction.far.tolist() == [False, True]
