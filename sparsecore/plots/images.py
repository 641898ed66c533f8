"""Images side by side with linked zoom, and maps of wavelet inclusion probabilities."""

import base64
from collections.abc import Mapping, Sequence
from itertools import pairwise
from math import ceil
from typing import Any

import numpy as np
import pandas as pd

from sparsecore.arrays import Floats
from sparsecore.imaging.channels import colour_channels
from sparsecore.imaging.noise import N_FREQUENCIES, Noise
from sparsecore.io.images import encode_jpeg, encode_png
from sparsecore.plots.figure import Figure
from sparsecore.plots.frame import BLUE, GREY, Panels, Spec, shades
from sparsecore.plots.labels import note
from sparsecore.plots.traces import bars, heatmap, line

RESIDUAL_SIGMAS = 3
_PLANES = ("brightness", "first colour difference", "second colour difference")


def picture(image: Floats, black: float, white: float, step: int = 1, *, is_noise: bool = False) -> Spec:
    """A trace that travels as a PNG, which is far smaller than its numbers.

    A draft has only every ``step``-th pixel. It is a JPEG, so that a browser can keep those of a whole slider.
    """
    levels = ((colour_channels(image)[::step, ::step] - np.float64(black)) * (255 / (white - black))).astype(np.float32)
    # A missing pixel is drawn as zero is.
    levels[np.isnan(levels)] = -black * 255 / (white - black)
    pixels = np.rint(levels.clip(0, 255, out=levels), out=levels).astype(np.uint8)
    if step > 1:
        kind, content = "jpeg", encode_jpeg(pixels, 80)
    else:
        # Compressing noise takes time and gains nothing.
        kind, content = "png", encode_png(pixels, compress=not is_noise)
    source = f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
    place = {"x0": (step - 1) / 2, "dx": step, "y0": (step - 1) / 2, "dy": step, "hoverinfo": "none"}
    return {"type": "image", "source": source, "meta": [black, white], **place}


def _picture_panels(titles: Sequence[str], shape: tuple[int, ...], columns: int, height: int, **more: Any) -> Panels:
    x = {"visible": False, "range": [-0.5, shape[1] - 0.5], "constrain": "domain"}
    y = {"visible": False, "range": [shape[0] - 0.5, -0.5], "constrain": "domain", "scaleanchor": "x"}
    return Panels(titles, x, y, height=height, columns=columns, gap=0.012, row_gap=0.07, **more)


def comparison(
    top: Mapping[str, Floats],
    corner: Mapping[str, Floats],
    residuals: Mapping[str, Floats],
    white: float,
    sigma: float,
    step: int = 1,
    cleanest: tuple[int, int] | None = None,
) -> Figure:
    """``top`` fills the first row. Under it go one further picture, if any, and the residuals.

    ``cleanest`` is a pixel of the second picture to point to.
    """
    shape = next(iter(top.values())).shape
    height = int(70 + 2 * 900 / max(len(top), 4) * np.clip(shape[0] / shape[1], 0.5, 1.3))
    panels = _picture_panels([*top, *(corner or [""]), *residuals], shape, len(top), height, opening=1)
    for index, image in enumerate([*top.values(), *corner.values()]):
        panels.add(index, picture(image, 0, white, step))
    for index, residual in enumerate(residuals.values(), len(top) + 1):
        panels.add(index, picture(residual, -RESIDUAL_SIGMAS * sigma, RESIDUAL_SIGMAS * sigma, step, is_noise=True))
    if cleanest:
        row, column = cleanest
        note(
            panels,
            1,
            column,
            row,
            "cleaner here",
            22 if column < shape[1] / 2 else -22,
            22 if row > shape[0] / 2 else -22,
        )
    return panels.figure(dragmode="zoom", modebar={"orientation": "v"})


def wipe(before: Floats, after: Floats, white: float) -> Figure:
    """The second picture lies over the first, and the browser uncovers it from the right."""
    panels = _picture_panels(["<b>Noisy</b> ← | → <b>Denoised</b>"], before.shape, 1, 440)
    panels.add(0, picture(before, 0, white) | {"name": "noisy"}, picture(after, 0, white) | {"name": "denoised"})
    return panels.figure(dragmode="zoom", meta={"wipe": True})


def removed(residual: Floats, sigma: float) -> Figure:
    panels = _picture_panels([f"<b>What was removed</b>, ±{RESIDUAL_SIGMAS}σ"], residual.shape, 1, 360)
    panels.add(0, picture(residual, -RESIDUAL_SIGMAS * sigma, RESIDUAL_SIGMAS * sigma))
    return panels.figure(dragmode="zoom")


def uncertainty(std: Floats) -> Figure:
    """``std`` is (rows, columns, channels). The map has every other pixel, as it is smooth."""
    shown = np.sqrt(np.mean(std[::2, ::2] ** 2, axis=2))
    panels = _picture_panels(["<b>How sure</b>"], std.shape, 1, 360)
    panels.colour_bar("standard deviation", "Magma", 0, float(np.nanquantile(shown, 0.999)))
    panels.fix_margins(10, 100, 10)
    panels.add(0, heatmap(shown, dx=2, dy=2, hovertemplate="%{z:.3g}<extra></extra>"))
    return panels.figure(dragmode="zoom")


def spectrum(noise: Noise) -> Figure:
    """The mean over directions, for each plane."""
    y_axis = {"title": "variance, over white noise's", "type": "log", "dtick": 1}
    panels = Panels([""], {"title": "frequency, cycles per pixel"}, y_axis, height=280)
    rings = np.rint(np.hypot(*np.indices((N_FREQUENCIES,) * 2))).astype(int).ravel()
    frequencies = np.arange(rings.max() + 1) / (2 * N_FREQUENCIES)
    spectra = np.ones((1, rings.size)) if noise.spectra is None else noise.spectra
    for each, name, colour in zip(spectra, _PLANES, (BLUE, "#D55E00", "#009E73"), strict=False):
        panels.add(0, line(frequencies, np.bincount(rings, each.ravel()) / np.bincount(rings), name, colour))
    panels.add(0, line(frequencies[[0, -1]], [1, 1], "white noise", GREY, "dot"))
    return panels.figure(yaxis=panels.layout["yaxis"] | {"range": [-2.5, 2]})


def inclusion_maps(maps: Sequence[Floats], shape: tuple[int, ...]) -> Figure:
    """One panel per level, finest first, each laid over the image's own coordinates."""
    titles = [f"<b>Level {level}</b> · {each.mean():.1%} on" for level, each in enumerate(maps, 1)]
    height = int(70 + ceil(len(maps) / 3) * 230 * np.clip(shape[0] / shape[1], 0.5, 1.3))
    panels = _picture_panels(titles, shape, 3, height, aspect=shape[1] / shape[0])
    panels.colour_bar("chance of on", shades(BLUE), 0, 1)
    panels.fix_margins(10, 90, 10)
    for index, values in enumerate(maps):
        cell = 2 ** (index + 1)
        place = {"x0": (cell - 1) / 2, "dx": cell, "y0": (cell - 1) / 2, "dy": cell}
        panels.add(index, heatmap(values, hovertemplate="P(on) %{z:.2f}<extra></extra>", **place))
    return panels.figure()


def gains(scores: Mapping[str, float]) -> Figure:
    """A bar per step, from the PSNR before it to the PSNR after."""
    after = np.array(list(scores.values()))
    before = np.append(after[0], after[:-1])
    room = 0.1 + 0.25 * np.ptp(after)
    across = {"title": "PSNR, dB", "range": [after.min() - 0.2 * room, after.max() + room]}
    panels = Panels([""], across, {"autorange": "reversed", "showgrid": False}, height=80 + 30 * len(after))
    labels = [f"{after[0]:.2f}", *(f"{end:.2f} ({end - start:+.2f})" for start, end in pairwise(after))]
    style = {"orientation": "h", "text": labels, "textposition": "outside", "hoverinfo": "skip"}
    panels.add(0, bars(after - before, list(scores), BLUE, base=before, **style))
    columns = {"step": list(scores), "PSNR, dB": after, "gain, dB": after - before}
    return panels.figure(lambda: pd.DataFrame(columns), showlegend=False)


def foregrounds(frame: Floats, truth: Floats, recovered: Mapping[str, Floats]) -> Figure:
    """The frame, then its true and its recovered differences from the background, on one scale."""
    differences = {"<b>What moved</b>": truth, **recovered}
    columns = min(1 + len(differences), 4)
    n_rows = ceil((1 + len(differences)) / columns)
    panels = _picture_panels(
        ["<b>Frame</b>", *differences],
        truth.shape,
        columns,
        20 + 245 * n_rows,
        aspect=1,
        opening=min(2, len(differences)),
    )
    reach = float(np.abs(truth).max())
    panels.colour_bar("frame − background", "RdBu_r", -reach, reach)
    panels.fix_margins(10, 92, 10)
    panels.add(0, picture(frame, 0, 1))
    for index, values in enumerate(differences.values(), 1):
        panels.add(index, heatmap(values, hovertemplate="%{z:.2f}<extra></extra>"))
    if truth.any():
        row, column = np.argwhere(truth).mean(axis=0)
        note(panels, 1, column, row, "this is to be found", up=70 if row > len(truth) / 2 else -70)
    return panels.figure()
