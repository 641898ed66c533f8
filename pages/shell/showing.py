"""Draw a section of a view, each part as soon as it is computed, with progress in the place where it will go."""

import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext
from functools import partial
from typing import Any
from uuid import uuid4

import orjson

from pages.shell import memory, room
from pages.shell.components import mount
from pages.shell.pins import Pins, present_query
from pages.shell.state import page_state
from pages.shell.surface import link_reader, st
from sparsecore.arrays import Callback
from sparsecore.plots.figure import Figure
from sparsecore.plots.frame import enlarged
from sparsecore.views.host import Cache, Host, NothingToShow
from sparsecore.views.parts import Chart, Download, Folded, Part, Section, SideBySide, Table, Text
from sparsecore.views.wording import plain

_TEXT_OPTIONS: dict[str, Any] = {"subheader": {"anchor": False}, "code": {"language": "bash"}}
_TICK_EVERY = 0.25  # seconds

# Is given the ``customdata`` of the point that was clicked.
OnClick = Callable[[Any], None]


class PageHost(Host):
    """Streamlit can stop a run only while it draws something, so drawing progress is also what lets work be stopped.

    Progress goes in ``status`` if there is one. Otherwise it takes a slot, which the next part then fills.
    """

    def __init__(self, status: Any = None) -> None:
        self.status, self.slots = status, list[Any]()
        self._restart()

    def _restart(self) -> None:
        self._began = self._ticked = self._previewed = time.monotonic()

    def cache(self, name: str, size: int) -> Cache:
        return memory.cache(name, size)

    def take_turn(self) -> None:
        room.take_turn()

    def ticker(self, label: str) -> Callback:
        return lambda: self._report(lambda place: place.caption(f"{label}… {time.monotonic() - self._began:.0f} s"))

    def progress(self, share: float, label: str) -> None:
        self._report(lambda place: place.progress(share, label))

    def _report(self, draw: Callable[[Any], object]) -> None:
        room.give_way()
        if time.monotonic() - self._ticked > _TICK_EVERY:
            self._ticked = time.monotonic()
            is_under_preview = self._previewed > self._began
            draw(self.status or self._slot(1 if is_under_preview else 0))

    def preview(self, draw: Callable[[], Figure], alt: str, after: float = 0.7) -> None:
        room.give_way()
        if time.monotonic() - self._previewed >= after:
            # Streamlit refuses a key that it has already seen in this run.
            draw_chart(Chart(f"preview{uuid4().hex}", draw(), alt), self._slot(0))
            self._previewed = time.monotonic()

    def _slot(self, index: int) -> Any:
        self.slots += [st.empty() for _ in range(len(self.slots), index + 1)]
        return self.slots[index]

    def next_place(self) -> Any:
        self._restart()
        return self.slots.pop(0) if self.slots else st

    def clear(self) -> None:
        for slot in filter(None, [self.status, *self.slots]):
            slot.empty()


def page_host(status: Any = None) -> Any:
    """For a page that has to compute before it can draw its controls."""
    return reader.host if (reader := link_reader()) else PageHost(status)


def draw_chart(chart: Chart, place: Any, section: str = "", on_click: OnClick | None = None) -> None:
    state = page_state()
    figure, grip = enlarged(chart.figure) if state.large else chart.figure, state.grips.get(chart.key)
    description: dict[str, Any] = {"key": chart.key, "section": section, "alt": chart.alt, "figure": figure.described()}
    description |= {"grip": grip, "is_clickable": bool(on_click)}
    # Streamlit keeps each past chart's callback, so it must not hold the figure.
    clicks = {"on_clicked_change": partial(_clicked, chart.key, on_click)} if on_click else {}
    with nullcontext() if place is st else place:
        # As bytes, which Streamlit passes on without encoding them again.
        mount("chart", chart.key, orjson.dumps(description), **clicks)


def _clicked(key: str, on_click: OnClick) -> None:
    on_click(st.session_state[key].get("clicked"))


def show(section: Section, settings: Any, status: Any = None, clicks: Mapping[str, OnClick] | None = None) -> None:
    """``clicks`` has what to do when a point is clicked, by the key of the chart."""
    if link_reader():
        page_state().sections.append((section, settings))
        return
    if page_state().hidden:
        return
    host = PageHost(status)
    pins = Pins({}) if page_state().left_behind else Pins.of(page_state().route, present_query(), host)

    def place_chart(chart: Chart) -> None:
        for each in pins.applied(chart, section.__name__, host):
            page_state().view.add(each)
            draw_chart(each, host.next_place(), section.__name__, (clicks or {}).get(each.key))
            if each.caption:
                host.next_place().caption(each.caption)

    try:
        _draw(section(settings, host), host, place_chart)
    except ValueError as error:
        host.clear()
        st.error(plain(error))
        raise NothingToShow from None
    host.clear()


def _draw(parts: Iterable[Part], host: PageHost, place_chart: Callable[[Chart], None]) -> None:
    for part in parts:
        page_state().view.add(part)
        match part:
            case Chart():
                place_chart(part)
            case Table(is_data=True):
                bar = st.column_config.ProgressColumn(min_value=0, max_value=1, format="%.3f")
                bars = dict.fromkeys(part.probabilities, bar)
                host.next_place().dataframe(part.frame, hide_index=True, column_config=bars)
            case Table():
                host.next_place().container(key=part.key).table(part.frame)
            case Text(""):
                host.next_place().empty()
            case Text(body, style):
                getattr(host.next_place(), style)(body, **_TEXT_OPTIONS.get(style, {}))
            case Download():
                host.next_place().download_button(part.label, part.write, part.file_name, on_click="ignore")
            case Folded():
                with host.next_place().expander(part.title):
                    _draw(part.parts, host, place_chart)
            case SideBySide():
                columns = host.next_place().columns(part.widths, gap="medium", vertical_alignment=part.alignment)
                for column, inside in zip(columns, (part.left, part.right), strict=True):
                    with column:
                        _draw(inside, host, place_chart)
        if isinstance(part, Table) and part.caption:
            host.next_place().caption(part.caption)
