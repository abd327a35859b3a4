"""Cross-validation as a job: Stop, Start again, and a look at another view meanwhile."""

import threading

import pytest
import streamlit as st

from milviz.ui import jobs
from milviz.ui.classify import new_bags, running
from milviz.ui.data.opening import Opening
from tests.ui.app import assert_healthy, choose, figures, open_page
from tests.ui.test_own_files import SLIDES, bags, drop
from tests.ui.test_shell import go_to

QUICK = {"data": "concept", "methods": "knnd;knn", "repeats": 1, "folds": 2}


@pytest.fixture
def held(monkeypatch):
    """Comparisons wait after their first method until ``held.go``, and the page stops with them."""

    class Held:
        go, waiting = threading.Event(), threading.Event()
        started = []  # noqa: RUF012

    evaluate_each, follow = running.evaluate_each, jobs._follow

    def slowly(bags, methods, *, progress, **options):
        if len(methods) > 1:
            Held.started.append(progress)
        for result in evaluate_each(bags, methods, progress=progress, **options):
            yield result
            while len(methods) > 1 and not Held.go.wait(0.01):
                Held.waiting.set()
                progress(0.5)

    def interrupted(job, *others):
        while not job.finished.wait(0.01):
            if job in Held.started and Held.waiting.is_set() and not Held.go.is_set():
                st.stop()
        follow(job, *others)

    monkeypatch.setattr(running, "evaluate_each", slowly)
    monkeypatch.setattr(jobs, "_follow", interrupted)
    monkeypatch.setattr(jobs, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(jobs._RUNNER, "_is_connected", lambda _: True)
    yield Held
    Held.go.set()


def press(app, label):
    [button] = [each for each in app.button if each.label == label]
    return button.click().run()


def show(app, **settings):
    choose(app, **settings)
    return app.run()


def test_stop_keeps_the_finished_methods_and_start_again_adds_the_rest(held):
    app = press(open_page("classify", data_seed=911, **QUICK), "Stop")
    assert held.started[0].finished.wait(30)
    assert len(figures(app)) == 1
    assert any(caption.value.startswith("1 of ") for caption in app.caption)
    held.go.set()
    assert_healthy(press(app, "Start again"))
    assert len(app.dataframe[0].value) > 2


def test_a_look_at_another_view_leaves_the_job_running_and_new_settings_end_it(held):
    app = open_page("classify", data_seed=912, **QUICK)
    assert figures(show(app, view="threshold", method="mean_min+knn"))
    [job] = held.started
    assert not job.finished.wait(0.2)
    show(app, view="roc")
    assert held.started == [job]
    show(app, view="threshold", folds="3")
    assert job.finished.wait(30)
    assert job.is_abandoned


def test_a_job_goes_on_under_another_page_until_its_data_is_changed_there(held):
    app = open_page("classify", data_seed=914, **QUICK)
    go_to(app, "data")
    [job] = held.started
    assert not job.finished.wait(0.2)
    show(app, data="outliers")
    assert job.finished.wait(30)
    assert job.is_abandoned


def test_a_return_to_cached_settings_ends_the_job_in_between(held):
    held.go.set()
    app = open_page("classify", data_seed=913, **QUICK)
    held.go.clear()
    show(app, folds="3")
    assert figures(show(app, folds="2"))
    assert held.started[1].finished.wait(30)
    assert held.started[1].is_abandoned


def test_reading_a_folder_shows_progress_and_can_be_stopped_then_resumed_or_left(held, monkeypatch):
    read, shares = Opening.read, []

    def slowly(opening, progress):
        def report(share):
            shares.append(share)
            progress(share)
            while share > 0.4 and not held.go.wait(0.01):
                held.waiting.set()
                progress(share)

        held.started.append(progress)
        return read(opening, report)

    def stopped():
        for event in (held.go, held.waiting):
            event.clear()
        shares.clear()
        app = press(drop(open_page("data"), SLIDES), "Stop")
        assert held.started[-1].finished.wait(30) and shares == [1 / 8, 2 / 8, 3 / 8, 4 / 8]
        held.go.set()
        return app

    monkeypatch.setattr(Opening, "read", slowly)
    assert len(bags(press(stopped(), "Start again"))) == 8
    assert len(bags(press(stopped(), "Carry on without it"))) == len(bags(open_page("data")))


def test_reading_new_bags_can_be_stopped_then_resumed_or_left(held, monkeypatch):
    read = new_bags._read

    def slowly(opening, known, options, progress):
        held.started.append(progress)
        while not held.go.wait(0.01):
            held.waiting.set()
            progress(0.5)
        return read(opening, known, options, progress)

    def stopped():
        for event in (held.go, held.waiting):
            event.clear()
        app = drop(open_page("data"), SLIDES)
        go_to(app, "classify", view="predict", methods="lda_mean")
        press(drop(app, SLIDES), "Stop")
        assert held.started[-1].finished.wait(30) and not app.dataframe
        held.go.set()
        return app

    monkeypatch.setattr(new_bags, "_read", slowly)
    assert len(press(stopped(), "Start again").dataframe[0].value) == 8
    left = press(stopped(), "Carry on without it")
    assert left.file_uploader and not left.dataframe
