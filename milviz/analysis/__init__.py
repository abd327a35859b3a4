"""A whole analysis as one value, which can be saved, described and run on new bags."""
