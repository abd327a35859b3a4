"""From a warning of a site to a saved analysis, with a clinical table and censored times."""

import io
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import milviz
from tests.browser.driver import chart, settle

OPTIONS = {"within": "site", "repeats": 1, "folds": 5}


def write_cohort(path, seed, count):
    """One site has the earliest events and features of its own. The last slide is a single tile."""
    bags = milviz.datasets.make_survival(count, 10, effect=4, site_shift=2, random_state=seed)
    names, sooner = np.char.add(path.stem, bags.ids), 1 + 4 * (bags.metadata["site"] == "South")
    table = {"slide": names, "os_months": (bags.labels / sooner).round(2), **bags.metadata}
    table["os_status"] = np.where(bags.events, "1:DECEASED", "0:LIVING")
    with zipfile.ZipFile(path, "w") as archive:
        for name, bag in zip(names, bags, strict=True):
            with archive.open(f"{name}.npy", "w") as file:
                np.save(file, bag[:1] if name == names[-1] else bag)
        archive.writestr("clinical.csv", pd.DataFrame(table).to_csv(index=False))
    return bags.events.sum()


def click(page, role, name):
    page.get_by_role(role, name=name).click()
    settle(page)


def add(page, key, option):
    page.locator(f".st-key-{key}").get_by_role("combobox").click()
    page.get_by_role("option", name=option, exact=True).click()
    page.keyboard.press("Escape")
    settle(page)


def download(page, button, path):
    with page.expect_download() as started:
        page.get_by_role("button", name=button).click()
    started.value.save_as(path)
    return path


@pytest.mark.filterwarnings("ignore::milviz.datasets.loading.DataNote")
def test_from_a_warning_to_a_saved_analysis_that_predicts_in_another_process(page, tmp_path):
    known, new = tmp_path / "slide.zip", tmp_path / "new.zip"
    events, _ = write_cohort(known, 0, 150), write_cohort(new, 1, 30)
    page.goto("/data")
    settle(page)
    page.locator("input[type=file]").set_input_files(known)
    expect(page.get_by_text(f"Read {events} events among 150 bags")).to_be_visible()
    settle(page)

    click(page, "tab", "Health")
    expect(page.get_by_text("The column site goes with both")).to_be_visible()
    click(page, "button", "Leave out slide149")
    left = page.get_by_text("149 of 150 bags and 1,490 of 1,491 instances are left")
    expect(left).to_be_visible()
    bags = milviz.select(milviz.load(known, label="os_months"), without=["slide149"])

    quick = "methods=summary_ridge&repeats=1&folds=5"
    page.goto(page.url.replace("/data?", "/classify?").replace("view=health", quick))
    expect(page.get_by_text("so it is taken out")).to_be_visible()
    expect(left).to_be_visible()
    result = milviz.evaluate(bags, "summary_ridge", **OPTIONS)
    assert result.interval[0] > 0.5
    expect(page.get_by_text(f"C-index is {result.score_text}")).to_be_visible()
    for words in ("within site", "Number at risk", milviz.risk_groups(result).p_text):
        expect(chart(page, "roc")).to_contain_text(words)
    settle(page)

    click(page, "tab", "Added value")
    add(page, "added", "age")
    add(page, "added", "stage")
    added = milviz.added_value(bags, "summary_ridge", ["age", "stage"], **OPTIONS)
    assert added.interval[0] > 0
    expect(page.get_by_text(added.sentence)).to_be_visible()
    expect(chart(page, "added_value")).to_contain_text(added.both.score_text)

    click(page, "tab", "Save")
    expect(page.get_by_text("They were selected by: without slide149")).to_be_visible()
    saved = download(page, "Download the analysis", tmp_path / "study.milviz")
    script = (
        "import sys, milviz; analysis = milviz.Analysis.load(sys.argv[1]); "
        "print(analysis.predict(sys.argv[2]).to_frame().to_csv())"
    )
    output = subprocess.check_output([sys.executable, "-c", script, saved, new], text=True)
    risks = pd.read_csv(io.StringIO(output))["risk"]
    model = milviz.fit(bags, "summary_ridge", within="site")
    assert np.allclose(risks, milviz.predict(model, bags, milviz.load(new, like=bags)).scores)

    page.goto("/data")
    settle(page)
    page.locator("input[type=file]").set_input_files(saved)
    click(page, "button", "Predict new bags with it")
    expect(page.get_by_text("A file or a folder of new bags")).to_be_visible()
    page.locator("input[type=file]").set_input_files(new)
    expect(page.get_by_text("External test on 30 new bags")).to_be_visible()
    settle(page)
    assert np.allclose(
        pd.read_csv(download(page, "Predictions", tmp_path / "p.csv"))["risk"], risks
    )
