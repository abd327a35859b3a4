import asyncio
from concurrent.futures import ThreadPoolExecutor

from starlette.formparsers import MultiPartParser
from streamlit import net_util
from streamlit.web.server.server_util import is_url_from_allowed_origins

from milviz.ui.server import lifespan


def test_an_unknown_origin_is_refused_without_asking_the_internet(monkeypatch):
    asked = []
    monkeypatch.setattr(net_util, "get_external_ip", lambda: asked.append("external"))
    monkeypatch.setattr(net_util, "get_internal_ip", lambda: None)
    monkeypatch.setattr(MultiPartParser, "spool_max_size", MultiPartParser.spool_max_size)

    async def visit():
        async with lifespan(None):
            return is_url_from_allowed_origins("http://other.localhost")

    # After any browser test, Playwright's event loop is still running in this thread.
    with ThreadPoolExecutor(1) as thread:
        assert (thread.submit(asyncio.run, visit()).result(), asked) == (False, [])
