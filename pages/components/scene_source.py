"""The controls that choose a frame and its background."""

import io
from dataclasses import dataclass

import streamlit as st

from pages.components import controls
from pages.components.image_source import uploaded_image
from pages.components.memory import Kept
from pages.components.progress import ticker
from pages.components.text import stop_on_bad_input
from pages.components.uploads import kept_upload
from sparsecore.arrays import Floats
from sparsecore.experiments.background import synthetic_scene
from sparsecore.imaging.foreground import median_background, small_pair
from sparsecore.io.source import MAX_MEGABYTES
from sparsecore.io.video import MAX_VIDEO_MEGABYTES, read_video

SYNTHETIC, IMAGES, VIDEO = SOURCES = ("Synthetic scene", "Your two images", "Your video")


@dataclass(frozen=True, eq=False)
class Scene:
    identity: tuple[object, ...]
    frame: Floats
    background: Floats
    built_in_frame: int | None = None


def choose_scene() -> Scene | str:
    """The chosen scene, or a sentence on what is still needed."""
    source = st.selectbox("Scene", SOURCES, key="scene", **controls.LINKED)
    if source == SYNTHETIC:
        frames, background = synthetic_scene()
        index = st.slider("Frame", 1, len(frames), len(frames) // 2 + 1, key="frame", **controls.LINKED) - 1
        return Scene((source, index), *small_pair(frames[index], background), index)

    kept = Kept("scenes", 3)
    if source == IMAGES:
        uploads = [kept_upload(f"The {name}", f"{name}_file", MAX_MEGABYTES) for name in ("frame", "background")]
        if not all(uploads):
            return "Upload two pictures from a fixed camera in the sidebar: one with something in it, and one without."
        identity: tuple[object, ...] = tuple(each.identity for each in uploads if each)
        with stop_on_bad_input(st.sidebar.empty()):
            frame, background = (kept.get(each.identity, uploaded_image, each) for each in uploads if each)
    else:
        upload = kept_upload("A short AVI, MP4, MOV, WebM or GIF", "video_file", MAX_VIDEO_MEGABYTES)
        if upload is None:
            return "Upload a short video from a fixed camera in the sidebar. Its median frame is the background."
        status = st.empty()
        with stop_on_bad_input(status):
            frames = kept.get(upload.identity, read_video, io.BytesIO(upload.content), ticker(status, "Reading"))
        status.empty()
        index = st.slider("Frame", 1, len(frames), len(frames) // 2) - 1
        identity = (upload.identity, index)
        frame, background = frames[index], kept.get((upload.identity, "median"), median_background, frames)
    with st.expander("Crop"):
        across, down = (st.slider(f"{label}, %", 0, 100, (0, 100)) for label in ("Left to right", "Top to bottom"))
    with stop_on_bad_input(st.empty()):
        return Scene((*identity, across, down), *small_pair(frame, background, across, down))
