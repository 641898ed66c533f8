"""A file uploader whose file outlives a visit to another page, and what happens when a file cannot be read."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from pages.shell import room
from pages.shell.state import page_state
from pages.shell.surface import st
from sparsecore.io.source import SHARED_MEGABYTES
from sparsecore.views.host import NothingToShow
from sparsecore.views.wording import plain

UPLOAD = "Upload your own"
_QUICKLY_READ = 200_000  # bytes


@dataclass(frozen=True)
class Upload:
    identity: str
    name: str
    content: bytes

    def opened(self) -> io.BytesIO:
        file = io.BytesIO(self.content)
        file.name = self.name
        return file


@contextmanager
def reading(advice: str = "There is nothing to show yet; the message beside the control says why.") -> Iterator[None]:
    """Show a ValueError's sentence here, and end the page with the advice, which may quote it as ``{error}``."""
    try:
        yield
    except ValueError as error:
        st.error(plain(error))
        raise NothingToShow(advice.format(error=plain(error))) from None


def allowed(megabytes: int) -> int:
    return min(megabytes, SHARED_MEGABYTES) if room.IS_SHARED else megabytes


def uploader(label: str, key: str, megabytes: int) -> Upload | None:
    def remember() -> None:
        file = st.session_state[key]
        st.session_state[f"kept:{key}"] = file and Upload(file.file_id, file.name, file.getvalue())

    shown = st.file_uploader(label, key=key, on_change=remember, max_upload_size=allowed(megabytes))
    upload = st.session_state.get(f"kept:{key}")
    if upload and shown is None:
        st.caption(f"Still using {plain(upload.name)}.")
    if upload:
        page_state().left_behind.append("an uploaded file, nor the settings that go with it")
        if len(upload.content) > _QUICKLY_READ:
            room.take_turn()
    st.caption("A file does not travel with the link." if upload else "A link cannot bring a file; upload it here.")
    return upload
