"""Other people's data that the protocols need, or built-in substitutes that are labelled as such."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import networkx as nx

from sparsecore.arrays import Floats
from sparsecore.experiments.background import synthetic_foreground
from sparsecore.groups import Groups
from sparsecore.imaging.foreground import foreground, small_grey
from sparsecore.io import read_graph, read_image
from sparsecore.io.examples import PHOTOS, grey_levels
from sparsecore.io.networks import NETWORKS

SUBSTITUTE = "substitute"
_IMAGE_SIDES = {"House": 256, "Lena": 512, "Peppers": 256, "Boat": 512, "Barbara": 512, "Fingerprint": 512}
_FRAME_FILES, _FRAME_BOX = ("frame_0070.png", "background_median.png"), (40, 14, 170, 144)
_NETWORK_SIZES = {"Jazz": (198, 14), "C. elegans": (453, 4), "Email": (1133, 5), "NetScience": (1589, 2)}


@dataclass(frozen=True)
class Inputs:
    """With ``substitutes``, the built-in data are used whether or not the real ones are there."""

    substitutes: bool = False

    def networks(self) -> dict[str, Groups]:
        if self.substitutes:
            graphs = {
                f"Scale-free {size} ({SUBSTITUTE})": nx.barabasi_albert_graph(size, degree, seed=0)
                for size, degree in _NETWORK_SIZES.values()
            }
        else:
            paths = {name: each.find() for name, each in NETWORKS.items()}
            lacking = [f"networks/{NETWORKS[name].file}" for name, path in paths.items() if not path]
            _require(lacking, "the paper's networks, which the app's network page can download")
            graphs = {name: read_graph(path) for name, path in paths.items() if path}
        return {name: Groups.from_graph(graph) for name, graph in graphs.items()}

    def images(self, names: tuple[str, ...]) -> dict[str, Floats]:
        """Grey levels from 0 to 255."""
        if self.substitutes:
            photos = list(PHOTOS.items())[: len(names)]
            return {f"{name} ({SUBSTITUTE})": grey_levels(load())[:256, :256] for name, load in photos}
        files = {name: f"images/{name.lower()}{_IMAGE_SIDES[name]}.png" for name in names}
        return {name: grey_levels(each) for name, each in _pictures(files, "the standard grey test images").items()}

    def foreground(self) -> dict[str, Floats]:
        if self.substitutes:
            return {f"Synthetic scene ({SUBSTITUTE})": synthetic_foreground()}
        files = {each: f"video/{each}" for each in _FRAME_FILES}
        found = _pictures(files, "frame 70 and the median frame of LRSLibrary's 192 × 144 shop.avi")
        frame, background = (small_grey(each, _FRAME_BOX) for each in found.values())
        return {"Corridor": foreground(frame, background)}


def _pictures(files: Mapping[str, str], what: str) -> dict[str, Floats]:
    folder = os.environ.get("SPARSECORE_DATA")
    _require([file for file in files.values() if not (folder and Path(folder, file).is_file())], what)
    return {name: read_image(Path(folder or "", file)) for name, file in files.items()}


def _require(lacking: list[str], what: str) -> None:
    if lacking:
        raise ValueError(
            f"Put {', '.join(lacking)} ({what}) in a folder and set SPARSECORE_DATA to it, "
            "or pass --substitutes to run on built-in data."
        )
