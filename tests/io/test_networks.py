import hashlib
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from sparsecore.io.networks import NETWORKS, RemoteNetwork


@pytest.fixture
def served(tmp_path, monkeypatch):
    monkeypatch.delenv("SPARSECORE_DATA", raising=False)
    monkeypatch.setenv("SPARSECORE_CACHE", str(tmp_path / "cache"))
    (tmp_path / "tiny.txt").write_bytes(b"1 2\n")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield RemoteNetwork(
            "tiny.txt", f"http://127.0.0.1:{server.server_port}", hashlib.sha256(b"1 2\n").hexdigest(), ""
        )
        server.shutdown()


def test_a_download_is_kept(served):
    assert served.find() is None
    assert served.download().read_bytes() == b"1 2\n"
    assert served.find().read_bytes() == b"1 2\n"


@pytest.mark.parametrize(("change", "cause"), [({"sha256": "0" * 64}, "checksum"), ({"file": "gone.txt"}, "fetched")])
def test_a_failure_keeps_nothing_and_says_how_to_add_the_file(served, change, cause):
    broken = replace(served, **change)
    with pytest.raises(ValueError, match=f"{cause}.*by hand.*SPARSECORE_DATA"):
        broken.download()
    assert broken.find() is None


@pytest.mark.usefixtures("data")
@pytest.mark.parametrize("network", NETWORKS.values(), ids=list(NETWORKS))
def test_checksums_are_those_of_the_real_files(network):
    assert hashlib.sha256(network.find().read_bytes()).hexdigest() == network.sha256
