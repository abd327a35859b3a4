"""Models judged on held-out bags: folds, scores and predictions. Results are frozen."""

from lazy_loader import attach_stub

# __init__.pyi lists the names. Each is imported on first use, so the first page opens quickly.
__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
