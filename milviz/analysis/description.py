"""The methods paragraph of a paper, from the data and the result."""

import platform
from importlib.metadata import version

import numpy as np

from milviz.bags import Bags
from milviz.bags.selection import AROUND, described
from milviz.bags.targets import Survival
from milviz.classifiers.methods import find_method
from milviz.decomposition.basis import Basis
from milviz.errors import DataError
from milviz.evaluation.added_value import AddedValue
from milviz.evaluation.result import Evaluation
from milviz.evaluation.risk_groups import risk_groups
from milviz.io.projecting import projection_of
from milviz.io.schema import Schema
from milviz.runtime.wording import counted, listed
from milviz.version import __version__

_LIBRARIES = {"NumPy": "numpy", "SciPy": "scipy", "scikit-learn": "scikit-learn"}
_SCALINGS = {
    False: "Features were not standardised.",
    "once": "Features were standardised once on all bags, test bags included.",
}


def methods_paragraph(bags: Bags, result: Evaluation, seed: int, added: AddedValue | None) -> str:
    libraries = listed(f"{name} {version(package)}" for name, package in _LIBRARIES.items())
    sentences = [
        *_data(bags, result),
        *([] if result.is_given else [*_method(bags, result), *_protocol(result, seed)]),
        *result.notes,
        *_outcome(result, added),
        f"We used milviz {__version__} on Python {platform.python_version()}, with {libraries}.",
    ]
    return " ".join(sentences)


def _data(bags: Bags, result: Evaluation) -> list[str]:
    groups = len(bags) if result.groups is None else len(np.unique(result.groups))
    among = f" in {counted(groups, 'group')}" if groups < len(bags) else ""
    sentences = [
        f"We analysed {counted(len(bags), 'bag')}{among}, with "
        f"{counted(bags.n_instances, 'instance')} of {counted(bags.n_features, 'feature')} "
        f"(a median of {np.median(bags.sizes):,.10g} a bag)."
    ]
    if "revision" in (read := Schema.of(bags.schema or {}).options):
        sentences.append(
            f"The instances were described by the pretrained network {read['pretrained']} "
            f"(revision {read['revision'][:12]}), which was not trained further."
        )
    for step in bags.selections:
        lead = "The features include" if AROUND in step else "They were selected by:"
        sentences.append(f"{lead} {described(step)}.")
    if bags.label_name:
        sentences.append(f"The outcome was {bags.label_name}.")
    return [*sentences, result.target.describe()]


def _method(bags: Bags, result: Evaluation) -> list[str]:
    try:
        sentences = [f"The method was {result.title}. {find_method(result.method).description}"]
    except DataError:
        sentences = [f"The method was {result.title}."]
    if isinstance(result.target, Survival):
        sentences.append("It learned the training bags' martingale residuals, as risks.")
    if bags.imputed is not None:
        sentences.append(
            f"The {counted(int(bags.imputed.sum()), 'missing value')} got their feature's median "
            "over the training bags."
        )
    if result.within is not None:
        sentences.append(
            f"To take {result.within} out, each {result.within}'s features were standardised by "
            f"its training bags, without labels, and bags were only compared within a "
            f"{result.within}."
        )
    usual = "Features were standardised on the training bags of each fold."
    if projection := projection_of(bags):
        sentences.append(Basis.of(projection).note)
        usual = "The components were centred, and scaled by one factor, in each fold."
    return [*sentences, _SCALINGS.get(result.standardize, usual)]


def _protocol(result: Evaluation, seed: int) -> list[str]:
    tested = (
        f"It was tested by {result.n_folds}-fold cross-validation, "
        f"{'once' if result.repeats == 1 else f'repeated {result.repeats} times'}"
    )
    if result.hold_out is not None:
        held = listed(result.held_out, 20)
        tested = f"It was tested on bags held out by {result.hold_out} ({held})"
    is_grouped = result.units.max() + 1 < len(result.units)
    together = ", with each group's bags on one side of every split" if is_grouped else ""
    return [f"{tested}{together} (seed {seed})."]


def _outcome(result: Evaluation, added: AddedValue | None) -> list[str]:
    low, high = result.interval
    interval = "" if np.isnan(low) else f" (95% interval {low:.2f} to {high:.2f})"
    sentences = [f"The {result.target.score_name} was {result.score:.2f}{interval}."]
    if isinstance(result.target, Survival):
        sentences.append(
            f"Split at the median {result.origin} risk, the two groups had "
            f"{risk_groups(result).p_text}"
            f"{', with the variance doubled for shared training bags' * (result.n_folds > 1)}."
        )
    return sentences if added is None else [*sentences, added.sentence]
