"""Read a short video as small grey frames."""

import io
from itertools import islice
from math import ceil, log2
from typing import Any

import numpy as np

from sparsecore.arrays import Callback, Floats
from sparsecore.io.source import Source, read_bytes

MAX_VIDEO_MEGABYTES, MAX_FRAMES, MAX_VIDEO_MEGAPIXELS = 100, 4000, 9
KEPT_FRAMES, KEPT_SIDE = 256, 320
# Playlists are left out: they name other files, which FFmpeg would go and read.
_CONTAINERS = {"format_whitelist": "avi,mov,matroska,gif,mpeg,mpegts,mpegvideo,asf,ogg"}
_TOO_LONG = f"The video is longer than the limit of {MAX_FRAMES:,} frames; trim it."


def read_video(source: Source, tick: Callback = lambda: None) -> Floats:
    """Frames at even times as (frames, rows, columns) of 8-bit grey, the right way up."""
    import av

    content, frames = read_bytes(source, MAX_VIDEO_MEGABYTES), list[Floats]()
    try:
        with av.open(io.BytesIO(content), "r", options=_CONTAINERS) as container:
            stream = container.streams.best("video")
            if not isinstance(stream, av.VideoStream) or not stream.width:
                raise ValueError("The file has no pictures in it.")
            if stream.frames > MAX_FRAMES:
                raise ValueError(_TOO_LONG)
            if stream.width * stream.height > MAX_VIDEO_MEGAPIXELS * 1e6:
                raise ValueError(f"The video's frames are larger than the limit of {MAX_VIDEO_MEGAPIXELS} megapixels.")
            packets = islice((each for each in container.demux(stream) if each.size), MAX_FRAMES + 1)
            if len(times := [each.pts for each in packets]) > MAX_FRAMES:
                raise ValueError(_TOO_LONG)
            sides = stream.width * float(stream.sample_aspect_ratio or 1), stream.height
            width, height = (max(round(min(1, KEPT_SIDE / max(sides)) * side), 1) for side in sides)
            uses, stream_index = _uses_at_even_times(times), stream.index
        with av.open(io.BytesIO(content), "r", options=_CONTAINERS) as container:
            for n_uses, frame in zip(uses, container.decode(container.streams[stream_index]), strict=False):
                tick()
                if n_uses and isinstance(frame, av.VideoFrame):
                    grey = frame.reformat(width, height, "gray", interpolation="AREA").to_ndarray()
                    frames += [_as_displayed(grey, frame.side_data.get("DISPLAYMATRIX"))] * n_uses
    except av.FFmpegError:
        raise ValueError("The file is not a whole AVI, MP4, MOV, WebM, MPEG or GIF video.") from None
    if len(frames) < 3:
        raise ValueError("A background cannot be found from fewer than three frames; give two images instead.")
    return np.stack(frames)


def _uses_at_even_times(stamps: list[Any]) -> list[int]:
    """How often each frame is kept. At a variable rate, one that stays longer on screen counts for more."""
    times = np.arange(len(stamps)) if None in stamps else np.sort(stamps)
    if len(times) < 2:
        return [1] * len(times)
    gaps = np.diff(times)
    # Time stamps are rounded, so a constant rate gives gaps that differ by one unit.
    step = max(float(np.mean(gaps) if np.ptp(gaps) <= 1 else np.median(gaps)), 1)
    n_steps = round((times[-1] - times[0]) / step) + 1
    moments = times[0] + step * np.arange(0, n_steps, 2 ** max(0, ceil(log2(n_steps / KEPT_FRAMES))))
    return np.bincount(np.searchsorted(times, moments + 0.49 * step, "right") - 1, minlength=len(times)).tolist()


def _as_displayed(frame: Floats, matrix: Any) -> Floats:
    """FFmpeg's display matrix sends the pixel (p, q) to (ap + cq, bp + dq), so it can mirror as well as turn."""
    if matrix is None:
        return frame
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    frame, across, down = (frame, a, d) if abs(a) >= abs(b) else (frame.T, c, b)
    return frame[:: -1 if down < 0 else 1, :: -1 if across < 0 else 1]
