"""Checks for what commonly spoils an analysis of bags, each with what it means."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from milviz.bags import BagsLike, as_bags
from milviz.bags.components import component_sets
from milviz.bags.repeats import repeated_bags
from milviz.bags.targets import Survival
from milviz.inspection import leaks
from milviz.inspection.columns import find_column
from milviz.inspection.survey import Found, Survey
from milviz.runtime.tabular import Tabular
from milviz.runtime.wording import counted, listed, printable, shortened

_IMBALANCE = 3
_FEW_BAGS = 10
_MOST_CLASSES_LISTED = 6
_STRAY_SHARE = 0.5
_SIZE_RATIO = 20
_SCALE_RATIO = 100
_LINE = 100


@dataclass(frozen=True)
class Finding:
    """The ``fact`` that a check found. A warning also has its ``meaning`` for the analysis."""

    check: str
    fact: str
    meaning: str = ""
    ids: tuple[str, ...] = ()
    """The bags without which it would not be found, for ``select(bags, without=ids)``."""

    @property
    def is_warning(self) -> bool:
        return bool(self.meaning)

    @property
    def title(self) -> str:
        return CHECKS[self.check][0]


class Findings(Tabular, list[Finding]):
    """A list with a row for each check. ``to_frame()`` gives it as a DataFrame."""

    def _headline(self) -> str:
        warnings = sum(each.is_warning for each in self)
        return f"{counted(warnings, 'warning')} from {counted(len(self), 'check')}"

    def _table(self) -> dict[str, list[object]]:
        names = ("check", "title", "is_warning", "fact", "meaning")
        return {name: [getattr(each, name) for each in self] for name in names}

    def __repr__(self) -> str:
        # A table's cells would leave too little of a sentence.
        lines = (f"{'!' if each.is_warning else ' '} {each.title}: {each.fact}" for each in self)
        cut = (line if len(line) <= _LINE else f"{line[: _LINE - 1]}…" for line in lines)
        return "\n".join([self._headline(), *map(printable, cut)])


def check_health(bags: BagsLike) -> Findings:
    """Look for what commonly spoils an analysis, such as a leaked label or duplicate bags.

    - Label leak: a feature's bag mean, maximum or minimum picks out a class with an AUC of 0.99, or
      has a rank correlation of 0.95 with a number. Where size tells the label, only means are
      tried.
    - Size and label: bag size alone has an AUC of 0.7, or a rank correlation of 0.4, beyond chance.
    - Confounding: see ``confounders``. A column that explains 10% of the features is named too.
    - Class balance: a class is 3 times another, or has under 10 bags or groups.
    - Label values: one bag makes half of a number's variance, or under 10 patients have an event.
    - Scales and sizes: features' SDs differ 100-fold, or a bag is 20 times the median size.
    - Duplicate bags or instances, constant features and one-instance bags: there are any.

    Parameters
    ----------
    bags : Bags or list of 2-D arrays

    Returns
    -------
    list of Finding
        One for each check that applies, with the warnings first. The list also has ``to_frame()``.

    Examples
    --------
    >>> findings = check_health([[[1.0, 0.0], [1.0, 2.0]], [[1.0, 3.0], [1.0, 5.0]]])
    >>> [finding.fact for finding in findings if finding.is_warning]
    ['The bags have no labels.', '1 constant feature: f1.']
    """
    survey = Survey(as_bags(bags))
    findings = [
        Finding(name, *found) for name, (_, check) in CHECKS.items() if (found := check(survey))
    ]
    return Findings(sorted(findings, key=lambda finding: not finding.is_warning))


def _groups(survey: Survey) -> Found:
    if survey.groups is None:
        return ("No bags were found to share a patient or the like, so each counts by itself.",)
    count = counted(len(np.unique(survey.groups)), "group")
    fact = (
        f"The {len(survey.bags):,} bags are in {count}, which every split and shuffle keeps whole."
    )
    return (" ".join([*survey.grouping.notes, fact]),)


def _class_balance(survey: Survey) -> Found:
    bags = survey.bags
    if (label := find_column(bags)) is None:
        return "The bags have no labels.", "They can be compared, but not classified or scored."
    if label.numeric:
        return None
    counts = np.bincount(label.codes).tolist()
    if len(counts) > _MOST_CLASSES_LISTED:
        span = " to ".join(f"{count:,}" for count in sorted({min(counts), max(counts)}))
        fact = f"The {len(counts):,} classes have {span} bags each."
    else:
        classes = zip(map(shortened, label.levels), counts, strict=True)
        shares = ", ".join(f"class {name} has {count:,}" for name, count in classes)
        fact = f"Of {counted(len(bags), 'bag')}, {shares}."
    if len(counts) == 1:
        return fact, "With one class there is nothing to classify. Check the label column."
    meanings = []
    if max(counts) >= _IMBALANCE * min(counts):
        meanings.append(
            f"The classes are imbalanced: always naming the largest is right "
            f"{max(counts) / sum(counts):.0%} of the time. Judge by AUC or precision and recall, "
            "not by accuracy."
        )
    fewest, unit = min(counts), "bag"
    if (groups := survey.groups) is not None:
        fewest, unit = min(len(set(groups[bags.labels == each])) for each in bags.classes), "group"
    if fewest < _FEW_BAGS:
        meanings.append(
            f"A class of {counted(fewest, unit)} cannot fill {_FEW_BAGS} folds, and any score for "
            "it is very uncertain."
        )
    return fact, " ".join(meanings)


def _label_values(survey: Survey) -> Found:
    bags = survey.bags
    if bags.labels is None or bags.label_type != "number":
        return None
    if bags.events is not None:
        return _events(survey, Survival(bags.labels, bags.events))
    fact = (
        f"The label is a number from {bags.labels.min():.4g} to {bags.labels.max():.4g}, with a "
        f"median of {np.median(bags.labels):.4g}."
    )
    squares = np.square(bags.labels - bags.labels.mean())
    share = squares.max() / squares.sum()
    if share < _STRAY_SHARE or len(bags) < 2 * _FEW_BAGS:
        return (fact,)
    meaning = (
        f"Bag {shortened(bags.ids[squares.argmax()])} alone makes {share:.0%} of its variance, so "
        "that bag will decide R². Check the value, or use the label's logarithm."
    )
    return fact, meaning, survey.named([int(squares.argmax())])


def _events(survey: Survey, times: Survival) -> Found:
    fact = (
        f"{times.describe()} Times run from {times.labels.min():.4g} to {times.labels.max():.4g}."
    )
    units = survey.bags.ids if survey.groups is None else survey.groups
    if (count := len(set(units[times.events]))) >= _FEW_BAGS:
        return (fact,)
    return fact, (
        f"With {counted(count, 'independent event')}, {_FEW_BAGS} folds cannot be filled, and any "
        "score is very uncertain."
    )


def _bag_sizes(survey: Survey) -> Found:
    sizes = survey.bags.sizes
    median = float(np.median(sizes))
    if sizes.min() == sizes.max():
        return (f"Every bag has {counted(int(median), 'instance')}.",)
    fact = f"Bags have {sizes.min():,} to {sizes.max():,} instances"
    fact += f", with a median of {median:,.10g}."
    if sizes.max() < _SIZE_RATIO * median:
        return (fact,)
    return fact, (
        "Sums over instances will mostly measure size, and the largest bags take most of the "
        "time. Prefer a measure that averages, such as the mean of minima."
    )


def _one_instance_bags(survey: Survey) -> Found:
    singles = survey.bags.ids[survey.bags.sizes == 1]
    if not len(singles):
        return ("Every bag has at least two instances.",)
    if len(singles) == len(survey.bags):
        return "Every bag has just one instance.", (
            "This is ordinary single-instance data. If it should not be, the bag column is wrong."
        )
    fact = f"Just one instance in {counted(len(singles), 'bag')}: {listed(singles)}."
    meaning = (
        "Such a bag has no spread, so measures of a distribution, such as Mahalanobis, know "
        "little about it."
    )
    return fact, meaning, survey.named(survey.bags.sizes == 1)


def _constant_features(survey: Survey) -> Found:
    constant = survey.bags.feature_names[survey.deviations == 0]
    if not len(constant):
        return ("Every feature varies.",)
    left = survey.bags.n_features - len(constant)
    return f"{counted(len(constant), 'constant feature')}: {listed(constant)}.", (
        f"A constant tells no instances apart. That leaves {counted(left, 'feature')} that can."
    )


def _feature_scales(survey: Survey) -> Found:
    varying = np.flatnonzero(survey.deviations > 0)
    if len(varying) < 2:
        return None
    deviations, names = survey.deviations[varying], survey.bags.feature_names[varying]
    widest, narrowest = float(deviations.max()), float(deviations.min())
    fact = (
        f"Standard deviations run from {narrowest:.3g} ({names[deviations.argmin()]}) to "
        f"{widest:.3g} ({names[deviations.argmax()]})."
    )
    if widest < _SCALE_RATIO * narrowest or component_sets(names):
        return (fact,)
    share = 1 / ((deviations / widest) ** 2).sum()
    return fact, (
        "Unscaled, the narrowest features count for nothing in a squared distance, and the widest "
        f"alone makes {share:.0%} of it. The app and the classifiers standardise unless that is "
        "turned off."
    )


def _duplicate_instances(survey: Survey) -> Found:
    first = np.where(survey.repeats < 0, np.arange(len(survey.repeats)), survey.repeats)
    firsts, of_row = np.unique(first, return_inverse=True)
    count, owners = survey.bags.n_instances - len(firsts), survey.bags.bag_of_instance
    if not count:
        return ("No instance occurs twice.",)
    fact = f"{counted(count, 'duplicate instance')}, of {survey.bags.n_instances:,}"
    is_shared = np.bincount(of_row, owners != owners[firsts][of_row]) > 0
    if not is_shared.any():
        return f"{fact}, each within its own bag.", (
            "They weigh more in means, sums and the earth mover's distance. Minima and maxima are "
            "unchanged."
        )
    sharing = len(np.unique(owners[is_shared[of_row]]))
    return f"{fact}; {sharing:,} bags share an instance with another.", (
        "Two bags that share one are at distance 0 under the overall minimum, whatever else they "
        "hold, and a classifier may recognise a test bag by what it shares with a training bag."
    )


def _duplicate_bags(survey: Survey) -> Found:
    bags = survey.bags
    copies = repeated_bags(survey.repeats, bags.offsets)
    if not copies:
        return ("No bag occurs twice.",)
    pairs = ", ".join(" = ".join(map(shortened, bags.ids[list(pair)])) for pair in copies[:4])
    pairs += f" and {len(copies) - 4:,} more" if len(copies) > 4 else ""
    meaning = "Each is in one group with its original, so no split parts them, but it counts twice."
    if survey.groups is None or np.not_equal(*survey.groups[copies].T).any():
        meaning = (
            "So many bags are equal that they are taken for a common value, as coarse features "
            "give, and a split may part them. If they are copies, remove them."
        )
    label = find_column(bags)
    if label is not None and (clashes := np.not_equal(*label.codes[copies].T).sum()):
        meaning += f" In {counted(int(clashes), 'pair')} the labels differ: check them."
    later = survey.named(sorted(set(map(max, copies))))
    return f"{counted(len(copies), 'duplicate bag')}: {pairs}.", meaning, later


# Name → title and check, the gravest first.
CHECKS: dict[str, tuple[str, Callable[[Survey], Found]]] = {
    "feature_gives_label_away": ("Label leak", leaks.feature_gives_label_away),
    "confounded_columns": ("Confounding", leaks.confounded_columns),
    "size_predicts_label": ("Size and label", leaks.size_predicts_label),
    "groups": ("Groups", _groups),
    "duplicate_bags": ("Duplicate bags", _duplicate_bags),
    "class_balance": ("Class balance", _class_balance),
    "label_values": ("Label values", _label_values),
    "feature_scales": ("Feature scales", _feature_scales),
    "duplicate_instances": ("Duplicate instances", _duplicate_instances),
    "constant_features": ("Constant features", _constant_features),
    "bag_sizes": ("Bag sizes", _bag_sizes),
    "one_instance_bags": ("One-instance bags", _one_instance_bags),
}
