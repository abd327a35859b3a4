"""How the work of one fit grows with the data. It only has to tell seconds from minutes."""

from dataclasses import dataclass, replace

from milviz.bags import Bags

# Handling an instance at all costs as much as about 60 features do.
_OVERHEAD_FEATURES = 60
_HIDING_SIZE = 100


def can_hide_witnesses(bags: Bags) -> bool:
    """In smaller bags, even one witness is common enough to be found without a search."""
    return bags.n_instances >= _HIDING_SIZE * len(bags)


@dataclass(frozen=True)
class Cost:
    """Seconds on one thread, matrices aside. ``python -m benchmarks estimates`` checks them."""

    fixed: float = 0.005
    a_value: float = 0.0
    a_distance: float = 0.0
    """For each feature of each instance, and of each pair of instances."""
    a_witness: float = 0.0
    """For each instance, times the bags."""
    a_pair: float = 0.0
    a_triple: float = 0.0
    """For each pair, and each triple, of bags."""
    a_cube: float = 0.0
    """For each triple of features."""
    a_search: float = 0.0
    """For each instance of bags that can hide witnesses."""
    for_each_class: bool = False
    copies: float = 3.0
    """How many times the data's size a fold holds."""

    def seconds(self, bags: Bags, scored_classes: int = 1) -> float:
        count, instances, width = len(bags), bags.n_instances, bags.n_features + _OVERHEAD_FEATURES
        return (scored_classes if self.for_each_class else 1) * (
            self.fixed
            + (self.a_value + self.a_distance * instances) * instances * width
            + self.a_search * instances * can_hide_witnesses(bags)
            + self.a_witness * instances * count
            + (self.a_pair + self.a_triple * count) * count**2
            + self.a_cube * bags.n_features**3
        )


# A method that reads a bag at a time still holds its components, or a row for each bag.
READING = Cost(a_value=2e-9, copies=0.1)
LDA = replace(READING, a_cube=3e-11)
INSTANCE_LDA = replace(LDA, a_value=2e-8, copies=3)
SAMPLING = replace(READING, fixed=0.25, a_value=2e-8)
NEIGHBOURS = replace(READING, fixed=0.15, a_value=2e-8, a_search=2e-5, for_each_class=True)
PASSES = Cost(0.03, a_value=3e-7)
PASSES_A_CLASS = replace(PASSES, for_each_class=True)
INSTANCE_PAIRS = Cost(0.06, a_distance=4e-11, for_each_class=True)
WITNESSES = replace(INSTANCE_PAIRS, a_witness=3e-7)
BAG_PAIRS = Cost(a_pair=1e-7, copies=0)
BAG_TRIPLES = Cost(a_triple=1.5e-10, copies=0)
MANY_METHODS = replace(READING, fixed=1.5, a_value=2e-7, a_triple=4e-10, a_search=6e-5)
