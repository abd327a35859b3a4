"""The retrieval methods by name, for code that only shows them."""

METHODS = {
    "min_dist": "Minimum distance",
    "mean_sim": "Mean similarity",
    "random": "Random prototypes",
    "kmeans": "k-means prototypes",
    "optimized": "Optimised prototypes",
}
"""The five of the 2015 paper."""

TITLES = {**METHODS, "linked": "Linked search"}
