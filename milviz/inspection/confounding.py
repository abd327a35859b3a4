"""Columns that the features give away, such as a slide's site, and the harm that they can do."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from milviz.arrays import Floats, Ints
from milviz.bags import Bags
from milviz.bags.events import FORMER_EVENT, FORMER_LABEL
from milviz.bags.outputs import is_model_output
from milviz.bags.sites import FEWEST_BAGS
from milviz.decomposition.projection import sampled_bags
from milviz.inspection.columns import Variable, metadata_columns
from milviz.inspection.permanova import ALL_ALIKE, Association, permanova
from milviz.inspection.shuffles import ROUNDING
from milviz.inspection.survey import Survey
from milviz.runtime.wording import listed

_PERMUTATIONS = 499
# All shares here are those beyond chance. With many bags, even a trace is significant.
_TRACE, _SURE_P = 0.01, 0.02
# Few bags cannot give a small p, however plain the effect.
_PLAIN, _LITTLE_CHANCE = 0.4, 0.15
_LARGE = 0.1
# A column that explains this much of two equal classes has an AUC of 0.6 by itself.
_HARMFUL = 0.04
_INSEPARABLE = 0.7
_BAGS_A_SITE = 5


@dataclass(frozen=True)
class Influence:
    """A metadata column, and how much it explains of the label and of a ``summary`` of the bags.

    ``of_label`` is None unless the column goes with the label enough to raise a score.
    """

    name: str
    summary: str
    of_features: Association
    of_label: Association | None
    is_inseparable: bool
    """Whether it and the label all but settle each other, so that their effects are one."""

    @property
    def is_confounder(self) -> bool:
        return self.of_label is not None

    @property
    def harm(self) -> float:
        return 0.0 if self.of_label is None else self.of_label.excess * self.of_features.excess


def confounders(bags: Bags) -> list[str]:
    """The metadata columns by which a classifier could raise its score.

    Such a column shows in the features, and goes with the label in these bags. Whether that came
    about by luck does not matter, since a score gains as much either way. The label's own effect is
    first taken out of the features, so a column that merely follows the label is not named.

    It goes with the label if it explains 4% of it beyond chance, or 1% with p ≤ 0.02. It shows in
    the features if it explains 1% of the bags' means or SDs with p ≤ 0.02, or else 40%. A column
    that explains 70% of the label cannot be told from it, and the warning says so.

    Parameters
    ----------
    bags : Bags

    Returns
    -------
    list of str
        Keys of ``bags.metadata``, the most harmful first. Empty without labels or metadata.

    Examples
    --------
    >>> import milviz
    >>> sites = [0] * 20 + [1] * 20
    >>> labels = ["ill"] * 16 + ["well"] * 20 + ["ill"] * 4
    >>> arrays = [[[5 * site + number % 3]] for number, site in enumerate(sites)]
    >>> confounders(milviz.Bags(arrays, labels, metadata={"site": sites, "day": [1, 2] * 20}))
    ['site']
    """
    return [each.name for each in influences(Survey(bags)) if each.is_confounder]


def influences(survey: Survey) -> list[Influence]:
    """The confounders, and then any other columns that have a large effect on the features."""
    bags, label = survey.bags, survey.predictable_label
    if not bags.metadata:
        return []
    chosen = sampled_bags(len(bags))

    def test(products: Floats, column: Variable) -> Association:
        return permanova(products, column, chosen, survey.groups, _PERMUTATIONS)

    of_label = np.zeros((len(chosen), 1)) if label is None else label.design(chosen)
    of_labels, inverse = of_label @ of_label.T, np.linalg.pinv(of_label, rcond=ROUNDING)

    def without_label(table: Floats) -> Floats:
        return table - of_label @ (inverse @ table)

    whole, beyond_label = {}, {}
    for summary, table in _summaries(survey, chosen).items():
        rest = without_label(table)
        whole[summary], beyond_label[summary] = table @ table.T, rest @ rest.T
    found = []
    for name, column in metadata_columns(bags).items():
        # A model's answers follow from the label and the features, and shape neither.
        if is_model_output(bags, name):
            continue
        link, is_group = test(of_labels, column), column.names(survey.groups)
        if link.untested not in ("", ALL_ALIKE) or (is_group and _is_like_patients(column, link)):
            continue
        # No split parts a group, so nothing is gained by recognising it.
        is_harmful = label is not None and not is_group and _can_raise_a_score(link, label)
        rest = without_label(design := column.as_tested.design(chosen))
        settled = 1 - np.square(rest).sum() / np.square(design).sum()
        is_inseparable = is_harmful and bool(max(link.excess, settled) >= _INSEPARABLE)
        for summary, products in (whole if is_inseparable else beyond_label).items():
            effect = test(products, column)
            effect = effect if is_inseparable else _partial(effect, products, rest)
            if _is_evident(effect) and (is_harmful or effect.excess >= _LARGE):
                harmful = link if is_harmful else None
                found.append(Influence(name, summary, effect, harmful, is_inseparable))
                break
    return sorted(found, key=lambda each: (-each.harm, -each.of_features.excess))


def possible_sites(bags: Bags) -> list[str]:
    """The metadata columns that divide the bags into parts large enough to work within."""
    return [
        name
        for name, each in metadata_columns(bags).items()
        if not is_model_output(bags, name)
        and each.type in ("category", "ordered")
        and 1 < len(each.levels) <= len(bags) / FEWEST_BAGS
    ]


def usual_within(bags: Bags, found: Sequence[Influence]) -> str:
    """The worst confounder, unless taking it out would take the label with it. Or ""."""
    # A former label is another outcome, and no nuisance.
    names = set(possible_sites(bags)) - {FORMER_LABEL, FORMER_EVENT}
    apart = (each.name for each in found if each.is_confounder and not each.is_inseparable)
    return next((name for name in apart if name in names), "")


def caution(found: Sequence[Influence], what: str) -> str:
    """A sentence to stand beside a result, of which ``what`` is the name. Empty if all is well."""
    if names := [each.name for each in found if each.is_confounder]:
        verb, pronoun = ("goes", "it") if len(names) == 1 else ("go", "them")
        return (
            f"The {_columns(names)} {verb} with both the label and the features, so {what} may "
            f"reflect {pronoun} and not the label."
        )
    if names := [each.name for each in found]:
        verb, pronoun = ("has", "it") if len(names) == 1 else ("have", "them")
        return (
            f"The {_columns(names)} {verb} a large effect on the features, so {what} may partly "
            f"reflect {pronoun}."
        )
    return ""


def _columns(names: Sequence[str]) -> str:
    return f"column{'s' * (len(names) > 1)} {listed(names, 3)}"


def _is_like_patients(column: Variable, link: Association) -> bool:
    """That a patient's bags are alike is no news, as it is of a site's."""
    return link.share > 1 - ROUNDING or link.bags < _BAGS_A_SITE * len(column.levels)


def _can_raise_a_score(link: Association, label: Variable) -> bool:
    """By about 0.1 of AUC, or among many bags by less that is still beyond luck."""
    counts = np.ones(1) if label.numeric else np.bincount(label.codes)
    # A rare class has little variance to explain, and as high an AUC to gain.
    excess = link.excess / (1 - (1 - counts.min() / counts.mean()) ** 2)
    return bool(excess >= (_TRACE if link.p <= _SURE_P else _HARMFUL))


def _is_evident(effect: Association) -> bool:
    is_plain = effect.excess >= _PLAIN and effect.chance <= _LITTLE_CHANCE
    return is_plain or (effect.excess >= _TRACE and effect.p <= _SURE_P)


def _partial(effect: Association, products: Floats, design: Floats) -> Association:
    """With the share of a ``design`` from which the label is taken out, as it is from the bags."""
    if effect.untested:
        return effect
    share = np.trace(np.linalg.pinv(design, rcond=ROUNDING) @ products @ design) / products.trace()
    return replace(effect, share=max(effect.share, float(share)))


def _summaries(survey: Survey, chosen: Ints) -> dict[str, Floats]:
    """Where each bag's instances lie and how they spread, in standard deviations of all."""
    bags, varies = survey.bags, survey.deviations > 0
    means, spreads = (
        bags.statistic(name)[chosen][:, varies] / survey.deviations[varies]
        for name in ("mean", "sd")
    )
    summaries = {"means": means - means.mean(axis=0)}
    if (sizes := bags.sizes[chosen, None]).max() > 1:
        # A standard deviation of few values falls short by about this much.
        spreads *= np.sqrt(sizes / np.maximum(sizes - 1.5, 0.5))
        summaries["spreads"] = (sizes > 1) * (spreads - spreads.mean(axis=0, where=sizes > 1))
    return summaries
