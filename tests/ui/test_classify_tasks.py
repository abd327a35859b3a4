"""All classes at once, numeric labels, a column as the label or held out, and new bags."""

import numpy as np
import pandas as pd
import pytest

import milviz
from milviz.ui.classify import comparison
from tests.inspection.cohort import cohort, cohort_table
from tests.ui.app import assert_healthy, choose, open_page, run_shown_python
from tests.ui.test_classify import classify, drawn, text_of
from tests.ui.test_own_files import drop
from tests.ui.test_shell import address, go_to

pytestmark = pytest.mark.filterwarnings("ignore::milviz.datasets.loading.DataNote")

COHORT = cohort()
QUICK = {"repeats": 1, "folds": 2}


def scores(app):
    table = app.dataframe[0].value
    return dict(zip(table["Method"], table.iloc[:, 1], strict=True))


def request(app, **settings):
    choose(app, **settings)
    assert_healthy(app.run())


def test_three_classes_open_together_and_a_cell_lists_its_bags():
    app = classify(upload=COHORT, methods="lda_mean", within="")
    expected = milviz.evaluate(COHORT, "lda_mean", task="multiclass", **QUICK)
    assert scores(app)[expected.title] == expected.score_text
    assert f"Balanced accuracy is **{expected.balanced_accuracy:.1%}" in text_of(app)
    assert [each["name"].split()[-1] for each in drawn(app)["data"][1:]] == list(COHORT.classes)
    request(app, view="bag", cell="0-2")
    listed = {title.split()[1] for title in app.selectbox(key="opened").options}
    assert listed == set(COHORT.ids[(COHORT.labels == "ccRCC") & (expected.predictions == "pRCC")])
    app.selectbox(key="cell").select("1-1").run()
    assert "rightly" in text_of(app) and not app.warning


def test_a_confounding_column_is_a_baseline_until_it_is_held_out():
    app = classify(upload=COHORT, methods="lda_mean")
    next(each for each in app.button if each.label == "Turn that off").click().run()
    assert "site alone" in scores(app) and "age alone" not in scores(app)
    assert "**site** goes with both" in app.warning[0].value
    app.button(key="hold_out_0").click().run()
    expected = milviz.evaluate(COHORT, "lda_mean", task="multiclass", hold_out="site")
    assert scores(app)[expected.title] == expected.score_text and "site alone" not in scores(app)
    assert address(app)["hold_out"] == "site" and "hold_out='site'" in app.code[0].value


@pytest.mark.parametrize("view", ["roc", "precision", "threshold", "bag"])
def test_a_train_and_test_column_works_in_every_view(view):
    bags = COHORT.replace(metadata={"split": ["train", "test"] * 45})
    classify(upload=bags, methods="simple_mil", hold_out="split", positive="pRCC", view=view)


def test_any_column_becomes_the_label_and_bags_that_lack_it_are_predicted():
    ages = np.where(np.arange(90) < 4, np.nan, COHORT.metadata["age"])
    bags = COHORT.replace(metadata={"age": ages})
    app = classify(upload=bags, methods="ridge")
    app.selectbox(key="label").select("age").run()
    expected = milviz.evaluate(bags[4:], "mean_min+ridge", labels=ages[4:], **QUICK)
    assert scores(app)[expected.title] == expected.score_text and "Training mean" in scores(app)
    assert "4 bags with no value" in text_of(app) and "milviz.relabel(" in app.code[0].value
    request(app, view="predict")
    predicted = milviz.fit(bags[4:], "mean_min+ridge", labels=ages[4:]).predict(bags[:4])
    assert app.dataframe[0].value["Predicted"].tolist() == pytest.approx(predicted)
    go_to(app, "data")
    assert app.session_state["_dataset"].bags.labels.tolist() == ages[4:].tolist()


def test_a_files_unlabelled_bags_and_a_second_file_are_predicted(tmp_path, monkeypatch):
    known, new = cohort_table(cohort(0, 30)), cohort_table(cohort(1, 12), "new")
    tables = {"all.csv": pd.concat([known, new.assign(subtype=None)]), "new.csv": new}
    files = {
        name: each.rename(columns={"subtype": "label"}).to_csv(index=False)
        for name, each in tables.items()
    }
    monkeypatch.chdir(tmp_path)
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    app = drop(open_page("data"), {"all.csv": files["all.csv"]})
    app.button(key="read_labelled").click().run()
    go_to(app, "classify", view="predict", methods="lda_mean")
    expected = milviz.fit(cohort(0, 30), "lda_mean").predict(cohort(1, 12)).tolist()
    for sentence in ("12 new bags: ", "External test on 12 new bags"):
        assert_healthy(app)
        assert sentence in text_of(app)
        assert app.dataframe[0].value["Predicted"].tolist() == expected
        assert run_shown_python(app)["prediction"].predictions.tolist() == expected
        drop(app, {"new.csv": files["new.csv"]})
    drop(app, {"broken.pkl": b"\x80\x04N."})
    assert "is a pickle" in app.error[0].value and "12 new bags: " in text_of(app)


def test_a_second_files_columns_can_be_matched(tmp_path, monkeypatch):
    known, new = cohort_table(cohort(0, 30)), cohort_table(cohort(1, 12), "new")
    monkeypatch.chdir(tmp_path)
    known.rename(columns={"subtype": "label"}).to_csv("known.csv", index=False)
    new.rename(columns={"f1": "size"}).to_csv("new.csv", index=False)
    app = drop(open_page("data"), {"known.csv": (tmp_path / "known.csv").read_text()})
    go_to(app, "classify", view="predict", methods="lda_mean")
    drop(app, {"new.csv": (tmp_path / "new.csv").read_text()})
    assert "lacks 1 column that the first file has" in app.warning[0].value
    app.selectbox("match_f1").select("size").run()
    expected = milviz.fit(cohort(0, 30), "lda_mean").predict(cohort(1, 12)).tolist()
    assert app.dataframe[0].value["Predicted"].tolist() == expected
    assert "External test" in text_of(app.selectbox("match_label").select("subtype").run())
    assert run_shown_python(app)["prediction"].predictions.tolist() == expected


def test_a_regression_can_show_the_same_best_method_twice_while_it_runs(monkeypatch):
    cross_validate = comparison.cross_validate

    def step_by_step(setup, methods, show_partial):
        results = cross_validate(setup, methods)
        for count in range(len(methods)):
            show_partial({name: results[name] for name in methods[:count]})
        return results

    monkeypatch.setattr(comparison, "cross_validate", step_by_step)
    assert "The best so far" in text_of(classify(data="dose", n_bags=16, methods="ridge"))


def test_the_class_and_repeats_outlast_a_change_of_group():
    table = cohort_table(cohort(0, 30)).rename(columns={"subtype": "label"})
    app = drop(open_page("data"), {"all.csv": table.to_csv(index=False)})
    chosen = {"positive": "pRCC", "repeats": "2", "folds": "2", "methods": "lda_mean"}
    go_to(app, "classify", **chosen)
    go_to(app, "data")
    app.selectbox("read_group").select("site").run()
    go_to(app, "classify")
    assert "Groups stay on one side" in text_of(app) and chosen.items() <= address(app).items()


def test_fingerprints_are_not_standardised_for_tanimoto():
    bits = milviz.Bags(np.random.default_rng(0).random((12, 2, 9)) < 0.5, np.arange(12) % 2)
    assert "features not standardised" in text_of(
        classify(upload=bits, metric="tanimoto", methods="knnd")
    )
    app = open_page("dissimilarity", upload=bits, metric="tanimoto")
    assert_healthy(app)
    assert "standardize" not in app.code[0].value


def test_the_kidney_cohort_shows_three_classes_and_age_as_a_number(samples):
    bags = milviz.load(samples / "anndata" / "Kidney_IgAN_G.h5ad", label="status")
    app = classify(upload=bags, methods="summary_ridge")
    assert np.shape(drawn(app, 1)["data"][0]["text"]) == (3, 3)
    app.selectbox(key="label").select("Age").run()
    assert float(scores(app)["Ridge on summaries"].split()[0]) > 0.1
