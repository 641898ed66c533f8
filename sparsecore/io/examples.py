"""Built-in examples. All come with the installed packages, so none needs a network."""

from __future__ import annotations

from collections.abc import Callable

import networkx as nx
import numpy as np
import skimage.data
from skimage.color import rgb2gray

from sparsecore.arrays import Floats

# scikit-image's photographs, each CC0 or in the public domain.
PHOTOS: dict[str, Callable[[], Floats]] = {
    "Camera": lambda: skimage.data.camera(),
    "Astronaut": lambda: skimage.data.astronaut(),
    "Cat": lambda: skimage.data.chelsea(),
    "Coffee": lambda: skimage.data.coffee(),
    "Coins": lambda: skimage.data.coins(),
    "Brick": lambda: skimage.data.brick(),
}


def small_photo(name: str) -> Floats:
    """The middle 256 × 256 pixels, in grey levels from 0 to 255."""
    photo = PHOTOS[name]()
    top, left = ((side - 256) // 2 for side in photo.shape[:2])
    middle = photo[top : top + 256, left : left + 256]
    return 255 * rgb2gray(middle) if middle.ndim == 3 else middle.astype(float)


GRAPHS: dict[str, Callable[[], nx.Graph]] = {
    "Les Misérables": nx.les_miserables_graph,
    "Karate club": nx.karate_club_graph,
    "Southern women": nx.davis_southern_women_graph,
    "Florentine families": nx.florentine_families_graph,
}

# Each takes a number of nodes, a mean degree and a seed.
GENERATORS: dict[str, Callable[[int, int, int], nx.Graph]] = {
    "Nearby points": lambda n, degree, seed: nx.random_geometric_graph(n, np.sqrt(degree / (np.pi * n)), seed=seed),
    "Small world": lambda n, degree, seed: nx.watts_strogatz_graph(n, degree, 0.05, seed=seed),
    "Scale-free": lambda n, degree, seed: nx.barabasi_albert_graph(n, degree // 2, seed=seed),
    "Random": lambda n, degree, seed: nx.gnm_random_graph(n, n * degree // 2, seed=seed),
}
