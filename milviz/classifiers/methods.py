"""The one table of classification methods, which ``evaluate``, the app and the CLI all read."""

from difflib import get_close_matches
from functools import partial

from milviz.classifiers.auto import AutoClassifier
from milviz.classifiers.baselines import BagSize, ShuffledLabels
from milviz.classifiers.classic import CLASSIC
from milviz.classifiers.kernel_svm import KernelSVM
from milviz.classifiers.knn import SpaceNeighbours
from milviz.classifiers.knnd import NearestBags
from milviz.classifiers.method import Method
from milviz.classifiers.parzen import SpaceParzen
from milviz.classifiers.svm import SpaceSVM
from milviz.dissimilarity import MEASURES, measure_title, resolve_measure
from milviz.errors import DataError

ON_DISSIMILARITIES = {
    "knnd": Method(
        "k-NN on distances", "The least dissimilar training bags vote.", "distribution", NearestBags
    ),
    "knn": Method(
        "k-NN in space",
        "A bag's dissimilarities are its features, and the nearest bags in that space vote.",
        "distribution",
        SpaceNeighbours,
    ),
    "parzen": Method(
        "Parzen in space",
        "A bag's dissimilarities are its features, and each class has a density in that space.",
        "distribution",
        SpaceParzen,
    ),
    "svm": Method(
        "SVM in space",
        "A bag's dissimilarities are the features of a linear SVM.",
        "distribution",
        SpaceSVM,
    ),
    "kernel_svm": Method(
        "kernel SVM",
        "An SVM whose kernel decays with the dissimilarity.",
        "distribution",
        KernelSVM,
    ),
}
"""The classifiers that follow the plus in "<measure>+<classifier>". Each is built on a measure."""


def _on_measure(measure: str, classifier: Method) -> Method:
    closest_pair_decides = resolve_measure(measure) == resolve_measure("min_min")
    return Method(
        f"{measure_title(measure)} + {classifier.title}",
        classifier.description,
        "concept" if closest_pair_decides else classifier.family,
        partial(classifier.build, measure),
    )


METHODS: dict[str, Method] = {
    "auto": Method(
        "Auto",
        "Averages six SVMs on four measures, weighted by how each does on the training bags.",
        "mixed",
        AutoClassifier,
    ),
    **{
        f"{measure}+{name}": _on_measure(measure, classifier)
        for measure in MEASURES
        for name, classifier in ON_DISSIMILARITIES.items()
    },
    **CLASSIC,
    "bag_size": Method(
        "Bag size alone",
        "Counts a bag's instances and looks at none of them. Where size says nothing, it can fall "
        "well below 50: taking test bags away tips the training bags the other way.",
        "baseline",
        BagSize,
    ),
    "shuffled_labels": Method(
        "Shuffled labels",
        "The nearest bag mean, trained on shuffled labels: what luck alone gives.",
        "baseline",
        ShuffledLabels,
    ),
}


def find_method(name: str) -> Method:
    """A row of ``METHODS``, or a classifier on any O1 to O5: "min,min,max,max,mean+knn"."""
    if name in METHODS:
        return METHODS[name]
    measure, plus, classifier = name.rpartition("+")
    if plus and classifier in ON_DISSIMILARITIES:
        return _on_measure(measure, ON_DISSIMILARITIES[classifier])
    close = get_close_matches(name, METHODS, n=1)
    raise DataError(
        f"There is no method {name!r}. {f'Did you mean {close[0]}? ' if close else ''}"
        f"Choose from {', '.join(other for other in METHODS if '+' not in other)}, or join a "
        f"measure ({', '.join(MEASURES)}) with + to one of {', '.join(ON_DISSIMILARITIES)}."
    )
