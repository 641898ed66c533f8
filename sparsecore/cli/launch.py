"""Start the app."""

import argparse
import os
import socket
from pathlib import Path

from streamlit.web import cli

from sparsecore.cli.arguments import DEFAULT_PORT
from sparsecore.cli.dispatch import ctrl_c_exits_at_once
from sparsecore.io.lessons import read_lessons
from sparsecore.io.source import SHARED_MEGABYTES
from sparsecore.reproduce.results import read_results
from sparsecore.views.course import LIVE_ROUTES


def app_script() -> Path:
    """The checkout's app.py, or the copy that a wheel carries inside the package."""
    package = Path(__file__).resolve().parents[1]
    packaged = package / "_app" / "app.py"
    return packaged if packaged.is_file() else package.parent / "app.py"


def run(arguments: argparse.Namespace) -> None:
    if arguments.results:
        if not read_results(arguments.results):
            raise ValueError(f"{arguments.results} holds no results; 'sparsecore reproduce --out' writes them.")
        os.environ["SPARSECORE_RESULTS"] = str(arguments.results.resolve())
    if arguments.lessons:
        read_lessons(arguments.lessons, LIVE_ROUTES)
        os.environ["SPARSECORE_LESSONS"] = str(arguments.lessons.resolve())
    address = "0.0.0.0" if arguments.share else "127.0.0.1"
    port = _free_port(address, arguments.port)
    # Streamlit's own greeting looks up this machine's public address.
    options = [f"--server.address={address}", f"--server.port={port}", "--logger.hideWelcomeMessage=true"]
    print(f"sparsecore is at http://localhost:{port} (Ctrl+C stops it).", flush=True)
    if arguments.share:
        options += ["--server.allowedHosts=*", f"--server.maxUploadSize={SHARED_MEGABYTES}"]
        os.environ["SPARSECORE_SHARED"] = "1"
        print(f"Anyone who can reach http://{socket.gethostname()}:{port} can use it; there is no login.", flush=True)
    # Streamlit imports the app before its server takes over Ctrl-C.
    with ctrl_c_exits_at_once():
        cli.main(["run", str(app_script()), *options], prog_name="streamlit", standalone_mode=False)


def _free_port(address: str, wanted: int | None) -> int:
    if wanted is not None and not 0 < wanted < 2**16:
        raise ValueError(f"--port must be from 1 to 65535, not {wanted}.")
    for port in [wanted] if wanted else range(DEFAULT_PORT, DEFAULT_PORT + 100):
        try:
            socket.create_server((address, port)).close()
        except OSError:
            continue
        return port
    raise ValueError(f"Port {wanted or DEFAULT_PORT} is in use or not allowed; choose another with --port.")
