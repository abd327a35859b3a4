"""See and understand multiple-instance data, in which each object is a bag of feature vectors."""

from lazy_loader import attach_stub

# __init__.pyi lists the names. Each is imported on first use, so the first page opens quickly.
__getattr__, __dir__, _names = attach_stub(__name__, __file__)
# A star import does not load Plotly.
__all__ = [name for name in _names if name not in ("lessons", "plots", "report")]
