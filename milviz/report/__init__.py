"""Results in words, and one self-contained HTML page on a data set, which opens offline."""

from lazy_loader import attach_stub

# __init__.pyi lists the names. Each is imported on first use, so the first page opens quickly.
__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
