"""``milviz [FILE]``: the app, on 127.0.0.1."""

import argparse
import math
import os
import re
import socket
import threading
import time
import webbrowser
from pathlib import Path

from milviz.commands.computing import add_scheduler_argument
from milviz.datasets import BUNDLED, DOWNLOADS
from milviz.errors import DataError
from milviz.io.features.pretrained.models import PICTURE_MODEL, TEXT_MODEL, pinned
from milviz.io.options import Options
from milviz.runtime.cluster import SCHEDULER_VARIABLE, connect
from milviz.runtime.limits import (
    DECODED_VARIABLE,
    DEFAULT_DECODED_MB,
    DEFAULT_UPLOAD_MB,
    UPLOAD_VARIABLE,
    upload_limit,
)
from milviz.runtime.paths import APP
from milviz.runtime.storage import ANALYSIS_SUFFIX
from milviz.runtime.wording import MEGABYTE
from milviz.ui.browser import DEFAULT_KEPT_MB, KEPT_VARIABLE
from milviz.ui.cache import CACHE_VARIABLE, DEFAULT_CACHE_MB
from milviz.ui.data.networks import ANY, LAUNCHED_VARIABLE, MODELS_VARIABLE, NONE
from milviz.ui.settings import COMPONENTS_VARIABLE, FILE_VARIABLE

_HOST = "127.0.0.1"
_USUAL_PORTS = range(8501, 8601)
_LIMITS = {
    "--max-upload-mb": (UPLOAD_VARIABLE, f"the largest upload (default: {DEFAULT_UPLOAD_MB})"),
    "--max-decoded-mb": (
        DECODED_VARIABLE,
        f"the most a file may unpack to (default: {DEFAULT_DECODED_MB})",
    ),
    "--cache-mb": (CACHE_VARIABLE, f"memory for results (default: {DEFAULT_CACHE_MB})"),
    "--kept-mb": (
        KEPT_VARIABLE,
        f"memory for uploads that outlast a reload (default: {DEFAULT_KEPT_MB})",
    ),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", metavar="FILE", help="bags, or an analysis, to open")
    parser.add_argument("--port", type=int, metavar="N", help="default: the first free from 8501")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    parser.add_argument(
        "--base-path", metavar="PATH", help="serve under this path, such as /milviz, for a proxy"
    )
    parser.add_argument("--pretrained", metavar="MODEL", help="the network that reads FILE")
    parser.add_argument(
        "--components", type=int, metavar="N", help="the principal components to keep of FILE"
    )
    parser.add_argument(
        "--models",
        metavar="A,B",
        help=f"the networks that visitors may use: names, folders, {ANY} for all of the Hugging "
        f"Face hub, or {NONE} (default: {PICTURE_MODEL},{TEXT_MODEL})",
    )
    for flag, (variable, meaning) in _LIMITS.items():
        parser.add_argument(flag, type=int, metavar="MB", dest=variable, help=meaning)
    add_scheduler_argument(parser)


def run(arguments: argparse.Namespace) -> None:
    base = _base_path(arguments.base_path or "")
    landing = base + (_pass_on_data(arguments.file) if arguments.file else "")
    for flag, (variable, _) in _LIMITS.items():
        if (megabytes := getattr(arguments, variable)) is not None:
            if megabytes < 1:
                raise DataError(f"{flag} is {megabytes}, but must be at least 1.")
            os.environ[variable] = str(megabytes)
    if arguments.models is not None:
        os.environ[MODELS_VARIABLE] = arguments.models
    if arguments.components is not None:
        os.environ[COMPONENTS_VARIABLE] = str(arguments.components)
    if arguments.pretrained:
        # Here, the download shows its progress, and a wrong name is one line in the terminal.
        model = pinned(Options(pretrained=arguments.pretrained)).pretrained
        os.environ[LAUNCHED_VARIABLE] = str(model)
    if arguments.scheduler:
        # Here, a wrong address is one line in the terminal rather than an error on every page.
        connect(arguments.scheduler).close()
        os.environ[SCHEDULER_VARIABLE] = arguments.scheduler
    port = _free_port(arguments.port)
    if not arguments.no_browser:
        threading.Thread(target=_open_when_ready, args=(port, landing), daemon=True).start()

    from streamlit.web.cli import main as streamlit

    # As flags, because a user's own Streamlit settings must not open the app to the network.
    options = {
        "server.address": _HOST,
        "server.port": port,
        "server.headless": True,
        "server.maxUploadSize": math.ceil(upload_limit() / MEGABYTE),
        "browser.gatherUsageStats": False,
    }
    if base:
        options["server.baseUrlPath"] = base
    flags = [f"--{name}={value}" for name, value in options.items()]
    streamlit(["run", str(APP), *flags], prog_name="streamlit")


def _base_path(text: str) -> str:
    """The path with one slash before it and none after, or empty for the server's root."""
    parts = [part for part in text.split("/") if part]
    if not all(re.fullmatch(r"[\w~-][\w.~-]*", part, re.ASCII) for part in parts):
        raise DataError(f"--base-path is {text}, but must be a plain path, such as /milviz.")
    return "".join(f"/{part}" for part in parts)


def _pass_on_data(source: str) -> str:
    """Tell the app what to open, and return the address at which it shows it."""
    path = Path(source).expanduser()
    if path.exists():
        os.environ[FILE_VARIABLE] = str(path.resolve())
        return "/classify" if path.suffix.lower() == ANALYSIS_SUFFIX else "/data"
    if source in BUNDLED or source in DOWNLOADS:
        return f"/data?data={source}"
    raise DataError(f"{source} is no file, folder, data set or command. See milviz --help.")


def _free_port(wanted: int | None) -> int:
    if wanted is not None and not 0 < wanted < 2**16:
        raise DataError(f"--port is {wanted}, but must be from 1 to 65535.")
    for port in _USUAL_PORTS if wanted is None else [wanted]:
        if not _is_listening(port):
            return port
    raise DataError(f"Port {wanted or _USUAL_PORTS[0]} is in use. Choose another with --port.")


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((_HOST, port)) == 0


def _open_when_ready(port: int, landing: str) -> None:
    while not _is_listening(port):
        time.sleep(0.05)
    webbrowser.open(f"http://{_HOST}:{port}{landing}")
