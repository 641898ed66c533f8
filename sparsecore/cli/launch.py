"""Start the app."""

import argparse
import os
import re
import socket
from pathlib import Path

from streamlit.web import cli

from sparsecore.cli.arguments import DEFAULT_PORT
from sparsecore.cli.dispatch import ctrl_c_exits_at_once
from sparsecore.cli.output import warn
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
        warn(read_lessons(arguments.lessons, LIVE_ROUTES).doubts)
        os.environ["SPARSECORE_LESSONS"] = str(arguments.lessons.resolve())
    address = "0.0.0.0" if arguments.share else "127.0.0.1"
    port = _free_port(address, arguments.port)
    # Streamlit's own greeting looks up this machine's public address.
    options = [f"--server.address={address}", f"--server.port={port}", "--logger.hideWelcomeMessage=true"]
    hosts, base = _checked_hosts(arguments.host), arguments.base_path.strip("/")
    if not re.fullmatch(r"([\w~-][\w.~-]*(/|$))*", base, re.ASCII):
        raise ValueError(f"--base-path must be a plain path such as /sparsity, not {arguments.base_path!r}.")
    names = ["*"] if arguments.share and not hosts else ["localhost", "127.0.0.1", *hosts]
    options += [f"--server.baseUrlPath={base}", *(f"--server.allowedHosts={each}" for each in names)]
    path = f"/{base}/" if base else ""
    print(f"sparsecore is at http://localhost:{port}{path} (Ctrl+C stops it).", flush=True)
    if arguments.share:
        name = (hosts or [socket.gethostname()])[0]
        print(f"Anyone who can reach http://{name}:{port}{path} can use it; there is no login.", flush=True)
    if arguments.share or hosts:
        options.append(f"--server.maxUploadSize={SHARED_MEGABYTES}")
        os.environ["SPARSECORE_SHARED"] = "1"
    # Streamlit imports the app before its server takes over Ctrl-C.
    with ctrl_c_exits_at_once():
        cli.main(["run", str(app_script()), *options], prog_name="streamlit", standalone_mode=False)


def _checked_hosts(names: list[str]) -> list[str]:
    for name in names:
        if not re.fullmatch(r"[a-z\d]([a-z\d.-]*[a-z\d])?", name, re.ASCII | re.IGNORECASE):
            raise ValueError(
                f"--host takes a bare name such as stats.example.org, with no scheme or port, not {name!r}."
            )
    return [name.lower() for name in names]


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
