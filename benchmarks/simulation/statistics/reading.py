"""What the reader guesses about a cohort that is saved as a table, with nothing declared."""

import numpy as np
import pandas as pd

from benchmarks.simulation.claims import Claim, among
from benchmarks.simulation.cohorts import Cohort
from milviz import Bags
from milviz.datasets.loading import read
from milviz.io.options import Options


def _read_back(bags: Bags, patient: str) -> Bags:
    """The patients' column is called ``patient``, and the features have names of words."""
    assert bags.labels is not None
    table = pd.DataFrame(bags.instances, columns=[f"marker {letter}" for letter in "abcdef"])
    described = {"slide": bags.ids, "label": bags.labels, **bags.metadata}
    table = table.assign(**{name: each[bags.bag_of_instance] for name, each in described.items()})
    return read(table.rename(columns={"MRN": patient}), Options())


def groups_are_the_patients(cohort: Cohort, seed: int) -> bool:
    bags = cohort.draw(seed)
    groups = _read_back(bags, "Akte").groups
    return groups is not None and np.array_equal(groups, bags.metadata["MRN"].astype(str))


def invents_groups(cohort: Cohort, seed: int) -> bool:
    return _read_back(cohort.draw(seed), "Akte").groups is not None


def keeps_just_the_features(cohort: Cohort, seed: int) -> bool:
    bags = cohort.draw(seed, signal=seed % 2)
    return np.array_equal(_read_back(bags, "Akte").instances, bags.instances)


_INDEPENDENT = among("40 bags", "numbered sites", "a rare class", "three classes", "a number")
CLAIMS = [
    Claim(
        "reading: an unnamed column of patients is the group",
        groups_are_the_patients,
        least=0.95,
        cohorts=among("several bags a patient"),
    ),
    Claim(
        "reading: an age or a site is the group", invents_groups, most=0.02, cohorts=_INDEPENDENT
    ),
    Claim(
        "reading: the features are kept, and no others",
        keeps_just_the_features,
        least=1,
        cohorts=among("40 bags", "numbered sites", "several bags a patient", "a number"),
        draws=40,
        quick_draws=4,
    ),
]
