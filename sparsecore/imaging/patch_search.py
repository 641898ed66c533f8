"""Compiled loops for the block matching and aggregation of BM3D (Dabov, Foi, Katkovnik and Egiazarian, 2007).

Two patches are as far apart as the sum of their pixels' squared differences. After shrinking, a pixel is the
weighted mean of all the patches that cover it.
"""

import numpy as np

from sparsecore.arrays import Floats, Indices
from sparsecore.compiling import entry

SIDE = 8
REACH = 16


@entry
def find_similar(guide: Floats, corners: Indices, found: Indices) -> None:
    """Fill ``found[n]`` with the top left corners of the patches most like patch n, itself first."""
    distances, best = np.empty(2 * REACH + 1, np.float32), np.empty(found.shape[1], np.float32)
    for n in range(len(corners)):
        top, left = corners[n, 0], corners[n, 1]
        first = max(left - REACH, 0)
        width = min(left + REACH, guide.shape[1] - SIDE) + 1 - first
        best.fill(np.inf)
        for row in range(max(top - REACH, 0), min(top + REACH, len(guide) - SIDE) + 1):
            distances.fill(0.0)
            for down in range(SIDE):
                own, line = guide[top + down][left:], guide[row + down][first:]
                for k in range(width):
                    total = np.float32(0.0)
                    for across in range(SIDE):
                        total += (line[k + across] - own[across]) ** 2
                    distances[k] += total
            if row == top:
                distances[left - first] = -1.0
            # An insertion sort keeps the nearest patches so far in order.
            for k in range(width):
                rank = len(best) - 1
                if distances[k] < best[rank]:
                    while rank and best[rank - 1] > distances[k]:
                        best[rank] = best[rank - 1]
                        found[n, rank, 0], found[n, rank, 1] = found[n, rank - 1, 0], found[n, rank - 1, 1]
                        rank -= 1
                    best[rank], found[n, rank, 0], found[n, rank, 1] = distances[k], row, first + k


@entry
def put_back(total: Floats, weight: Floats, stacks: Floats, precision: Floats, window: Floats, found: Indices) -> None:
    """Add each patch to ``total`` where it was found, and its weight to ``weight``. Their ratio is the image.

    A pixel of a patch weighs its stack's ``precision`` times the ``window``.
    """
    for n in range(len(found)):
        for k in range(found.shape[1]):
            for down in range(SIDE):
                row, left = found[n, k, 0] + down, found[n, k, 1]
                sums, weights, patch = total[row][left:], weight[row][left:], stacks[n, k][down * SIDE :]
                for across in range(SIDE):
                    share = precision[n] * window[down, across]
                    sums[across] += share * patch[across]
                    weights[across] += share


@entry
def cut_out(plane: Floats, found: Indices, stacks: Floats) -> None:
    """Copy each patch that was found into ``stacks``, row by row."""
    for n in range(len(found)):
        for k in range(found.shape[1]):
            for down in range(SIDE):
                line, patch = plane[found[n, k, 0] + down][found[n, k, 1] :], stacks[n, k][down * SIDE :]
                for across in range(SIDE):
                    patch[across] = line[across]


@entry
def solve_positive(grams: Floats, ridge: float, sides: Floats) -> Floats:
    """Replace each of ``sides`` by (gram + ridge·I)⁻¹ times it, with Cholesky's factor left in ``grams``.

    NumPy would solve these small systems in double precision, at several times the cost. Returns, for each, a rough
    count of the directions in which the Gram matrix outweighs the ridge.
    """
    n_large = np.zeros(len(grams), np.float32)
    for n in range(len(grams)):
        lower, side = grams[n], sides[n]
        for i in range(len(lower)):
            row, own = lower[i], side[i]
            for j in range(i + 1):
                other, total = lower[j], np.float32(0.0)
                for k in range(j):
                    total += row[k] * other[k]
                # Rounding must not take a pivot below the ridge, which is its least in exact arithmetic.
                row[j] = (row[j] - total) / other[j] if j < i else np.sqrt(max(row[j] - total, 0) + ridge)
            n_large[n] += 1 - ridge / row[i] ** 2
            for j in range(i):
                earlier, factor = side[j], row[j]
                for k in range(len(own)):
                    own[k] -= factor * earlier[k]
            factor = np.float32(1) / row[i]
            for k in range(len(own)):
                own[k] *= factor
        for i in range(len(lower) - 1, -1, -1):
            own, factor = side[i], np.float32(1) / lower[i, i]
            for k in range(len(own)):
                own[k] *= factor
            for j in range(i):
                earlier, factor = side[j], lower[i, j]
                for k in range(len(own)):
                    earlier[k] -= factor * own[k]
    return n_large
