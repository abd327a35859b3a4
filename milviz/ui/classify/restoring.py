"""Give Classify the settings of a saved analysis."""

from milviz.analysis.value import Analysis
from milviz.classifiers.methods import METHODS, split_name
from milviz.dissimilarity import Distance
from milviz.ui import address
from milviz.ui.measure import measure_settings
from milviz.ui.settings import MOST_FOLDS, MOST_REPEATS, Classify


def restore(analysis: Analysis) -> None:
    """What the link that opened this tab has set stays as it is."""
    measure, method = split_name(analysis.method)
    is_listed = analysis.method in METHODS or not measure
    texts = {
        **({} if is_listed else measure_settings(Distance.of(measure))),
        "view": "predict",
        "methods": analysis.method if is_listed else method,
        "method": analysis.method,
        "added": list(analysis.columns),
        "within": analysis.within or "",
        "seed": analysis.random_state,
        "standardize": int(bool(analysis.standardize)),
        "all_bags": int(analysis.n_representatives is None),
        "R": analysis.n_representatives,
    }
    for name in ("task", "positive", "hold_out", "repeats", "folds", "metric"):
        texts[name] = getattr(analysis, name)
    unasked = {name: text for name, text in texts.items() if address.asked_for(name) is None}
    address.memory().change(Classify, unasked)
    address.request_now()
    is_too_long = analysis.repeats > MOST_REPEATS or analysis.folds > MOST_FOLDS
    if is_too_long or isinstance(analysis.standardize, str):
        address.announce(
            "The app does not offer this analysis's folds or scaling, so its figures will differ."
        )
    for note in analysis.notes:
        address.announce(note)
