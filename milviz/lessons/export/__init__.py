"""All lessons as a static site: one page, and a script of figures for each setting."""

import base64
import gzip
import json
import os
from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from milviz.datasets.generators import Knob
from milviz.lessons import TITLES, lesson
from milviz.lessons.export.stamps import check_replaceable, write_stamped
from milviz.lessons.parts import Choice, Lesson, Points
from milviz.plots.theme import TOOLBAR_SCRIPT
from milviz.runtime.parallel import Progress
from milviz.runtime.paths import DATA
from milviz.version import __version__

_STATIC = Path(__file__).with_name("static")


def write_site(folder: str | os.PathLike[str], progress: Progress | None = None) -> Path:
    """Write every lesson at every setting into ``folder``, and return the page to open.

    The folder may hold other files. If one has a name that the site needs, and is not an earlier
    export's file as that was written, a ``DataError`` is raised before anything is computed.
    """
    folder, lessons = Path(folder), {name: lesson(name) for name in TITLES}
    views = [(name, setting) for name in lessons for setting in settings_of(lessons[name])]
    scripts = {path.name: path.read_text("utf-8") for path in (*_STATIC.iterdir(), TOOLBAR_SCRIPT)}
    files = {f"milviz/{name}": text for name, text in scripts.items()}
    files["index.html"] = files.pop("milviz/index.html")
    files["milviz/plotly.js"] = get_plotlyjs()
    frames = [_frame_name(name, setting.values()) for name, setting in views]
    questions = {_frame_name(name, ["question"]): each.question for name, each in lessons.items()}
    course = "milviz/course.js"
    check_replaceable(folder / name for name in [*files, *frames, *questions, course])

    (folder / "milviz" / "frames").mkdir(parents=True, exist_ok=True)
    credits = {}
    for done, (frame, (name, setting)) in enumerate(zip(frames, views, strict=True), start=1):
        outcome = lessons[name].run(**setting)
        write_stamped(folder / frame, _frame(outcome.figures, outcome.conclusion))
        credits[name] = outcome.credit
        if progress is not None:
            progress(done / len(views))
    for frame, question in questions.items():
        write_stamped(folder / frame, _frame([question.picture()]))
    files[course] = _course(lessons, credits)
    for name, text in files.items():
        write_stamped(folder / name, text)
    return folder / "index.html"


def settings_of(taught: Lesson) -> Iterator[dict[str, Any]]:
    """Every combination of the controls' values. Points stay where they were first drawn."""
    choices = _choices(taught)
    for values in product(*(each.options for each in choices)):
        yield {each.name: value for each, value in zip(choices, values, strict=True)}


def _choices(taught: Lesson) -> list[Choice]:
    controls = [each for each in taught.controls if not isinstance(each, Points)]
    return [_stops(each) if isinstance(each, Knob) else each for each in controls]


def _stops(knob: Knob) -> Choice:
    values = np.arange(knob.low, float(knob.high) + knob.step / 2, knob.step).round(9)
    options = {type(knob.low)(each): f"{each:g}" for each in values}
    return Choice(knob.name, knob.label, options, sliding=True)


def _frame_name(name: str, values: Iterable[object]) -> str:
    return f"milviz/frames/{'-'.join([name, *map(str, values)])}.js"


def _frame(figures: Iterable[go.Figure], conclusion: str = "") -> str:
    """A page on a disk may run the scripts beside it, but fetch no other file."""
    drawn = ", ".join(figure.to_json(validate=False) for figure in figures)
    contents = f'{{"conclusion": {json.dumps(conclusion)}, "figures": [{drawn}]}}'
    packed = base64.b64encode(gzip.compress(contents.encode(), 6, mtime=0)).decode()
    return f'document.currentScript.packed = "{packed}";\n'


def _course(lessons: dict[str, Lesson], credits: dict[str, str]) -> str:
    course = {
        "version": __version__,
        "lessons": [_described(name, each, credits[name]) for name, each in lessons.items()],
        "licences": [path.read_text("utf-8") for path in sorted(DATA.glob("LICENSE-*"))],
    }
    return f"const COURSE = {json.dumps(course, indent=1)};\n"


def _described(name: str, taught: Lesson, credit: str) -> dict[str, Any]:
    """Values are text, as in an address."""
    controls = [
        {
            "name": each.name,
            "label": each.label,
            "sliding": each.sliding,
            "values": list(map(str, each.options)),
            "labels": list(each.options.values()),
            "usual": str(taught.default(each)),
            "asked": str(taught.asked[each.name]),
        }
        for each in _choices(taught)
    ]
    parts = "text", "options", "answer", "solution"
    return {
        "name": name,
        "title": TITLES[name],
        "introduction": taught.introduction,
        "controls": controls,
        "question": {part: getattr(taught.question, part) for part in parts},
        "credit": credit,
    }
