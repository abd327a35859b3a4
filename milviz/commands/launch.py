"""``milviz [FILE]``: the app, on 127.0.0.1."""

import argparse
import os
import socket
import threading
import time
import webbrowser
from pathlib import Path

from milviz.cluster import SCHEDULER_VARIABLE, connect
from milviz.commands.computing import add_scheduler_argument
from milviz.errors import DataError
from milviz.paths import APP

_HOST = "127.0.0.1"
_USUAL_PORTS = range(8501, 8601)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", metavar="FILE", help="a file or folder of bags to open")
    parser.add_argument("--port", type=int, metavar="N", help="default: the first free from 8501")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    add_scheduler_argument(parser)


def run(arguments: argparse.Namespace) -> None:
    landing = ""
    if arguments.file:
        os.environ["MILVIZ_FILE"] = str(Path(arguments.file).resolve())
        landing = "/data"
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
        "browser.gatherUsageStats": False,
    }
    flags = [f"--{name}={value}" for name, value in options.items()]
    streamlit(["run", str(APP), *flags], prog_name="streamlit")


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
