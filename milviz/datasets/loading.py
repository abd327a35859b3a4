"""The one way in."""

from typing import Any

from milviz.bags import Bags
from milviz.datasets.bundled import BUNDLED
from milviz.datasets.downloads import DOWNLOADS, Folder, load_download
from milviz.errors import DataError


def load(source: Any, *, data_dir: Folder = None, **options: Any) -> Bags:
    """A data set, by name."""
    if source in BUNDLED:
        return BUNDLED[source].load()
    if source in DOWNLOADS:
        return load_download(source, data_dir)
    raise DataError(f"There is no data set called {source}.")
