"""
Do the two papers' ideas work?
==============================

A molecule can fold into many shapes, and smells of musk if one of them fits a receptor. In MUSK1,
a molecule is a *bag* and its shapes are *instances*. Only the bags have labels: class 1 is musk.

Tax et al. 2011 classify such bags by how much they differ. Fu et al. 2015 search among them by
learned prototypes. We try both ideas.
"""

import milviz
from milviz.evaluation.prototypes import study_prototypes, trace_study
from milviz.papers import fu2015, tax2011

musk = milviz.load("musk1")
print(musk)

# %%
# How much do two molecules differ?
# ---------------------------------
# The simplest measure, ``min_min``, takes the closest pair of their shapes. Dark cells are pairs
# of molecules that are alike.

scaled = milviz.standardize(musk)
matrix = milviz.pairwise(scaled, measure="min_min")
milviz.plots.heatmap_figure(matrix, musk)

# %%
# Does that predict the smell?
# ----------------------------
# ``knnd`` lets the nearest molecules vote. ``parzen`` takes a molecule's whole row of the matrix as
# its features, which is the paper's idea. ``bag_size`` only counts shapes, and is the one to beat.

results = milviz.compare(musk, ["min_min+knnd", "min_min+parzen", "bag_size"])
milviz.plots.roc_figure(results)

# %%
# The AUC is how often a musk scores above a molecule that is no musk. Luck stays in the grey
# band. Here are our AUCs beside those that the paper printed.

printed = tax2011.printed_cells()
for method in ("min_min+knnd", "min_min+parzen"):
    paper = printed["musk1", method].auc / 100
    print(f"{method}: {results[method].auc:.3f} here, {paper:.3f} in the paper")

# %%
# Both scores are close to the paper's, and far above that of bag size. Whole rows do better than
# nearest neighbours, as in the paper, but with so few molecules their intervals overlap.

# %%
# Can prototypes find what matters?
# ---------------------------------
# The 2015 paper's three-class set lies in a plane, so we can watch. Each bag has one instance that
# tells its class, and others that do not. Prototypes are points that learn from pairs of similar
# and dissimilar bags. Press play.

plane = milviz.make_three_class(random_state=0)
study = study_prototypes(plane, milviz.PrototypeEncoder(n_prototypes=3, random_state=0))
milviz.plots.animation_figure(trace_study(study))

# %%
# Each prototype ends in the cloud of one class. To score a search, held-out bags look for bags of
# their own class. The sooner they find them, the higher the mean average precision (MAP).

maps = {}
for bags, count in ((plane, 3), (musk, 32)):
    for method in ("kmeans", "optimized"):
        search = milviz.evaluate_retrieval(bags, method, n_prototypes=count, repeats=1)
        maps[bags.name, method] = search.mean_average_precision
        print(f"{bags.name}, {method} prototypes: MAP {search.mean_average_precision:.2f}")

_, printed_map = fu2015.printed_scores(fu2015.Cell("musk1", "optimized", 32))
print(f"musk1, in the paper: MAP {printed_map:.2f}")

# %%
# The answer
# ----------
# Both ideas work. Optimised prototypes beat plain cluster centres on both sets. On MUSK1 they stay
# below the paper's MAP, and :doc:`/docs/results-retrieval` suggests why.

# sphinx_gallery_start_ignore
# The manual's build checks each conclusion above.
nearest, rows, size = results.values()
for result in (nearest, rows):
    assert abs(result.auc - printed["musk1", result.method].auc / 100) < 0.03
    assert result.auc > size.auc + 0.2
assert printed["musk1", rows.method].auc > printed["musk1", nearest.method].auc
assert rows.interval[0] < nearest.interval[1] and rows.auc > nearest.auc
telling = plane.instances[plane.instance_labels == 1]
centres = [telling[plane.labels == each].mean(axis=0) for each in plane.classes]
assert all(abs(study.encoder.prototypes_ - centre).max(axis=1).min() < 0.25 for centre in centres)
assert all(maps[name, "optimized"] > maps[name, "kmeans"] + 0.1 for name in (plane.name, "musk1"))
assert maps["musk1", "optimized"] < printed_map
# sphinx_gallery_end_ignore
