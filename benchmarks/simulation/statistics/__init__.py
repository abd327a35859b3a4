"""One module for each kind of statistic, with its ``CLAIMS``."""
