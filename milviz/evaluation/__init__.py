"""Folds, scores and the two papers' protocols. Results are frozen."""
