"""scikit-learn estimators whose samples are bags."""
