"""Every download on offer holds data."""

import hashlib
import io
import sys
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from sparsecore.io import read_image
from sparsecore.views.course import TOPICS

pytestmark = pytest.mark.slow
LINKS = [
    *(each.route for each in TOPICS if each.has_controls),
    "denoising?of=A+signal",
    "gallery?prior=Spike+and+slab&lesson=why-shrink&step=2&answers=-a",
]
# What Plotly draws from data, as opposed to axes and words.
MARKS = {"js-line", "js-fill", "point", "box", "contourlevel", "contourbg", "hm"}
# The app, with one of the paper's networks served from another place.
MIRRORED = """
import dataclasses, sys
from sparsecore.cli import main
from sparsecore.io.networks import NETWORKS
NETWORKS["Jazz"] = dataclasses.replace(NETWORKS["Jazz"], folder_url=sys.argv[1], sha256=sys.argv[2])
main(sys.argv[3:])
"""


def holds_data(name, content):
    match name.rpartition(".")[2]:
        case "svg":
            parts = ElementTree.fromstring(content).iter()
            return any(MARKS & set(each.get("class", "").split()) or each.tag.endswith("image") for each in parts)
        case "png":
            return len(np.unique(read_image(io.BytesIO(content)))) > 20
        case "csv":
            table = pd.read_csv(io.BytesIO(content))
            return table.notna().to_numpy().any() or name == "credible_sets.csv"
        case "html":
            return b'"figure":' in content.partition(b"</script>")[0]
        case "graphml":
            return nx.read_graphml(io.BytesIO(content)).number_of_nodes() > 0
    pytest.fail(f"Nothing checks a file like {name}")


@pytest.mark.parametrize("link", LINKS)
def test_every_download_holds_data(visitor, address, link):
    page = visitor.page
    page.goto(f"{address}/{link}")
    page.wait_for_selector(".st-key-page_picture .main-svg")
    visitor.unfold("Link and downloads")
    visitor.sees("Copy the link")
    visitor.settle()
    buttons = page.locator("button[data-format], [data-testid=stDownloadButton] button").filter(visible=True).all()
    assert len(buttons) >= 4
    page.on("pageerror", print)
    for number, button in enumerate(buttons):
        print(number, button.inner_text())  # a timeout does not say which it was
        with page.expect_download() as download:
            button.click()
        assert holds_data(download.value.suggested_filename, download.value.path().read_bytes()), download.value


def test_a_network_is_downloaded_on_request_and_kept(visitor, serve, tmp_path):
    nx.write_pajek(nx.relabel_nodes(nx.karate_club_graph(), "player{}".format), tmp_path / "jazz.net")
    checksum = hashlib.sha256((tmp_path / "jazz.net").read_bytes()).hexdigest()
    places = {"SPARSECORE_DATA": "", "SPARSECORE_CACHE": str(tmp_path / "cache"), "NO_PROXY": "127.0.0.1"}
    with (
        serve([sys.executable, "-m", "http.server", "--bind", "127.0.0.1"], tmp_path) as mirror,
        serve([sys.executable, "-c", MIRRORED, mirror, checksum, "--port"], tmp_path, **places) as app,
    ):
        visitor.page.goto(f"{app}/network?graph=Jazz")
        visitor.sees("Jazz is not on this machine yet")
        visitor.page.get_by_role("button", name="Download it").click()
        assert "player33" in visitor.figure("graph_picture")
        visitor.page.reload()
        assert "player33" in visitor.figure("graph_picture")
        expect(visitor.page.get_by_role("button", name="Download it")).to_have_count(0)
