"""A folder as CLAM leaves it: features, the folds' predictions, and each slide's attention."""

import h5py
import numpy as np
import pandas as pd

SLIDES = [f"slide_{at:02}" for at in range(24)]
Y = np.arange(24) % 2
WORST, HOT = 7, [23, 24, 150]
"""A tumour that the model misses, and the tiles that hold its attention."""


def write_clam(folder, models=("a",)):
    """Returns each model's probability of a tumour. Any second model is a worse one."""
    random, shares = np.random.RandomState(0), {}
    places = 256 * np.column_stack(np.divmod(np.arange(200), 10))
    labels = np.array(["normal_tissue", "tumor_tissue"])[Y]
    table = {"case_id": [f"patient_{at}" for at in range(24)], "slide_id": SLIDES, "label": labels}
    pd.DataFrame(table).to_csv(_made(folder / "labels.csv"), index=False)
    for name in SLIDES:
        features = random.normal(size=(200, 4))
        _write_h5(folder / f"h5_files/{name}.h5", features=features, coords=places)
    for number, model in enumerate(models):
        shares[model] = p = 1 / (1 + np.exp(2 - 4 * Y + random.normal(0, 1 + 3 * number, 24)))
        p[WORST] = 1e-4
        table = {"slide_id": SLIDES, "Y": 1.0 * Y, "Y_hat": 1.0 * (p > 0.5), "p_0": 1 - p, "p_1": p}
        for fold in range(2):
            path = _made(folder / f"eval_results/EVAL_{model}/fold_{fold}.csv")
            pd.DataFrame(table)[12 * fold : 12 * fold + 12].to_csv(path, index=False)
        for name, label in zip(SLIDES, labels, strict=True):
            scores = random.uniform(0, 1e-3, (200, 1))
            scores[np.add(HOT, number), 0] = 0.5, 0.3, 0.2
            path = folder / f"heatmaps/{model}/{label}/{name}/{name}_blockmap.h5"
            _write_h5(path, attention_scores=scores, coords=places)
    return shares


def _made(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def _write_h5(path, **arrays):
    with h5py.File(_made(path), "w") as file:
        file.update(arrays)
