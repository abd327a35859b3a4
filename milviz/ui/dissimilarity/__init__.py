"""The parts of the Dissimilarity page."""
