"""The controls that choose an image to denoise, or a frame and its background."""

from dataclasses import replace
from functools import lru_cache

from pages.controls import linked, sliders
from pages.controls.uploads import UPLOAD, Upload, reading, uploader
from pages.shell import room
from pages.shell.memory import cache
from pages.shell.showing import PageHost
from pages.shell.surface import st
from sparsecore.experiments.background import SCENE_FRAMES
from sparsecore.imaging.foreground import median_background, small_pair
from sparsecore.io.examples import PHOTOS
from sparsecore.io.images import MAX_MEGAPIXELS, Picture, read_picture
from sparsecore.io.source import MAX_MEGABYTES
from sparsecore.io.video import MAX_VIDEO_MEGABYTES, read_video
from sparsecore.views.background import Scene, built_in_scene
from sparsecore.views.denoising import images
from sparsecore.views.host import NothingToShow

SYNTHETIC, IMAGES, VIDEO = "Synthetic scene", "Your two images", "Your video"
NOISE_MODELS = {"Work it out": "auto", "White": "white", "Correlated": "correlated", "Photon counts": "poisson"}
# A link gives all of it, so a class needs only one copy.
_noisy_photo = lru_cache(12)(images.noisy_photo)


def _picture(upload: Upload) -> Picture:
    return read_picture(upload.opened(), room.MOST_MEGAPIXELS if room.IS_SHARED else MAX_MEGAPIXELS)


def choose_image() -> images.NoisyImage:
    name = linked.selectbox("Image", [*PHOTOS, UPLOAD], key="image")
    if name in PHOTOS:
        added = linked.radio("Noise", [images.WHITE, images.GRAINY, images.COUNTS], key="added", horizontal=True)
        if added == images.COUNTS:
            level = sliders.magnitude("Photons in a white pixel", "peak", 1, 1000, 30)
        else:
            level = sliders.number("Added noise, σ", "sigma", 1, 100, 25, "In grey levels, out of 255.")
        return _noisy_photo(name, level, linked.seed(), added)
    upload = uploader("A noisy PNG, JPEG or TIFF", "image_file", MAX_MEGABYTES)
    if upload is None:
        raise NothingToShow("Upload a noisy image. Its noise is estimated for you.")
    with reading(upload):
        pixels, shown_as = cache("uploaded image", 1).fetch(upload.identity, _picture, upload)
    meaning = "A level that you give stands for white noise, in the image's own units."
    look = {"format": "%g", "placeholder": "as estimated", "help": meaning, **upload.own("sigma")}
    given = st.number_input("Noise level, σ", 0.0, value=None, **look)
    kind = (
        "white" if given is not None else NOISE_MODELS[st.selectbox("Noise", list(NOISE_MODELS), **upload.own("noise"))]
    )
    with reading(upload, mend="Choose another kind of noise."):
        image = cache("image noise", 2).fetch(
            (upload.identity, given, kind), images.own_image, upload.identity, pixels, given, kind
        )
    st.caption(f"{pixels.shape[1]:,} × {pixels.shape[0]:,} pixels of {pixels.dtype}, where white is {image.white:g}.")
    top, left = (_offset(label, side, upload) for label, side in zip(("Top", "Left"), pixels.shape, strict=False))
    return images.window(replace(image, look=shown_as), upload.name, top, left)


def _offset(label: str, side: int, upload: Upload) -> int:
    spare = side - images.WINDOW
    return (
        st.slider(f"{label} edge of the preview, pixels", 0, spare, spare // 2, **upload.own(label)) if spare > 0 else 0
    )


def choose_scene() -> Scene:
    source, scenes = linked.selectbox("Scene", [SYNTHETIC, IMAGES, VIDEO], key="scene"), cache("scenes", 3)
    if source == SYNTHETIC:
        return built_in_scene(sliders.whole("Frame", "frame", 1, SCENE_FRAMES, SCENE_FRAMES // 2 + 1) - 1)
    if source == IMAGES:
        files = [uploader(f"The {name}", f"{name}_file", MAX_MEGABYTES) for name in ("frame", "background")]
        uploads, pictures = list(filter(None, files)), []
        for each in uploads:
            with reading(each):
                pictures.append(scenes.fetch(each.identity, _picture, each).pixels)
        if len(uploads) < 2:
            advice = "Upload two pictures from a fixed camera: one with something in it, and one"
            raise NothingToShow(f"{advice} without.")
        (frame, background), index = pictures, 0
    else:
        if (video := uploader("A short AVI, MP4, MOV, WebM or GIF", "video_file", MAX_VIDEO_MEGABYTES)) is None:
            advice = "Upload a short video from a fixed camera. Its median frame is the background."
            raise NothingToShow(advice)
        host, uploads = PageHost(), [video]
        with reading(video):
            frames = scenes.fetch(video.identity, read_video, video.opened(), host.ticker("Reading"))
        host.clear()
        st.caption(f"Kept {len(frames)} frames of {frames.shape[2]} × {frames.shape[1]} pixels, at even times.")
        index = st.slider("Frame", 1, len(frames), len(frames) // 2, **video.own("frame")) - 1
        frame, background = frames[index], scenes.fetch((video.identity, "median"), median_background, frames)
    with st.expander("Crop"):
        ways = "Left to right", "Top to bottom"
        across, down = (st.slider(f"{way}, %", 0, 100, (0, 100), **uploads[0].own(way)) for way in ways)
    with reading(*uploads, mend="Replace a file, or change the crop."):
        identity = tuple(each.identity for each in uploads), index, across, down
        return Scene(identity, *small_pair(frame, background, across, down))
