"""One self-contained HTML page on a data set, which opens offline."""

from milviz.report.page import report_html

__all__ = ["report_html"]
