import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline

import milviz
from milviz.bags.filling import filled, medians_of
from milviz.classifiers import BagScaler, SummaryLDA
from milviz.datasets.shrinking import shrink

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def table(seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(240, 3)), columns=["u", "v", "w"])
    frame = frame.mask(random.random(frame.shape) < 0.3)
    bag = np.arange(240) % 40
    return frame.assign(bag=bag, label=bag % 2, split=np.where(bag < 20, "train", "test"))


def read(frame):
    return milviz.load(frame, bag="bag", label="label", missing="impute")


def with_other_test_bags(frame):
    """Bags 30 to 39 lie far away, which moves the median over all bags."""
    return frame.assign(**{name: frame[name] + 50 * (frame["bag"] >= 30) for name in "uvw"})


def test_the_reader_marks_the_cells_that_were_missing(tmp_path):
    frame = table()
    read(frame).save(tmp_path / "bags.npz")
    expected = frame.sort_values("bag", kind="stable")[["u", "v", "w"]].isna()
    np.testing.assert_array_equal(milviz.load(tmp_path / "bags.npz").imputed, expected)


@pytest.mark.parametrize(
    ("method", "standardize"),
    [("lda_mean", True), ("mean_min+knnd", False), ("mean_min+svm", True)],
)
def test_test_bags_have_no_say_in_a_fold(method, standardize):
    one, other = (
        milviz.evaluate(read(frame), method, hold_out="split", standardize=standardize).scores[0]
        for frame in (table(), with_other_test_bags(table()))
    )
    np.testing.assert_allclose(one[20:30], other[20:30])
    assert not np.allclose(one[30:], other[30:])


@pytest.mark.parametrize(
    "fit",
    [
        lambda bags: milviz.fit(bags, "lda_mean"),
        lambda bags: SummaryLDA().fit(bags),
        lambda bags: make_pipeline(BagScaler(), SummaryLDA()).fit(bags, bags.labels),
    ],
)
@pytest.mark.parametrize("training", [table(), table().fillna(3.0)])
def test_new_bags_are_filled_from_the_training_bags(fit, training):
    model, new = fit(read(training)), with_other_test_bags(table(1))
    by_hand = new.fillna(training[["u", "v", "w"]].median())
    np.testing.assert_allclose(
        model.decision_function(read(new)), model.decision_function(read(by_hand))
    )


def test_marks_follow_their_features_into_another_order():
    model, new = milviz.fit(read(table()), "lda_mean"), with_other_test_bags(table(1))
    np.testing.assert_allclose(model.scores(read(new.iloc[:, ::-1])), model.scores(read(new)))


def test_standardising_first_keeps_the_marks():
    bags = read(table())
    np.testing.assert_array_equal(milviz.standardize(bags).imputed, bags.imputed)


def test_a_feature_that_no_training_bag_has_counts_for_nothing():
    frame = table()
    bags = read(frame.assign(u=frame["u"].where(frame["bag"] >= 20) + 1000))
    assert not filled(bags, medians_of(bags[:20])).instances[:, 0].any()


def test_other_bags_have_no_say_in_a_bags_centres():
    frame = table()
    frame.loc[frame["bag"] == 0, "u"] = np.nan
    one, other = (shrink(read(x), "kmeans", 2)[:30] for x in (frame, with_other_test_bags(frame)))
    assert np.argwhere(one.imputed).tolist() == [[0, 0], [1, 0]]
    np.testing.assert_allclose(one.instances[~one.imputed], other.instances[~one.imputed])


def test_a_new_bag_that_lacks_a_feature_altogether_gets_the_training_median():
    known, new = read(table()), table(1).query("bag == 0").assign(u=np.nan)
    model, by_hand = milviz.fit(known, "lda_mean"), new.assign(u=table()["u"].median())
    scores = [model.scores(milviz.load(each, like=known)) for each in (new, by_hand)]
    np.testing.assert_allclose(*scores)


def test_an_encoder_fills_from_its_training_bags_also_when_it_was_saved(tmp_path):
    encoder = milviz.PrototypeEncoder(3, max_iter=0, random_state=0).fit(read(table()))
    encoder.save(tmp_path / "encoder.npz")
    new = with_other_test_bags(table(1))
    expected = encoder.transform(read(new.fillna(table()[["u", "v", "w"]].median())))
    for each in (encoder, milviz.PrototypeEncoder.load(tmp_path / "encoder.npz")):
        np.testing.assert_allclose(each.transform(read(new)), expected)


def test_retrieval_ignores_what_the_reader_put_into_missing_cells():
    bags = read(table())
    spoilt = bags.replace(instances=np.where(bags.imputed, 99.0, bags.instances))
    one, other = (
        milviz.evaluate_retrieval(
            each, "mean_min", repeats=1, random_state=0
        ).mean_average_precision
        for each in (bags, spoilt)
    )
    assert one == other
