"""What differs between a frame and its background, as a small sparse image (section 5.4 of the paper).

The foreground is frame − background, with the differences below a threshold set to zero.
"""

import numpy as np
from PIL import Image

from sparsecore.arrays import Floats
from sparsecore.imaging.channels import colour_channels, white_level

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


def small_pair(
    frame: Floats, background: Floats, across: tuple[int, int] = (0, 100), down: tuple[int, int] = (0, 100)
) -> tuple[Floats, Floats]:
    """Both pictures through ``small_grey``, cropped to these percentages of their width and height."""
    if frame.shape[:2] != background.shape[:2]:
        sizes = (f"{each.shape[1]} × {each.shape[0]}" for each in (frame, background))
        raise ValueError("The frame is {} pixels and the background {}; they must be the same size.".format(*sizes))
    (top, bottom), (left, right) = (
        [round(side * percent / 100) for percent in ends]
        for side, ends in zip(frame.shape, (down, across), strict=False)
    )
    if top == bottom or left == right:
        raise ValueError("The crop leaves no pixels; move its ends apart.")
    return small_grey(frame, (left, top, right, bottom)), small_grey(background, (left, top, right, bottom))


def median_background(frames: Floats) -> Floats:
    return np.median(frames, axis=0).round().astype(frames.dtype)
