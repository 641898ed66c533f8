"""§5.4: recover what moved in a scene from a few random sums of its pixels."""

import threading
from collections import deque
from copy import deepcopy
from functools import cache
from typing import NamedTuple

import networkx as nx
import numpy as np
import skimage.data
from PIL import Image

from sparsecore.arrays import Callback, Floats, Indices, Seed, spawnable
from sparsecore.catalogue.card import Card
from sparsecore.experiments.problems import Problem
from sparsecore.experiments.recovery import Recovery, Values, implied_values, recover
from sparsecore.experiments.tuning import Method, fit_from_truth
from sparsecore.groups import Groups
from sparsecore.imaging.foreground import SIDE, THRESHOLD, foreground, small_grey, small_pair

NOISE_SD = 0.003
FEWEST_ROWS, MOST_ROWS = 600, 2400
SCENE_FRAMES = 30
# Over this many iterations, a still picture moves by less than this share of its norm.
STILL_FOR, STILL_WITHIN = 8, 0.005


@cache
def _structures() -> tuple[Groups, Groups]:
    return Groups.patches((SIDE, SIDE)), Groups.from_graph(nx.grid_2d_graph(SIDE, SIDE))


def foreground_problem(truth: Floats, n_rows: int, random_state: Seed, noise_sd: float = NOISE_SD) -> Problem:
    """Draw the problem of §5.4 of the set cover paper: measure a foreground by random sums of its pixels.

    Parameters
    ----------
    truth : ndarray of shape (80, 80)
        The frame minus its background, and zero where nothing moved. See :func:`synthetic_foreground`.
    n_rows : int
        The number of measurements. The entries of X have variance 1 / n_rows.
    random_state : int, Generator, RandomState or None
        The seed.
    noise_sd : float, default=0.003
        The standard deviation of the noise, where white is 1.

    Returns
    -------
    Problem
        Its ``coef`` is ``truth`` row by row. Its ``groups`` are the 3 × 3 patches and the single pixels, and its
        ``neighbours`` join each pixel to the four beside it, for a Markov random field.
    """
    design, noise = spawnable(random_state).spawn(2)
    X = design.standard_normal((n_rows, SIDE**2))
    X /= np.sqrt(n_rows)
    return _measured(truth, X, noise, noise_sd)


class Sensor:
    """Gives the problems of `foreground_problem` for one seed, of up to ``MOST_ROWS``, and keeps the weights it drew.

    Drawing them takes as long as a fit, and a design's first rows are the same however many follow.
    """

    def __init__(self, seed: int) -> None:
        self._design, self._noise = spawnable(seed).spawn(2)
        self._weights, self._n_drawn, self._drawing = np.empty((MOST_ROWS, SIDE**2)), 0, threading.Lock()

    def problem(self, truth: Floats, n_rows: int, noise_sd: float) -> Problem:
        if n_rows > MOST_ROWS:
            raise ValueError(f"A scene takes at most {MOST_ROWS:,} measurements, not {n_rows:,}.")
        with self._drawing:
            self._design.standard_normal(out=self._weights[self._n_drawn : n_rows])
            self._n_drawn = max(self._n_drawn, n_rows)
        return _measured(truth, self._weights[:n_rows] / np.sqrt(n_rows), deepcopy(self._noise), noise_sd)


def _measured(truth: Floats, X: Floats, noise: np.random.Generator, noise_sd: float) -> Problem:
    coef, (patches, neighbours) = truth.ravel(), _structures()
    if truth.shape != (SIDE, SIDE):
        raise ValueError(f"The foreground must be {SIDE} × {SIDE}, but its shape is {truth.shape}.")
    if not coef.any():
        raise ValueError("The frame and the background do not differ; choose another frame, or a lower threshold.")
    y = X @ coef + noise_sd * noise.standard_normal(len(X))
    slab_var = float(np.mean(coef[coef != 0] ** 2))
    return Problem(patches, _groups_inside(patches, coef), coef, X, y, noise_sd, slab_var, neighbours)


class StoppedFit(NamedTuple):
    fit: Recovery
    is_still: bool


def until_still(method: Method, problem: Problem, tick: Callback, given: Values | None = None) -> StoppedFit:
    """The fit once its picture stops moving, and whether it did. Values that are not ``given`` are the implied ones.

    Overlapping patches are full of short loops, so a few pixels' P(on) can swing long after their values have settled.
    """
    if not isinstance(method, Card):
        return StoppedFit(fit_from_truth(method, problem, tick), is_still=True)
    recent: deque[Floats] = deque(maxlen=STILL_FOR)
    for fit in recover(problem, method, {**implied_values(method, problem), **(given or {})}):
        tick()
        recent.append(fit.coef)
        swing = np.linalg.norm(np.ptp(recent, axis=0))
        if len(recent) == STILL_FOR and swing < STILL_WITHIN * np.linalg.norm(fit.coef):
            return StoppedFit(fit, is_still=True)
    return StoppedFit(fit, is_still=fit.converged)


def _groups_inside(groups: Groups, coef: Floats) -> Indices:
    """Groups that lie within the support and together fill it."""
    on = set(np.flatnonzero(coef).tolist())
    inside, left, picked = [g for g, group in enumerate(groups) if on.issuperset(group)], set(on), []
    for fewest_new in (9, 6, 3, 1):
        for g in inside:
            if len(left.intersection(groups[g])) >= fewest_new:
                picked.append(g)
                left.difference_update(groups[g])
    return np.array(picked)


@cache
def synthetic_scene() -> tuple[Floats, Floats]:
    """Frames and their background, from scikit-image's pictures: a horse crosses a wall as a coin rolls back."""
    wall = 0.45 + 0.5 * small_grey(skimage.data.brick(), (0, 0, 240, 240))
    horse = np.asarray(Image.fromarray(~skimage.data.horse()).resize((34, 28), Image.Resampling.NEAREST))
    coat = 0.4 * small_grey(skimage.data.chelsea())[20:48, 20:54]
    disc = np.hypot(*np.ogrid[-4:5, -4:5]) < 4.5
    frames = np.repeat(wall[None], SCENE_FRAMES, axis=0)
    for index, frame in enumerate(frames):
        left, back, bounce = round(1.5 * index), 68 - 2 * index, round(14 * abs(np.sin(index / 3)))
        frame[40:68, left : left + 34][horse] = coat[horse]
        frame[20 - bounce : 29 - bounce, back : back + 9][disc] = 1.0
    return (255 * frames).astype(np.uint8), (255 * wall).astype(np.uint8)


def synthetic_foreground(frame: int = SCENE_FRAMES // 2, threshold: float = THRESHOLD) -> Floats:
    """The foreground of the built-in scene, in which a horse crosses a wall as a coin rolls back.

    Parameters
    ----------
    frame : int, default=15
        Which frame, from 0 to 29.
    threshold : float, default=0.08
        The smallest change that counts, where white is 1.

    Returns
    -------
    ndarray of shape (80, 80)
        The frame minus the background, and zero where the change is too small. Pass it to :func:`foreground_problem`.
    """
    if frame not in range(SCENE_FRAMES):
        raise ValueError(f"frame must be from 0 to {SCENE_FRAMES - 1}, not {frame!r}.")
    frames, background = synthetic_scene()
    return foreground(*small_pair(frames[frame], background), threshold)
