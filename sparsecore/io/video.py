"""Read a short video as small grey frames."""

import io

import numpy as np

from sparsecore.arrays import Floats, Tick
from sparsecore.io.source import Source, read_bytes

MAX_VIDEO_MEGABYTES, MAX_FRAMES, MAX_VIDEO_MEGAPIXELS = 100, 4000, 9
KEPT_FRAMES, KEPT_SIDE = 256, 320
# Playlists are left out: they name other files, which FFmpeg would go and read.
_CONTAINERS = {"format_whitelist": "avi,mov,matroska,gif,mpeg,mpegts,mpegvideo,asf,ogg"}
_TOO_LONG = f"The video is longer than the limit of {MAX_FRAMES:,} frames; trim it."


def read_video(source: Source, tick: Tick = lambda: None) -> Floats:
    """Evenly spaced frames as (frames, rows, columns) of 8-bit grey, the right way up."""
    import av

    frames: list[Floats] = []
    stride = 1
    try:
        with av.open(io.BytesIO(read_bytes(source, MAX_VIDEO_MEGABYTES)), "r", options=_CONTAINERS) as container:
            stream = container.streams.best("video")
            if not isinstance(stream, av.VideoStream) or not stream.width:
                raise ValueError("The file has no pictures in it.")
            if stream.frames > MAX_FRAMES:
                raise ValueError(_TOO_LONG)
            if stream.width * stream.height > MAX_VIDEO_MEGAPIXELS * 1e6:
                raise ValueError(f"The video's frames are larger than the limit of {MAX_VIDEO_MEGAPIXELS} megapixels.")
            shrink = min(1, KEPT_SIDE / max(stream.width, stream.height))
            width, height = (max(round(shrink * side), 1) for side in (stream.width, stream.height))
            for index, frame in enumerate(container.decode(stream)):
                if index == MAX_FRAMES:
                    raise ValueError(_TOO_LONG)
                tick()
                if index % stride == 0:
                    grey = frame.reformat(width, height, "gray", interpolation="AREA").to_ndarray()
                    frames.append(np.rot90(grey, round(frame.rotation / 90)))
                if len(frames) > KEPT_FRAMES:
                    frames, stride = frames[::2], 2 * stride
    except av.FFmpegError:
        raise ValueError("The file is not a whole AVI, MP4, MOV, WebM, MPEG or GIF video.") from None
    if len(frames) < 3:
        raise ValueError("A background cannot be found from fewer than three frames; give two images instead.")
    return np.stack(frames)
