"""Another model's scores are judged as they stand, in the library, the commands and the report."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from sklearn.metrics import confusion_matrix, r2_score, roc_auc_score

import milviz
from milviz import DataError, plots
from milviz.cli import main
from milviz.evaluation.mistakes import misclassified, worst_first
from milviz.evaluation.uncertainty import gap_from_luck
from milviz.inspection.confounding import confounders
from milviz.report import report_html
from tests.evaluation.clam import HOT, SLIDES, WORST, Y, write_clam

pytestmark = pytest.mark.filterwarnings("ignore::milviz.datasets.loading.DataNote")

RANDOM = np.random.RandomState(0)
TRUTH, SITES = np.arange(60) % 2, np.repeat(["Oslo", "Pune"], 30)
LOGITS = 3 * TRUTH - 1.5 + RANDOM.normal(size=60)
P = expit(LOGITS)
BAGS = milviz.Bags(
    list(RANDOM.normal(size=(60, 5, 3))),
    np.array(["normal", "tumour"])[TRUTH],
    ids=[f"s{at}" for at in range(60)],
    metadata={"p": P, "p_normal": 1 - P, "mine": -LOGITS, "site": SITES},
)


@pytest.mark.parametrize(
    "scores",
    [
        "p",
        P,
        LOGITS,
        P[:, None],
        np.c_[1 - P, P],
        np.c_[np.full(60, 7), LOGITS + 7],
        {"tumour": P, "normal": 1 - P},
        pd.Series(P, BAGS.ids)[::-1],
        dict(zip(BAGS.ids[::-1], np.float32(P[::-1]), strict=True)),
    ],
)
def test_every_form_of_scores_gives_scikit_learns_figures(scores):
    result = milviz.scored(BAGS, scores)
    assert result.auc == pytest.approx(roc_auc_score(TRUTH, P))
    assert result.interval[0] < result.auc < result.interval[1]
    assert np.array_equal(result.confusion, confusion_matrix(TRUTH, P > 0.5))
    assert np.array_equal(misclassified(result), (P > 0.5) != TRUTH)
    assert worst_first(result).tolist() == np.argsort(-abs(TRUTH - P)).tolist()


def test_scores_find_their_bags_by_ids_that_are_a_run_of_numbers():
    bags = milviz.Bags([[[0.0]]] * 4, [1, 1, 0, 0], ids=[4, 3, 2, 1])
    table = pd.DataFrame({"slide": [1, 2, 3, 4], "p": [0.1, 0.2, 0.8, 0.9]})
    for scores in (table, table.set_index("slide"), table.set_index("slide")["p"]):
        assert milviz.scored(bags, scores).mean_scores.tolist() == [0.9, 0.8, 0.2, 0.1]


def test_a_column_may_leave_out_the_words_that_all_classes_share():
    bags = BAGS.replace(labels=np.char.add(BAGS.labels, "_tissue"))
    both = milviz.scored(bags, {"p_tumour": P, "p_normal": 1 - P})
    assert both.auc == pytest.approx(roc_auc_score(TRUTH, P))
    assert "seems to stand for class normal_tissue" in milviz.scored(bags, "p_normal").notes[1]


def test_torchmils_predictions_are_taken_bag_by_bag_or_as_a_padded_batch():
    bags = milviz.Bags([np.zeros((size, 1)) for size in (1, 3, 2)], [0, 1, 1])
    one_by_one = [np.float32([[1]]), np.float32([[2, 3, 4]]), np.float32([[5, 6]])]
    for instances in (one_by_one, np.float32([[1, 0, 0], [2, 3, 4], [5, 6, 0]])):
        result = milviz.scored(bags, list(np.float32([[-2], [3], [-1]])), instances)
        assert result.instance_scores.tolist() == [1, 2, 3, 4, 5, 6]
        assert result.predictions.tolist() == [0, 1, 0]


def test_a_flipped_class_shows():
    flipped = pytest.approx(1 - roc_auc_score(TRUTH, P))
    assert milviz.scored(BAGS, "p", positive="normal").auc == flipped
    for method in ("scores:mine", "scores:p_normal", "column:p_normal"):
        result = milviz.evaluate(BAGS, method)
        assert result.auc == flipped and "worse than luck" in result.notes[-1]
    assert "seems to stand for class normal" in " ".join(result.notes)
    fitted = milviz.evaluate(BAGS, "column:mine", repeats=1)
    assert fitted.auc > 0.9 and fitted.title.endswith("reversed")
    assert "turned mine round" in fitted.notes[-1]


def test_a_models_answer_is_no_confounder():
    bags = BAGS.replace(instances=BAGS.instances + 3 * np.repeat(LOGITS, 5)[:, None])
    assert confounders(bags.replace(metadata={"age": LOGITS, "logit": LOGITS})) == ["age"]


def test_within_sites_only_bags_of_one_site_are_compared():
    scores = LOGITS + 9 * (SITES == "Pune")
    each = [roc_auc_score(TRUTH[site == SITES], P[site == SITES]) for site in ("Oslo", "Pune")]
    assert milviz.scored(BAGS, scores, within="site").auc == pytest.approx(np.mean(each))
    assert milviz.scored(BAGS, scores).auc < 0.8
    held = milviz.evaluate(BAGS, "scores:p", hold_out="site").held_out_scores
    assert list(held.values()) == pytest.approx(each)


def test_three_classes_a_number_and_a_time():
    codes = np.arange(60) % 3
    shares = softmax(np.eye(3)[codes] + RANDOM.normal(size=(60, 3)), axis=1)
    columns = {"p_c": shares[:, 2], "p_a": shares[:, 0], "p_b": shares[:, 1]}
    bags = BAGS.replace(labels=np.array(list("abc"))[codes], metadata=columns)
    expected = roc_auc_score(codes, shares, multi_class="ovr")
    assert milviz.scored(bags, "p_*").auc == pytest.approx(expected)
    assert milviz.scored(bags, "p_b").auc == pytest.approx(roc_auc_score(codes == 1, shares[:, 1]))
    assert milviz.scored(BAGS, P, labels=LOGITS).r2 == pytest.approx(r2_score(LOGITS, P))
    timed = milviz.Bags(list(BAGS), np.exp(-LOGITS), events=np.arange(60) % 4 > 0)
    assert (milviz.scored(timed, P).score, milviz.scored(timed, -P).score) == (1, 0)


def test_the_gap_to_a_method_is_tested_on_the_bags_that_have_a_score():
    some = np.where(np.arange(60) < 10, np.nan, P)
    result, own = milviz.scored(BAGS, some), milviz.evaluate(BAGS, "lda_mean", repeats=2, folds=3)
    assert result.auc == pytest.approx(roc_auc_score(TRUTH[10:], P[10:]))
    assert "Left out 10 bags" in " ".join(result.notes)
    assert 0.1 < gap_from_luck(result, own) == gap_from_luck(own, result) < result.auc - own.auc
    assert len(plots.roc_figure([result, own]).data) > len(plots.roc_figure([own]).data)


@pytest.mark.parametrize(
    ("scores", "instances", "message"),
    [
        (P[:5], None, "there are 60 bags"),
        ("q", None, "no metadata column q"),
        ("site", None, "must be numbers"),
        (np.where(TRUTH, P, np.nan), None, "lack"),
        (np.c_[P, P, P], None, "There are 2 classes"),
        (pd.Series(P, np.arange(60) * 7), None, "need each bag's id"),
        (P, np.zeros(7), "there are 300 instances"),
        (P, [np.zeros(4)] * 60, "Bag s0 has 5 instances, but 4 scores"),
    ],
)
def test_scores_that_do_not_fit_the_bags_are_refused(scores, instances, message):
    with pytest.raises(DataError, match=message):
        milviz.scored(BAGS, scores, instances)


def test_clams_folder_from_the_library_the_command_and_the_report(tmp_path, capsys):
    expected = pytest.approx(roc_auc_score(Y, write_clam(tmp_path)["a"]))
    bags = milviz.load(tmp_path)
    result = milviz.scored(bags, "p_1", instances="attention_scores")
    assert result.auc == expected and worst_first(result)[0] == WORST
    assert plots.instance_scores_figure(bags, result, WORST).layout.xaxis.ticktext[:3] == tuple(
        f"row {at}" for at in HOT
    )
    flags = ["-m", "scores:p_*", "lda_mean", "--repeats", "2", "--folds", "3", "--json"]
    assert main(["evaluate", str(tmp_path), *flags]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed["results"][0]["auc"] == expected and printed["folds"] == 3
    assert "p_1 for tumor_tissue" in printed["notes"][0]
    page = report_html(milviz.Analysis(bags, "scores:p_*", repeats=1, folds=3))
    assert f"does worst on bags {SLIDES[WORST]} and" in page
    assert '"title":{"text":"slide_07 ' in page and "have attention_scores are painted" in page


@pytest.mark.parametrize("hot", [(0.5, 0.3, 0.2), (0.9,)])
@pytest.mark.parametrize("look", ["scores", "colour_by"])
def test_a_few_high_scores_stand_out_from_many_near_zero(hot, look):
    scores = np.r_[hot, RANDOM.uniform(0, 1e-3, 200 - len(hot))]
    places = np.column_stack(np.divmod(np.arange(200), 10))
    columns = {"attention": scores}
    bags = milviz.Bags([np.zeros((200, 1))], coordinates=places, instance_metadata=columns)
    given = {"scores": scores, "colour_by": "attention"}[look]
    marker = plots.coordinates_figure(bags, 0, **{look: given}).data[-1].marker
    stops = [place for place, _ in marker.colorscale]
    shares = (scores - marker.cmin) / (marker.cmax - marker.cmin)
    shades = np.interp(shares, stops, np.linspace(0, 1, len(stops)))
    assert shades[len(hot) :].max() < 0.05 and shades[: len(hot)].min() > 0.35
    assert (np.diff(shades[: len(hot)]) < -0.1).all()
