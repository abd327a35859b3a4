"""Each page's settings. Their names, and those of their options, are public in its address."""

import os
from dataclasses import dataclass, field

from milviz.datasets.generators import GENERATORS
from milviz.ui.memory import Settings, Texts, setting

UPLOAD, DRAWN = "upload", "drawn"
FILE_VARIABLE, COMPONENTS_VARIABLE = "MILVIZ_FILE", "MILVIZ_COMPONENTS"
"""The file that the launcher was given. A visitor has no way to name one."""
BAG_POSITIONS = ("bag", "first", "second", "highlight", "opened", "query")
"""These would mean another bag once the bags are sampled or read anew."""
MOST_REPEATS, MOST_FOLDS = 10, 20
_KNOBS = "|".join(knob.name for each in GENERATORS.values() for knob in each.knobs)


@dataclass(frozen=True)
class OnData(Settings):
    """What holds on every page that shows the sidebar's data."""

    data: str = field(default_factory=lambda: UPLOAD if FILE_VARIABLE in os.environ else "musk1")
    knobs: Texts = setting((), per="data", names=_KNOBS)
    data_seed: int = setting(0, per="data")
    reading: Texts = setting((), per="data", names="file|read_.+")
    points: str = setting("", per="data")
    types: Texts = setting((), per="data", names="type_.+")
    group: str = setting("", per="data")
    around: str = setting("", per="data")
    nearest: int | None = setting(per="data")
    image: str = setting("*", per="data")
    filter: Texts = setting((), per="data", names="(where|instances)_.+|ids|without")
    label: str = setting("", per="data")
    event: str | None = setting(per="data label")
    event_value: str | None = setting(per="data label event")
    shrink: str = setting("no", per="data")
    most: int | None = setting(per="data shrink")
    shrink_seed: int = setting(0, per="data shrink")


@dataclass(frozen=True)
class OnClass(OnData):
    positive: str | None = setting(per="data label")


@dataclass(frozen=True)
class OnSites(OnData):
    within: str | None = setting(per="data label")


@dataclass(frozen=True)
class OnColumn(OnData):
    colour_by: str | None = setting(per="data", looks=True)


@dataclass(frozen=True)
class OnBag(OnData):
    bag: int | None = setting(per="data", looks=True)


@dataclass(frozen=True)
class OnMeasure(Settings):
    measure: str = "mean_min"
    operators: Texts = setting((), per="measure", names="symmetric|o[1-5]")


@dataclass(frozen=True)
class OnDistance(OnMeasure):
    metric: str = "sqeuclidean"
    standardize: bool = True


@dataclass(frozen=True)
class OnEncoder(OnData):
    recipe: str = "validated"
    prototypes: int | None = setting(per="data")
    classes: bool = setting(True, per="data")
    cost: str = "correlation"
    encoding: str = "unit"
    gamma: str = "auto"
    range: str = "auto"
    seed: int = 0
    starts: str | None = setting(per="data prototypes")


@dataclass(frozen=True)
class Home(Settings):
    pass


@dataclass(frozen=True)
class Learn(Settings):
    lesson: str = "bags"
    predict: bool = True
    guess: str | None = setting(per="lesson")
    controls: Texts = setting((), per="lesson", names=".+")


@dataclass(frozen=True)
class Playground(OnMeasure):
    view: str = "draw"
    preset: str = setting("concept", per="view")
    method: str = setting("miles", per="view")
    goal: int = setting(0, per="view")
    points: str | None = setting(per="view preset")


@dataclass(frozen=True)
class Data(OnMeasure, OnBag, OnColumn, OnClass, OnSites):
    view: str = setting("overview", looks=True)
    highlight: int = setting(-1, per="data", looks=True)
    features: str | None = setting(per="data", looks=True)
    shade: str | None = setting(per="data", looks=True)
    colour: str | None = setting(per="data", looks=True)
    one_class: bool | None = setting(per="data label")
    repeats: int = 5
    seed: int = 0


@dataclass(frozen=True)
class Dissimilarity(OnDistance, OnColumn, OnSites):
    view: str = setting("heatmap", looks=True)
    measure2: str = "hausdorff"
    operators2: Texts = setting((), per="measure2", names="measure2_(symmetric|o[1-5])")
    exact: str = setting("", per="data")
    exact2: str = setting("", per="data")
    order: str | None = setting(looks=True)
    strips: str | None = setting(per="data", looks=True)
    first: int | None = setting(per="data", looks=True)
    second: int | None = setting(per="data", looks=True)
    selected: str = setting(
        "", per="data reading filter label event shrink most shrink_seed", looks=True
    )


@dataclass(frozen=True)
class Instances(OnBag, OnClass, OnSites):
    view: str = setting("kinds", looks=True)
    by: str | None = setting(per="data")
    among: str = setting("", per="data")
    kinds: int | None = setting(per="data")
    seed: int = 0
    scores: str | None = setting(per="data")
    beside: str = setting("", per="data")
    marked: int | None = setting(per="data filter shrink most shrink_seed bag", looks=True)
    kind: int | None = setting(per="data by", looks=True)
    map: str | None = setting(looks=True)
    lowest: bool = setting(False, looks=True)


@dataclass(frozen=True)
class Prototypes(OnEncoder):
    view: str = setting("animation", looks=True)


@dataclass(frozen=True)
class Classify(OnDistance, OnClass, OnSites):
    view: str = setting("roc", looks=True)
    task: str | None = setting(per="data label")
    methods: str | None = None
    hold_out: str = setting("", per="data")
    groups: bool = setting(True, per="data")
    repeats: int | None = setting(per="data")
    folds: int | None = setting(per="data")
    seed: int = 0
    all_bags: bool = True
    R: int | None = setting(per="data")
    rows: str | None = setting(looks=True)
    columns: str | None = setting(looks=True)
    method: str | None = setting(looks=True)
    # Each method has a scale of its own.
    threshold: float | None = setting(per="data label positive method", looks=True)
    cell: str = setting("", per="data label", looks=True)
    opened: int | None = setting(per="data", looks=True)
    map: bool = setting(True, looks=True)
    paint: str | None = setting(per="data method", looks=True)
    new: int = setting(0, per="data", looks=True)
    report: bool = setting(False, looks=True)
    added: str | None = setting(per="data label", looks=True)


@dataclass(frozen=True)
class Retrieve(OnDistance, OnEncoder):
    view: str = setting("search", looks=True)
    query: int | None = setting(per="data", looks=True)
    k: int | None = setting(looks=True)
    left: str | None = setting(looks=True)
    right: str | None = setting(looks=True)
    why: int = setting(1, looks=True)
    split: str | None = setting(per="data")
    repeats: int = 1
    linked: bool = False


@dataclass(frozen=True)
class Papers(Settings):
    view: str = setting("standard", looks=True)
    own: bool = False
    column: str | None = None
    row: str | None = setting(per="view")
    repeats: int | None = None
    set: str | None = None
    ranker: str | None = None
    rounds: int | None = None
    seed: int = 0
