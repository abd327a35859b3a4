"""
Which photographs show a handbag, and where?
============================================

You have photographs, and one label for each. Nobody has marked what in a photograph matters. Can
milviz find that out? This tutorial needs ``pip install ".[pretrained]"``, and downloads a network.

milviz reads a folder that has a folder of pictures for each class. Here we write one from the
bundled set ``shelves``, whose pictures are grids of product photographs from Fashion-MNIST
(© Zalando SE). To use your own photographs, set ``folder`` to their path and skip the loop.
"""

import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

import milviz

folder = Path(tempfile.mkdtemp())

shelves = milviz.load("shelves")
for at in [*range(30), *range(100, 130)]:
    products = 255 - shelves.thumbnails[shelves.rows(at)]
    path = folder / ("handbag" if shelves.labels[at] else "no handbag") / f"{at}.png"
    path.parent.mkdir(exist_ok=True)
    Image.fromarray(np.vstack([np.hstack(row) for row in np.split(products, 4)])).save(path)

# %%
# A photograph is a bag of patches
# --------------------------------
# milviz cuts each photograph into a grid. The photograph is a *bag*, and its patches are the
# *instances*. By default, a patch is described by its colours and edges. The label is
# the first level of folders.

plain = milviz.load(folder, label="folder 1")
print(f"{len(plain)} photographs, {plain.sizes[0]} patches each, {plain.n_features} features")
milviz.plots.gallery_figure(plain, [0, 1, len(plain) - 1], height=280)

# %%
# Describe the patches better
# ---------------------------
# Colours and edges say little about what an object is. A network that has learned from other
# photographs says more. Its features are kept on disk, so only the first reading is slow.

photos = milviz.load(folder, label="folder 1", pretrained="facebook/dinov2-small")
print(f"{len(photos)} photographs, {photos.sizes[0]} patches each, {photos.n_features} features")

# %%
# ``attention`` learns which patches to look at, from the photographs' labels alone. Each photograph
# is scored by a model that has not seen it.

protocol = {"positive": "handbag", "folds": 5, "repeats": 1}
before = milviz.evaluate(plain, "attention", **protocol)
after = milviz.evaluate(photos, "attention", **protocol)
for name, result in (("Colours and edges", before), ("Pretrained network", after)):
    print(f"{name}: AUC {result.auc:.2f}. Luck reaches {result.chance_band[1]:.2f}.")

# %%
# The AUC is how often a photograph with a handbag scores above one without. Colours and edges do
# no better than luck here, and the network is nearly always right.
#
# The telling patch
# -----------------
# Each patch has a score too. Here are the two photographs that score highest, and the one that
# scores lowest. A frame marks each one's highest patch.

order = np.argsort(-after.mean_scores)
shown = [order[0], order[1], order[-1]]
milviz.plots.gallery_figure(photos, shown, scores=[after.instance_scores] * 3, height=280)

# %%
# A good score could rest on something else, such as the background. And the network sees the whole
# photograph, so a high patch may lie away from its cause. With your own photographs, look at many
# frames. Here we can count, since ``shelves`` knows where its handbags are.

hits, by_luck = [], []
for at in np.flatnonzero(photos.labels == "handbag"):
    rows = photos.rows(at)
    x, y = photos.coordinates[rows][after.instance_scores[rows].argmax()]
    is_handbag = shelves.instance_labels[shelves.rows(int(photos.ids[at]))].reshape(4, 4)
    hits.append(is_handbag[int(y // 28), int(x // 28)])
    by_luck.append(is_handbag.mean())
print(f"The highest patch is on a handbag in {sum(hits)} of {len(hits)} photographs.")
print(f"A random patch would be in about {sum(by_luck):.0f}.")

# %%
# The answer
# ----------
# With a pretrained network, milviz tells which photographs show a handbag, and in most of them it
# points at the handbag. To go through your own in the app, run
# ``milviz FOLDER --pretrained facebook/dinov2-small``, and open Instances.

# sphinx_gallery_start_ignore
# The manual's build checks each conclusion above.
assert before.auc < before.chance_band[1] and after.auc > 0.9
assert photos.labels[shown].tolist() == ["handbag", "handbag", "no handbag"]
assert np.mean(hits) > 0.7
# sphinx_gallery_end_ignore
