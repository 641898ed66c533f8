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
