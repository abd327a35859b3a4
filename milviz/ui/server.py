"""What the server does beside drawing pages: it guards uploads, and lets go of data on time."""

import asyncio
import gc
import math
import os
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from starlette.formparsers import MultiPartParser
from streamlit import config, net_util, runtime

from milviz.runtime.limits import UPLOAD_VARIABLE, upload_limit
from milviz.runtime.wording import MEGABYTE
from milviz.ui import browser
from milviz.ui.cache import RESULTS

_SWEEP_SECONDS = 5


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    """Runs around the server, however it was started."""
    # With any other size, a larger upload passes through a temporary file.
    MultiPartParser.spool_max_size = 0
    # Else a page of an unknown origin makes Streamlit ask a service on the internet.
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]
    if os.environ.get(UPLOAD_VARIABLE):
        config.set_option("server.maxUploadSize", math.ceil(upload_limit() / MEGABYTE))
    sweeping = asyncio.create_task(_sweep())
    yield
    sweeping.cancel()


async def _sweep() -> None:
    """Each of these caches expires only when it is used, and a server may stand idle all night."""
    while True:
        await asyncio.sleep(_SWEEP_SECONDS)
        if any([_expire_closed_tabs(), browser.store().expire(), RESULTS.expire()]):
            # A session is full of reference cycles.
            gc.collect()
            if arrow := sys.modules.get("pyarrow"):
                arrow.default_memory_pool().release_unused()


def _expire_closed_tabs() -> bool:
    """Streamlit keeps a tab's session in case it reconnects, and has no public way to end that."""
    manager: Any = runtime.get_instance()._session_mgr
    with manager._storage_lock:
        expired = manager._session_storage._cache.expire()
    for _, info in expired:
        # Streamlit's main loop holds the last session that it served, until it serves another.
        info.session.shutdown()
        info.session.session_state.clear()
    return bool(expired)
