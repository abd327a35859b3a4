"""The time and memory of a report, section by section, before it is made."""

from milviz.bags import Bags
from milviz.bags.targets import target_of
from milviz.decomposition.projection import MOST_BAGS
from milviz.dissimilarity import estimate_pairwise
from milviz.evaluation.cost import estimate_evaluation
from milviz.inspection.columns import bag_columns, instance_columns
from milviz.inspection.own_types import type_columns
from milviz.report.sections import Request, prototype_count, report_folds, report_methods
from milviz.runtime.estimate import Estimate

# Seconds, fitted to timings on a range of shapes.
_A_SECTION = 0.2
_A_VALUE = 2e-8
_A_FEATURE_RANKED = 2e-4
_A_TESTED_PAIR = 1.5e-7
_MOST_COSTLY_LEVELS = 20
_A_MEAN_SHUFFLED, _PASSES_FOR_KINDS = 1e-5, 2
_AN_ANIMATION = 1.2
_A_PROTOTYPE_VALUE = 6e-8
_A_BAG_TRAINED_ON = 2e-3


def estimate_report(bags: Bags, measure: str = "mean_min", repeats: int = 5) -> Estimate:
    costs = section_costs(Request(bags, measure, None, repeats, 0, None, None))
    return sum(costs.values(), Estimate(0))


def section_costs(request: Request) -> dict[str, Estimate]:
    """By the titles of ``SECTIONS``."""
    bags, fixed = request.bags, Estimate(_A_SECTION)
    a_pass = Estimate(_A_VALUE * bags.instances.size, bags.instances.nbytes)
    columns = bag_columns(bags).values()
    terms = sum(
        1 if each.numeric else min(len(each.levels), _MOST_COSTLY_LEVELS) for each in columns
    )
    tests = Estimate(_A_TESTED_PAIR * min(len(bags), MOST_BAGS) ** 2 * terms)
    confounding = tests.times(bool(bags.metadata))
    costs = {
        "The data": fixed + a_pass,
        "Health": a_pass + confounding + Estimate(_A_FEATURE_RANKED * bags.n_features),
        "Dissimilarity": fixed + tests + estimate_pairwise(bags, request.measure, request.n_jobs),
        "Instances": fixed,
        "Classification": fixed,
        "Prototypes": fixed,
        "Methods": Estimate(0),
    }
    if len(bags.classes) > 1:
        types = sum(len(instance_columns(bags)[name].levels) for name in type_columns(bags)[:1])
        means = Estimate(_A_MEAN_SHUFFLED * len(bags) * bags.n_features * (1 + types))
        costs["Instances"] += a_pass.times(_PASSES_FOR_KINDS) + means
        methods, task = report_methods(request), request.target.task
        costs["Classification"] += confounding + estimate_evaluation(
            bags, methods, request.repeats, report_folds(request), n_jobs=request.n_jobs, task=task
        )
    if len(bags.classes) > 1 and len(target_of(bags).classes):
        values = prototype_count(request) * (bags.n_instances * (bags.n_features + 10))
        training = _A_PROTOTYPE_VALUE * values + _A_BAG_TRAINED_ON * len(bags)
        costs["Prototypes"] += Estimate(_AN_ANIMATION + training)
    return costs
