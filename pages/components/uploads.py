"""A file uploader whose file outlives a visit to another page."""

from dataclasses import dataclass

import streamlit as st

from pages.components.text import plain


@dataclass(frozen=True)
class Upload:
    identity: str
    name: str
    content: bytes


def kept_upload(label: str, key: str, megabytes: int) -> Upload | None:
    def remember() -> None:
        file = st.session_state[key]
        st.session_state[f"kept:{key}"] = file and Upload(file.file_id, file.name, file.getvalue())

    shown = st.file_uploader(label, key=key, on_change=remember, max_upload_size=megabytes)
    upload = st.session_state.get(f"kept:{key}")
    if upload and shown is None:
        st.caption(f"Still using {plain(upload.name)}.")
    return upload
