"""Place a graph's nodes so that distances on the page follow distances in the graph.

networkx's layouts are quadratic in the nodes and scatter small components; this is linear and packs them.
"""

import numpy as np
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import connected_components, dijkstra

from sparsecore.arrays import Floats, Indices

_LANDMARKS = 200
_STEPS = 40


def node_positions(n_nodes: int, edges: Indices, aspect: float = 1.25) -> Floats:
    """One (x, y) per node, with an edge about one unit long. ``aspect`` is the width over the height to aim for."""
    adjacency = coo_array((np.ones(len(edges)), tuple(edges.T)), shape=(n_nodes, n_nodes)).tocsr()
    adjacency = adjacency + adjacency.T
    _, component = connected_components(adjacency, directed=False)
    sizes = np.bincount(component)
    parts = sorted(np.split(np.argsort(component, kind="stable"), np.cumsum(sizes)[:-1]), key=len, reverse=True)
    drawings = [_draw(adjacency[part][:, part]) if len(part) > 2 else 1j * np.arange(len(part)) for part in parts]
    points = np.zeros(n_nodes, dtype=complex)
    for part, placed in zip(parts, _packed(drawings, aspect), strict=True):
        points[part] = placed
    return np.column_stack([points.real, points.imag])


def _draw(adjacency: csr_array) -> Floats:
    """Stress majorisation against a sample of landmark nodes, from a classical scaling start."""
    n_nodes = adjacency.shape[0]
    # A fixed seed: the same graph must always look the same.
    rng = np.random.default_rng(0)
    landmarks = rng.permutation(n_nodes)[:_LANDMARKS]
    distance = dijkstra(adjacency, indices=landmarks, unweighted=True).T
    squared = distance**2
    centred = squared - squared.mean(axis=0) - squared.mean(axis=1, keepdims=True) + squared.mean()
    axes = np.linalg.svd(centred, full_matrices=False)[0]
    points = (axes[:, 0] + 1j * axes[:, 1]) * np.sqrt(n_nodes * squared.mean()) / 2
    points += 0.1 * rng.standard_normal((n_nodes, 2)) @ [1, 1j]

    # Each landmark stands for its share of the nodes; neighbours count in full.
    weight = np.divide(n_nodes / len(landmarks), squared, out=np.zeros_like(squared), where=distance > 1)
    ones, others = adjacency.nonzero()
    total = weight.sum(axis=1) + np.bincount(ones)
    for _ in range(_STEPS):
        wanted = (weight * (points[landmarks] + distance * np.sign(points[:, None] - points[landmarks]))).sum(axis=1)
        np.add.at(wanted, ones, points[others] + np.sign(points[ones] - points[others]))
        points = 0.2 * points + 0.8 * wanted / total
    # A small world has a small diameter; give its nodes as much room as the small components have.
    return points * max(1.0, 0.45 * np.sqrt(n_nodes) / np.abs(points - points.mean()).mean())


def _packed(drawings: list[Floats], aspect: float) -> list[Floats]:
    """Stack the drawings in columns, the largest first."""
    drawings = [points - complex(points.real.min(), points.imag.min()) for points in drawings]
    sizes = np.array([(points.real.max() + 1, points.imag.max() + 1) for points in drawings])
    height = max(sizes[:, 1].max(), np.sqrt(sizes.prod(axis=1).sum() / aspect))
    placed, left, bottom, column_width = [], 0.0, 0.0, 0.0
    for points, (wide, tall) in zip(drawings, sizes, strict=True):
        if bottom + tall > height:
            left, bottom, column_width = left + column_width, 0.0, 0.0
        placed.append(points + complex(left, bottom))
        bottom, column_width = bottom + tall, max(column_width, wide)
    return placed
