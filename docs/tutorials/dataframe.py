"""
What is different in patients who respond?
==========================================

You have a pandas DataFrame with a row for each cell, from biopsies that were taken before a
treatment. Some patients responded to it. Do they have other cells, or cells in another state?

This table is made up, so that we can check the answer. Responders get more T cells, and their
tumour cells get more of the marker PDL1. Put your own DataFrame in its place.
"""

import numpy as np
import pandas as pd

import milviz

random = np.random.default_rng(0)
MARKERS = ["CD3", "CD68", "CK", "PDL1"]
USUAL = {"T cell": [3, 0, 0, 0], "macrophage": [0, 3, 0, 1], "tumour": [0, 0, 3, 1]}


def biopsy(patient, responds, size=100):
    mix = random.dirichlet([20 if responds else 10, 20, 40])
    types = random.choice(list(USUAL), size, p=mix)
    cells = pd.DataFrame([USUAL[each] for each in types], columns=MARKERS)
    cells += random.normal(0, 1, cells.shape) + random.normal(0, 0.3, len(MARKERS))
    cells.loc[types == "tumour", "PDL1"] += 0.6 * responds
    return cells.assign(cell_type=types, patient=patient, response="yes" if responds else "no")


table = pd.concat([biopsy(f"P{n:02}", n % 2) for n in range(60)], ignore_index=True)
table.head().round(2)

# %%
# From a table to bags
# --------------------
# Each patient becomes a *bag*, and each cell one of its *instances*. The columns of numbers become
# the features, and the cell type is kept beside them. A ``DataNote`` says what milviz decided.
# With your own table, check the features: ``ignore=["barcode"]`` leaves out a column that measures
# nothing, and ``missing="impute"`` fills empty cells.

bags = milviz.load(table, bag="patient", label="response")
print(bags)
print("Features:", *bags.feature_names)

# %%
# Do responders have other cells?
# -------------------------------
# Each dot is a patient. The test counts patients and not cells, because the cells of one patient
# are alike. A small p says that luck would seldom give such a difference.

kinds = milviz.instance_kinds(bags, by="cell_type")
print(kinds.sentence)
milviz.plots.kind_shares_figure(bags, kinds)

# %%
# Every result is also a DataFrame. Responders have a larger share of T cells. Shares add up to one,
# so tumour cells are rarer in responders, although we planted nothing there.

shares = kinds.to_frame().set_index("kind")
shares[["share in no", "share in yes", "p"]].round(3)

# %%
# Are their cells in another state?
# ---------------------------------
# Over all cells, a marker may differ merely because the mix of types does. CD3 marks T cells, so
# it is higher in responders. The effect is the difference of the means, with its interval.

overall = milviz.feature_differences(bags).to_frame().set_index("feature")
overall[["effect", "low", "high", "p"]].round(3)

# %%
# ``among=`` compares each type of cell with itself. Then only PDL1 in tumour cells differs.

states = milviz.feature_differences(bags, among="cell_type")
print(states.sentence)
milviz.plots.feature_differences_figure(bags, states)

# %%
# Who will respond next?
# ----------------------
# ``like=`` reads a second table as the first one was read. We train on all the first patients, and
# predict later ones. The method ``lda_mean`` looks at each marker's mean in a patient.

later = pd.concat([biopsy(f"Q{n:02}", n % 2) for n in range(40)], ignore_index=True)
prediction = milviz.Analysis(bags, "lda_mean").predict(milviz.load(later, like=bags))
prediction.to_frame()[["bag", "predicted", "probability"]].head().round(2)

# %%
# A second table needs no label. This one has it, so it tests the model. The AUC is how often a
# responder scores above a patient who did not respond, and it beats luck.

print(f"AUC {prediction.test.auc:.2f}. Luck reaches {prediction.test.chance_band[1]:.2f}.")

# %%
# The answer
# ----------
# Responders have more T cells, and more PDL1 on their tumour cells: the two things that we planted.
# To go on in the app, run ``bags.save("biopsies.npz")``, and then ``milviz biopsies.npz`` in a
# terminal.

# sphinx_gallery_start_ignore
# The manual's build checks each conclusion above.
assert list(bags.feature_names) == MARKERS
more = shares["share in yes"] > shares["share in no"]
assert more["T cell"] and shares.p["T cell"] < 0.05 and not more["tumour"]
assert overall.effect["CD3"] > 0 and overall.p["CD3"] < 0.05
[found] = states.to_frame().query("p < 0.05").itertuples()
assert (found.type, found.feature) == ("tumour", "PDL1") and found.low < 0.6 < found.high
assert prediction.test.auc > prediction.test.chance_band[1]
# sphinx_gallery_end_ignore
