"""Each setting of a lesson is computed once, for all tests that are in the group "lessons"."""

import dataclasses
import functools
import inspect
from importlib import import_module

import pytest

from milviz.lessons import TITLES, lesson


@functools.cache
def _remembering(run):
    outcomes = functools.cache(run)

    @functools.wraps(run)
    def recall(*values, progress=None, **named):
        call = inspect.signature(run).bind(*values, **named)
        call.apply_defaults()
        return outcomes(*call.args)

    return recall


@pytest.fixture(scope="module", autouse=True)
def computed_once():
    with pytest.MonkeyPatch.context() as patch:
        for name in TITLES:
            quick = dataclasses.replace(lesson(name), run=_remembering(lesson(name).run))
            patch.setattr(import_module(f"milviz.lessons.{name}"), "LESSON", quick)
        yield
