"""What a page's script draws on: Streamlit, or a stand-in that draws nothing and reads each control from a link.

So one script says what a link means for the page, for a drag, for a pin and for the exported site. The stand-in has
no session, and so no uploads.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, Self
from urllib.parse import parse_qs

import streamlit

from sparsecore.views.host import Host


class _Undrawn:
    """Any element or container. It is false, as a button that nobody has pressed is."""

    def __getattr__(self, name: str) -> Any:
        return self

    def __call__(self, *arguments: Any, **options: Any) -> Self:
        return self

    def __bool__(self) -> bool:
        return False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        return None

    def columns(self, widths: int | Sequence[float], **options: Any) -> list[Self]:
        return [self] * (widths if isinstance(widths, int) else len(widths))


class LinkReader(_Undrawn):
    """As on the page, a value that a control does not offer gives way to its default."""

    def __init__(self, query: str, host: Host) -> None:
        self.asked, self.host = parse_qs(query, keep_blank_values=True), host
        self.query_params = {key: values[-1] for key, values in self.asked.items()}
        self.session_state: dict[str, Any] = {}

    def __bool__(self) -> bool:
        return True

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return _Undrawn()

    def _value(self, label: str, start: Any, convert: Any, key: str = "", bind: str = "", **look: Any) -> Any:
        given = convert(self.asked[key]) if bind and key in self.asked else None
        return self.session_state.get(key, start) if given is None else given

    def selectbox(self, label: str, options: Sequence[str], index: int | None = 0, **more: Any) -> Any:
        start = None if index is None else list(options)[index]
        return self._value(label, start, lambda asked: asked[-1] if asked[-1] in options else None, **more)

    radio = selectbox

    def multiselect(self, label: str, options: Sequence[str], default: Any = (), **more: Any) -> Any:
        def offered(asked: list[str]) -> list[str] | None:
            kept = [each for each in dict.fromkeys(asked) if each in options][: more.get("max_selections")]
            return kept if kept or asked == [""] else None

        return self._value(label, list(default or ()), offered, **more)

    def pills(self, label: str, options: Sequence[str], default: Any = None, **more: Any) -> Any:
        if more.get("selection_mode") == "multi":
            return self.multiselect(label, options, default, **more)
        return self.selectbox(label, options, None if default is None else list(options).index(default), **more)

    segmented_control = pills

    def toggle(self, label: str, value: bool = False, **more: Any) -> Any:
        return self._value(label, value, lambda asked: {"true": True, "false": False}.get(asked[-1].lower()), **more)

    def number_input(self, label: str, low: Any = None, high: Any = None, value: Any = None, **more: Any) -> Any:
        def whole(asked: list[str]) -> int | None:
            return int(asked[-1]) if asked[-1].isdecimal() and low <= float(asked[-1]) <= high else None

        return self._value(label, value, whole, **more)

    def file_uploader(self, *arguments: Any, **options: Any) -> None:
        return None


_reader: ContextVar[LinkReader | None] = ContextVar("reader", default=None)


def link_reader() -> LinkReader | None:
    """The stand-in, if it is in use."""
    return _reader.get()


@contextmanager
def reading_link(query: str, host: Host) -> Iterator[LinkReader]:
    token = _reader.set(reader := LinkReader(query, host))
    try:
        yield reader
    finally:
        _reader.reset(token)


class _Surface:
    def __getattr__(self, name: str) -> Any:
        return getattr(streamlit if (reader := link_reader()) is None else reader, name)


if TYPE_CHECKING:
    st = streamlit
else:
    st = _Surface()
