"""Built-in examples. All come with the installed packages, so none needs a network."""

from collections.abc import Callable
from functools import cache, partial

import networkx as nx
import numpy as np
import skimage.data
from skimage.color import rgb2gray

from sparsecore.arrays import Floats

# scikit-image's photographs, each CC0 or in the public domain.
PHOTO_NAMES = {
    "Camera": "camera",
    "Astronaut": "astronaut",
    "Cat": "chelsea",
    "Coffee": "coffee",
    "Coins": "coins",
    "Brick": "brick",
}


@cache
def _photo(name: str) -> Floats:
    photo = getattr(skimage.data, name)()
    photo.flags.writeable = False
    return photo


PHOTOS: dict[str, Callable[[], Floats]] = {title: partial(_photo, name) for title, name in PHOTO_NAMES.items()}


def small_photo(name: str) -> Floats:
    """The middle 256 × 256 pixels, in grey levels from 0 to 255."""
    photo = PHOTOS[name]()
    top, left = ((side - 256) // 2 for side in photo.shape[:2])
    return grey_levels(photo[top : top + 256, left : left + 256])


def grey_levels(photo: Floats) -> Floats:
    """An 8-bit grey or colour photo as floats from 0 to 255."""
    return 255 * rgb2gray(photo[..., :3]) if photo.ndim == 3 else photo.astype(float)


GRAPHS: dict[str, Callable[[], nx.Graph]] = {
    "Les Misérables": nx.les_miserables_graph,
    "Karate club": nx.karate_club_graph,
    "Southern women": nx.davis_southern_women_graph,
    "Florentine families": nx.florentine_families_graph,
}

# From a number of nodes and a mean degree to a function of networkx and its arguments.
GENERATORS: dict[str, Callable[[int, int], tuple[str, tuple[float, ...]]]] = {
    "Nearby points": lambda n, degree: ("random_geometric_graph", (n, (degree / (np.pi * n)) ** 0.5)),
    "Small world": lambda n, degree: ("watts_strogatz_graph", (n, degree, 0.05)),
    "Scale-free": lambda n, degree: ("barabasi_albert_graph", (n, degree // 2)),
    "Random": lambda n, degree: ("gnm_random_graph", (n, n * degree // 2)),
}
