"""A file uploader whose file outlives a visit to another page."""

from dataclasses import dataclass

import streamlit as st

from pages.components import room
from pages.components.sheet import sheet
from pages.components.text import plain
from sparsecore.io.source import SHARED_MEGABYTES

_QUICKLY_READ = 200_000  # bytes


@dataclass(frozen=True)
class Upload:
    identity: str
    name: str
    content: bytes


def allowed(megabytes: int) -> int:
    return min(megabytes, SHARED_MEGABYTES) if room.IS_SHARED else megabytes


def kept_upload(label: str, key: str, megabytes: int) -> Upload | None:
    def remember() -> None:
        file = st.session_state[key]
        st.session_state[f"kept:{key}"] = file and Upload(file.file_id, file.name, file.getvalue())

    shown = st.file_uploader(label, key=key, on_change=remember, max_upload_size=allowed(megabytes))
    upload = st.session_state.get(f"kept:{key}")
    if upload and shown is None:
        st.caption(f"Still using {plain(upload.name)}.")
    if upload:
        sheet().left_behind.append("an uploaded file, nor the settings that go with it")
        if len(upload.content) > _QUICKLY_READ:
            room.take_turn()
    st.caption("A file does not travel with the link." if upload else "A link cannot bring a file; upload it here.")
    return upload
