"""Checks for shortcuts to the label: a feature, the bag's size, or a metadata column."""

import numpy as np

from milviz.bags.metadata import LABEL
from milviz.bags.sites import FEWEST_BAGS
from milviz.inspection.associations import percent
from milviz.inspection.columns import bag_columns, metadata_columns
from milviz.inspection.confounding import Influence, influences
from milviz.inspection.separation import Link, bag_summaries, feature_blocks, strongest_link
from milviz.inspection.shuffles import SIGNIFICANCE, Units
from milviz.inspection.survey import Found, Survey
from milviz.runtime.wording import counted, listed, shortened

# AUC for classes, and rank correlation for a numeric label.
_GIVEAWAY = {False: 0.99, True: 0.95}
_TELLING_SIZE = {False: 0.7, True: 0.4}
_DECISIVE_SIZE = {False: 0.9, True: 0.8}
_MOST_DESCRIBED = 3
_FEW = 0.2


def feature_gives_label_away(survey: Survey) -> Found:
    if (label := survey.predictable_label) is None:
        return None
    bags, best, culprits = survey.bags, None, set()
    units = Units(label.codes, survey.groups)
    # Larger bags reach further, so where size tells the label, every maximum and minimum does.
    by_size = strongest_link(bags.sizes[:, None], label, units, _DECISIVE_SIZE[label.numeric])
    tried = ["mean"] if by_size.is_strong else ["mean", "maximum", "minimum"]
    for block in feature_blocks(bags):
        summaries = bag_summaries(bags, block)
        for summary in tried:
            link = strongest_link(summaries[summary], label, units, _GIVEAWAY[label.numeric])
            if link.p_value < SIGNIFICANCE:
                culprits.update((block.start + link.strong_columns).tolist())
            if best is None or link.outranks(best[0]):
                best = link, block.start + link.column, summary
    assert best is not None
    link, feature, summary = best
    fact = (
        f"The most telling feature is {shortened(bags.feature_names[feature])}: its bag {summary} "
        f"{_prediction(survey, link)}"
    )
    if not link.is_strong:
        return (f"{fact}.",)
    if link.p_value >= SIGNIFICANCE:
        return (f"{fact}, which may be chance with so few {_independent(survey)}.",)
    if others := sorted(culprits - {feature}):
        fact += f". As telling, or nearly: {listed(bags.feature_names[others])}"
    meaning = (
        "Either the problem is very easy, or the label has leaked into the feature. If it would "
        "not be known for a new bag, leave it out: every score will be too good."
    )
    if link.p_value * link.tries * len(tried) * bags.n_features >= SIGNIFICANCE:
        features = counted(bags.n_features, "feature")
        meaning += f" With so few {_independent(survey)} and {features}, it may be chance."
    return f"{fact}.", meaning


def size_predicts_label(survey: Survey) -> Found:
    if (label := survey.predictable_label) is None:
        return None
    if survey.bags.sizes.min() == survey.bags.sizes.max():
        return ("All bags are of one size, so size tells nothing about the label.",)
    units = Units(label.codes, survey.groups)
    link = strongest_link(survey.bags.sizes[:, None], label, units, _TELLING_SIZE[label.numeric])
    fact = f"Bag size alone {_prediction(survey, link)}"
    if not link.is_strong:
        return (f"{fact}.",)
    if link.p_value * link.tries >= SIGNIFICANCE:
        return (f"{fact}, which may be chance with so few {_independent(survey)}.",)
    return f"{fact}.", (
        "A method can score that well without looking at the features, so compare with it and "
        "not with guessing. Sums, minima and maxima over instances all depend on size."
    )


def confounded_columns(survey: Survey) -> Found:
    if not survey.bags.metadata:
        return None
    if not (found := influences(survey)):
        return (
            "No metadata column was found to have a large effect on the features, or to go with "
            "both them and the label.",
        )
    facts = [_influence(survey, each) for each in found[:_MOST_DESCRIBED]]
    if more := [each.name for each in found[_MOST_DESCRIBED:]]:
        facts.append(f"The features also show {listed(more)}.")
    column = metadata_columns(survey.bags)[found[0].name]
    is_rare = (np.bincount(column.codes) < FEWEST_BAGS)[column.codes] & (not column.numeric)
    if not 0 < is_rare.mean() <= _FEW:
        return " ".join(facts), _consequence(survey, found[0])
    rare = listed(dict.fromkeys(map(column.text, np.flatnonzero(is_rare))))
    facts.append(f"Too few bags to adjust for it have {shortened(found[0].name)} {rare}.")
    return " ".join(facts), _consequence(survey, found[0]), survey.named(is_rare)


def _influence(survey: Survey, found: Influence) -> str:
    effect = f"{percent(found.of_features.share)} of the differences between bag {found.summary}"
    if survey.predictable_label is not None and not found.is_inseparable:
        effect += " that the label leaves open"
    column = f"The column {shortened(found.name)}"
    if found.of_label is None:
        return f"{column} has a large effect on the features: it explains {effect}."
    return (
        f"{column} goes with both the label and the features: it explains "
        f"{percent(found.of_label.share)} of the label's variation, and {effect}."
    )


def _consequence(survey: Survey, found: Influence) -> str:
    name = shortened(found.name)
    if not found.is_confounder:
        meaning = f"Maps, neighbours and kinds of instance will partly show {name}."
        if survey.predictable_label is None:
            return meaning
        return (
            f"{meaning} Recognising it adds little to a score on these bags, but it can "
            f"hide a real difference, and a model may fail on bags with another {name}."
        )
    remedy = "On the Classify page, compare with that column alone."
    if found.is_inseparable:
        remedy = (
            "It and the label are all but one. If it is the label in another form, all is well. "
            "Otherwise these bags can hardly tell its effect from the label's."
        )
    elif not metadata_columns(survey.bags)[found.name].numeric:
        remedy = (
            "On the Classify page, work within it, or hold it out so that each test is on a value "
            "that training has not seen."
        )
    return f"A method can raise its score just by recognising {name}. {remedy}"


def _independent(survey: Survey) -> str:
    return "bags" if survey.groups is None else "groups"


def _prediction(survey: Survey, link: Link) -> str:
    # Near the top it is rounded down, so that 1.00 means no mistake at all.
    strength = f"{1 if link.strength > 1 - 1e-12 else min(link.strength, 0.99):.2f}"
    label = bag_columns(survey.bags)[LABEL]
    if link.level is None:
        sign = "−" * link.is_reversed
        return f"follows the {label.title} with a rank correlation of {sign}{strength}"
    classes = label.levels
    what = "the label" if len(classes) == 2 else f"class {shortened(classes[link.level])}"
    return f"predicts {what} with AUC {strength}"
