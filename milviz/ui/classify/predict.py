"""Predict new bags with a method that is trained on all the known ones."""

from functools import partial

import numpy as np
import streamlit as st

from milviz.analysis.value import Analysis
from milviz.bags import Bags
from milviz.classifiers.methods import find_method
from milviz.evaluation.result import Evaluation
from milviz.plots.classification.views import VIEWS
from milviz.plots.theme import abridged
from milviz.prediction.predicting import estimate_prediction, sized_for_prediction
from milviz.prediction.result import Prediction
from milviz.runtime.parallel import part_of
from milviz.runtime.wording import counted
from milviz.ui import controls
from milviz.ui.cache import remember
from milviz.ui.classify import new_bags
from milviz.ui.classify.method_picker import choose_one, first_telling
from milviz.ui.classify.running import call_lines, show_script
from milviz.ui.classify.setup import Setup
from milviz.ui.data.health import notes_panel
from milviz.ui.export import download_table
from milviz.ui.figures import show_figure
from milviz.ui.jobs import compute
from milviz.ui.runner import Job
from milviz.ui.state import current_dataset
from milviz.ui.text import escape

_HEIGHT = 300
_OF_FITTING = ("task", "positive", "random_state", "metric", "n_representatives", "within")
_SHARE_OF_FITTING = 0.75


def predict_view(setup: Setup, methods: list[str]) -> None:
    offered = new_bags.on_offer(current_dataset())
    if not offered:
        st.markdown(
            "A method is trained on all the known bags, and then says what each new bag is, how "
            "sure that is, and which known bags it resembles. If the new bags have labels, this is "
            "an external test."
        )
        new_bags.drop_zone()
        return
    with st.sidebar:
        new_bags.drop_zone()
    choosing, opening = st.columns(2)
    with choosing:
        method = choose_one(methods, first_telling(methods), "Predict with")
    with opening:
        titles = {place: each.title for place, each in enumerate(offered)}
        new = offered[controls.choice("New bags", "new", titles)]
    if (within := setup.options["within"]) and within not in new.bags.metadata:
        st.warning(
            f"The new bags have no column {escape(within)}, so it cannot be taken out of them. Add "
            "it to their file, or turn that off above."
        )
        return
    options = {name: setup.options[name] for name in _OF_FITTING}
    options["standardize"] = bool(setup.options["standardize"])
    distance = sized_for_prediction(setup.distance_for(method), setup.bags, new.bags)
    prediction = compute(
        partial(
            _predicted, remember(Analysis, setup.bags, method, **options), new.bags, distance.name
        ),
        label="Training and predicting",
        estimate=lambda: estimate_prediction(
            setup.bags, new.bags, method, distance, task=setup.task
        ),
    )
    st.markdown(f"**{escape(prediction.summary())}**")
    for sentence in prediction.cautions():
        st.warning(escape(sentence), icon=":material/warning:")
    drawing = [] if (test := prediction.test) is None else _external_test(test)
    _table(prediction)
    _how_it_was_made(setup, prediction, method)
    download_table("Predictions (CSV)", "predictions", prediction.columns)
    notes_panel(new.bags)
    lines = [*new.code, *call_lines("analysis = milviz.Analysis", ["bags", repr(method)], options)]
    arguments = f"new, measure={distance.name!r}, metric={distance.metric!r}"
    lines.append(f"prediction = analysis.predict({arguments})")
    show_script(setup, [*lines, "print(prediction.to_frame())", *drawing])


def _predicted(analysis: Analysis, new: Bags, measure: str, progress: Job) -> Prediction:
    analysis.fit(progress=part_of(progress, 0, _SHARE_OF_FITTING))
    rest = part_of(progress, _SHARE_OF_FITTING, 1)
    return analysis.predict(new, measure=measure, metric=analysis.metric, progress=rest)


def _external_test(test: Evaluation) -> list[str]:
    """Draw the test's figures, and return their code."""
    figures = {draw.__name__.removesuffix("_figure"): draw for draw in VIEWS[test.task].figures}
    for (name, draw), column in zip(
        figures.items(), st.columns([4, 3][: len(figures)]), strict=True
    ):
        with column:
            show_figure(draw(test, height=_HEIGHT), key=f"new_{name}")
    return [f"{n} = milviz.plots.{draw.__name__}(prediction.test)" for n, draw in figures.items()]


def _table(prediction: Prediction) -> None:
    table = {
        name.capitalize(): values
        for name, values in prediction.columns().items()
        if not (name.startswith("probability ") or name.endswith("to nearest"))
    }
    # Long names would push the other columns out of sight. The download has them whole.
    for name in ("Bag", "Predicted", "Label"):
        if name in table and table[name].dtype.kind == "U":
            table[name] = np.array(abridged(table[name]))
    known = np.array(abridged(prediction.known_ids, 16))
    table["Nearest known bags"] = np.array(list(map("; ".join, known[prediction.nearest])))
    if "Probability" in table:
        table["Probability"] = 100 * table["Probability"]
    formats = {
        "Probability": st.column_config.ProgressColumn(format="%.0f%%", min_value=0, max_value=100),
        "Far from known bags": st.column_config.CheckboxColumn("Far"),
    }
    st.dataframe(table, hide_index=True, column_config=formats, key="predictions")


def _how_it_was_made(setup: Setup, prediction: Prediction, method: str) -> None:
    sentences = [
        f"{find_method(method).title}, trained on all {counted(len(setup.bags), 'known bag')}."
    ]
    if prediction.probabilities is not None:
        sentences.append(
            "Probabilities are calibrated on inner folds. They count how common a class is, so a "
            "rare class is predicted less often here than in the other views."
        )
    if prediction.margin is not None:
        sentences.append(
            "Low to high holds the label of 19 in 20 bags like the known ones, going by the errors "
            "on inner folds."
        )
    sentences.append(f"The nearest bags are by {prediction.distance.title}.")
    sentences += prediction.notes
    if prediction.instance_scores is None:
        sentences.append("This method scores whole bags, so it names no instances.")
    elif len(sides := prediction.target.sides) == 2:
        sentences.append(f"The telling instances are those that speak most for class {sides[0]}.")
    st.caption(escape(" ".join(sentences)))
