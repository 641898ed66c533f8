"""A file uploader whose file outlives a visit to another page, and what happens when a file cannot be read."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

from pages.shell import room
from pages.shell.state import page_state
from pages.shell.surface import st
from sparsecore.io.source import SHARED_MEGABYTES
from sparsecore.questions import Question
from sparsecore.views.host import BadInput
from sparsecore.views.wording import plain

UPLOAD = "Upload your own"
_QUICKLY_READ = 200_000  # bytes


@dataclass(frozen=True)
class Upload:
    identity: str
    name: str
    content: bytes

    @classmethod
    def of(cls, name: str, content: bytes) -> "Upload":
        """The same file, uploaded again, gets back its settings and its results."""
        return cls(sha256(name.encode() + b"\0" + content).hexdigest()[:32], name, content)

    def opened(self) -> io.BytesIO:
        file = io.BytesIO(self.content)
        file.name = self.name
        return file

    def own(self, control: str) -> dict[str, Any]:
        """Options for a control that belongs to this file: no other file gets its value."""
        return {"key": f"{control}:{self.identity}", "persist_state": "session"}


@contextmanager
def reading(*uploads: Upload | None, mend: str = "Upload another.") -> Iterator[None]:
    """End the page at a ValueError, with its sentence after the names of these files."""
    try:
        yield
    except ValueError as error:
        names = " with ".join(f"**{plain(each.name)}**" for each in uploads if each)
        sentence = f"{error.problem}." if isinstance(error, Question) else str(error)
        raise BadInput(f"{names} cannot be used. {plain(sentence)} {mend}") from None


def uploader(label: str, key: str, megabytes: int) -> Upload | None:
    kept = f"kept:{key}"

    def remember() -> None:
        file = st.session_state[key]
        st.session_state[kept] = file and Upload.of(file.name, file.getvalue())

    limit = min(megabytes, SHARED_MEGABYTES) if room.IS_SHARED else megabytes
    shown = st.file_uploader(label, key=key, on_change=remember, max_upload_size=limit)
    upload = st.session_state.get(kept)
    if upload and shown is None:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(f"Still using {plain(upload.name)}.")
            st.button("Remove", key=f"remove:{key}", on_click=st.session_state.pop, args=(kept, None))
    else:
        st.empty()
    if upload:
        page_state().kept |= page_state().choices.keys()
        page_state().left_behind.append("an uploaded file, nor the settings that go with it")
        if len(upload.content) > _QUICKLY_READ:
            room.take_turn()
    return upload
