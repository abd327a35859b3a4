"""What a lesson is made of."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import plotly.graph_objects as go

from milviz.datasets.bundled import BUNDLED
from milviz.datasets.generators import GENERATORS, Knob

FIGURE_HEIGHT = 380


@dataclass(frozen=True)
class Choice:
    """A few options, by their labels. ``sliding`` ones are stops on a slider."""

    name: str
    label: str
    options: Mapping[Any, str]
    sliding: bool = False


@dataclass(frozen=True)
class Points:
    """Two drawn bags, whose points the student drags in the lesson's first figure."""

    name: str
    label: str


Control = Knob | Choice | Points


@dataclass(frozen=True)
class Outcome:
    figures: tuple[go.Figure, ...]
    conclusion: str
    """What happened at this setting, with its numbers. Bold is its only Markdown."""
    facts: Mapping[str, float]
    """The numbers that the conclusion rests on."""
    page: str
    settings: Mapping[str, object] = field(default_factory=dict)
    """What opens the same data on ``page``."""

    @property
    def credit(self) -> str:
        """Whose data the figures show. Empty for milviz's own."""
        name = str(self.settings.get("data"))
        source = BUNDLED.get(name) or GENERATORS.get(name)
        return f"Data: {source.credit}." if source and source.credit else ""


@dataclass(frozen=True)
class Question:
    """What the student predicts, from ``picture`` alone, before the lesson shows anything."""

    text: str
    picture: Callable[[], go.Figure]
    options: tuple[str, ...]
    answer: int
    """The place of the right option."""
    explanation: str
    """Like the answer, it is on the screen only at the lesson's ``asked`` setting."""
    shown_by: Mapping[str, object] = field(default_factory=dict)
    """The controls' values at which the lesson shows the answer, if not their defaults."""

    @property
    def solution(self) -> str:
        return f"**{self.options[self.answer]}.** {self.explanation}"


@dataclass(frozen=True)
class Lesson:
    """``run`` takes each control by name, with its default, and a ``progress`` callback."""

    introduction: str
    """It stays while the controls move, so it must hold at every setting."""
    controls: tuple[Control, ...]
    run: Callable[..., Outcome]
    question: Question

    def default(self, control: Control) -> Any:
        return inspect.signature(self.run).parameters[control.name].default

    @property
    def asked(self) -> dict[str, Any]:
        """The setting that the question is about: a value for each control."""
        return {each.name: self.default(each) for each in self.controls} | {
            **self.question.shown_by
        }
