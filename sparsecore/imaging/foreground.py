"""What differs between a frame and its background, as a small sparse image."""

from __future__ import annotations

import numpy as np
from PIL import Image

from sparsecore.arrays import Floats
from sparsecore.imaging.planes import colour_channels, white_level

SIDE = 80
THRESHOLD = 0.08

Box = tuple[int, int, int, int]  # left, top, right, bottom


def small_grey(image: Floats, box: Box | None = None) -> Floats:
    """The part in ``box`` as SIDE × SIDE grey levels from 0 to 1."""
    channels = colour_channels(image).astype(np.float32) / white_level(image)
    grey = channels @ np.array([0.299, 0.587, 0.114] if channels.shape[2] == 3 else [1], np.float32)
    return np.asarray(Image.fromarray(grey).crop(box).resize((SIDE, SIDE), Image.Resampling.BOX), dtype=float)


def foreground(frame: Floats, background: Floats, threshold: float = THRESHOLD) -> Floats:
    difference = frame - background
    return np.where(np.abs(difference) < threshold, 0.0, difference)
