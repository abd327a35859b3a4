"""The table of named measures, which the library, the app and the command line all read."""

from collections.abc import Callable
from dataclasses import dataclass

from milviz.arrays import Floats
from milviz.dissimilarity.approximation import (
    ApproximateEarthMovers,
    ApproximateMeanMin,
    ApproximateMMD,
    Approximation,
)
from milviz.dissimilarity.block import Measure
from milviz.dissimilarity.custom import Custom
from milviz.dissimilarity.mahalanobis import Mahalanobis
from milviz.dissimilarity.matching import Assignment, EarthMovers
from milviz.dissimilarity.mmd import MMD
from milviz.dissimilarity.reduction import Reduction
from milviz.errors import DataError

MeasureLike = str | Measure | Callable[[Floats, Floats], float]


@dataclass(frozen=True)
class NamedMeasure:
    title: str
    description: str
    formula: str
    """LaTeX, with D the matrix of distances between the n and the m instances of two bags."""
    measure: Measure
    approximation: type[Approximation] | None = None


MEASURES = {
    "min_min": NamedMeasure(
        "Overall minimum",
        "The closest pair of instances decides.",
        r"\min_{k,l} D_{kl}",
        Reduction("min", "min", "min", "min", "min"),
    ),
    "mean_min": NamedMeasure(
        "Mean of minima",
        "Each instance finds its nearest in the other bag, and those distances are averaged.",
        r"\tfrac12\Big(\tfrac1m\sum_l \min_k D_{kl} + \tfrac1n\sum_k \min_l D_{kl}\Big)",
        Reduction("min", "min", "mean", "mean", "mean"),
        ApproximateMeanMin,
    ),
    "sum_min": NamedMeasure(
        "Sum of minima",
        "Nearest distances are added up, so bag size counts. The 2011 tables call it mindist.",
        r"\tfrac12\Big(\sum_l \min_k D_{kl} + \sum_k \min_l D_{kl}\Big)",
        Reduction("min", "min", "sum", "sum", "mean"),
    ),
    "mean_mean": NamedMeasure(
        "Mean of all distances",
        "Every pair of instances counts alike, so a bag is not at zero from itself.",
        r"\tfrac1{nm}\sum_{k,l} D_{kl}",
        Reduction("mean", "mean", "mean", "mean", "mean"),
    ),
    "hausdorff": NamedMeasure(
        "Hausdorff",
        "The instance that is furthest from the other bag decides, so one outlier can.",
        r"\max\Big(\max_l \min_k D_{kl},\ \max_k \min_l D_{kl}\Big)",
        Reduction("min", "min", "max", "max", "max"),
    ),
    "modified_hausdorff": NamedMeasure(
        "Modified Hausdorff",
        "The smaller of Hausdorff's two directions, so an outlier in one bag is forgiven.",
        r"\min\Big(\max_l \min_k D_{kl},\ \max_k \min_l D_{kl}\Big)",
        Reduction("min", "min", "max", "max", "min"),
    ),
    "mahalanobis": NamedMeasure(
        "Mahalanobis",
        "Each bag is one Gaussian, and the gap between the means is weighed by their spread.",
        r"(\mu_A-\mu_B)^\top\big(\tfrac12\Sigma_A+\tfrac12\Sigma_B\big)^{+}(\mu_A-\mu_B)",
        Mahalanobis(),
    ),
    "emd": NamedMeasure(
        "Earth mover's",
        "The least work that moves one bag's mass onto the other's.",
        r"\min_{f\ge0}\sum_{k,l} f_{kl}D_{kl},\ \sum_l f_{kl}=\tfrac1n,\ \sum_k f_{kl}=\tfrac1m",
        EarthMovers(),
        ApproximateEarthMovers,
    ),
    "assignment": NamedMeasure(
        "Linear assignment",
        "Instances are paired one to one, and the larger bag's spare ones are ignored.",
        r"\min_{\pi}\sum_{k=1}^{\min(n,m)} D_{k,\pi(k)}",
        Assignment(),
    ),
    "mmd": NamedMeasure(
        "Mean discrepancy (MMD)",
        "Instances are more alike within each bag than between the two, by this much.",
        r"\bar k_{AA}+\bar k_{BB}-2\,\bar k_{AB},\quad k=e^{-D/\mathrm{median}\,D}",
        MMD(),
        ApproximateMMD,
    ),
}
APPROXIMATE = "approximate_"
"""Before a measure's name, this names its approximation, as in "approximate_emd+svm"."""


def resolve_measure(measure: MeasureLike) -> Measure:
    """A ``Measure`` from a name, five operators such as "min,min,max,max,mean", or a function."""
    if isinstance(measure, Measure):
        return measure
    if callable(measure) and not isinstance(measure, type):
        return Custom(measure)
    if isinstance(measure, str) and measure in MEASURES:
        return MEASURES[measure].measure
    if isinstance(measure, str) and measure.startswith(APPROXIMATE):
        return approximation_of(measure.removeprefix(APPROXIMATE))
    if isinstance(measure, str) and measure.count(",") == 4:
        return Reduction(*(operator.strip() for operator in measure.split(",")))
    raise DataError(
        f"There is no measure {measure!r}. Choose from {', '.join(MEASURES)}, or give O1 to O5."
    )


def measure_name(measure: Measure) -> str:
    """The text that ``resolve_measure`` reads. A user's own measure has only its title."""
    if isinstance(measure, Approximation):
        return APPROXIMATE + measure_name(measure.exact)
    unnamed = ",".join(measure.operators) if isinstance(measure, Reduction) else measure.describe()
    return preset_name(measure) or unnamed


def stand_in(exact: Measure) -> Measure | None:
    """The approximation of a measure, whose cost is linear in the instances, if it has one."""
    if isinstance(exact, Approximation):
        return exact
    if isinstance(exact, MMD):
        return ApproximateMMD(exact)
    approximation = (name := preset_name(exact)) and MEASURES[name].approximation
    return approximation(exact) if approximation else None


def approximation_of(measure: MeasureLike) -> Measure:
    """``stand_in``, for a measure that must have one."""
    if (rough := stand_in(resolve_measure(measure))) is None:
        names = ", ".join(name for name, named in MEASURES.items() if named.approximation)
        raise DataError(f"{measure_title(measure)} has no approximation. These have one: {names}.")
    return rough


def preset_name(measure: MeasureLike) -> str | None:
    """The name under which the table has this measure, if it does."""
    resolved = resolve_measure(measure)
    return next((name for name, named in MEASURES.items() if named.measure.same_as(resolved)), None)


def measure_title(measure: MeasureLike) -> str:
    """What the app and the figures call a measure."""
    if isinstance(resolved := resolve_measure(measure), Approximation):
        return f"{measure_title(resolved.exact)}, approximate"
    name = preset_name(measure)
    return MEASURES[name].title if name else resolved.describe()
