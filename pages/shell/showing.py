"""Draw a section of a view, each part as soon as it is computed, in its place on the page."""

import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext
from functools import partial
from typing import Any
from uuid import uuid4

import orjson

from pages.shell import common, exports, layout, memory, room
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

_TICK_EVERY = 0.25  # seconds

# Is given the ``customdata`` of the point that was clicked.
OnClick = Callable[[Any], None]


class PageHost(Host):
    """Streamlit can stop a run only while it draws something, so drawing progress is also what lets work be stopped."""

    def __init__(self) -> None:
        self.previews: dict[str, Any] = {}  # the slot that a main picture's preview has taken, by its key
        self.restart()

    def restart(self) -> None:
        self._began = self._ticked = self._previewed = time.monotonic()

    def cache(self, name: str, size: int) -> Cache:
        return memory.visitor_cache(name, size)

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
            draw(layout.place("status"))

    def preview(self, draw: Callable[[], Figure], alt: str, after: float = 0.7) -> None:
        """It stands in for the first main picture, until that is drawn."""
        self.ticker("Working")()
        state = page_state()
        is_wanted = state.main and state.main[0] not in state.drawn
        if is_wanted and time.monotonic() - self._previewed >= after:
            if (key := state.main[0]) not in self.previews:
                self.previews[key] = state.homes[key].empty()
            with self.previews[key]:
                # Streamlit refuses a key that it has already seen in this run.
                draw_chart(Chart(f"preview{uuid4().hex}", draw(), alt), is_main=True)
            self._previewed = time.monotonic()

    def clear(self) -> None:
        layout.place("status").empty()


def page_host() -> Any:
    """For a page that has to compute before it can draw its controls."""
    return reader.host if (reader := link_reader()) else PageHost()


def draw_chart(chart: Chart, section: str = "", on_click: OnClick | None = None, *, is_main: bool = False) -> None:
    """A main picture takes its height from the window."""
    state = page_state()
    is_small = chart.key in state.homes and not is_main
    figure = enlarged(chart.figure) if state.large and not is_small else chart.figure
    description: dict[str, Any] = {"key": chart.key, "section": section, "alt": chart.alt, "figure": figure.described()}
    description |= {"grip": state.grips.get(chart.key), "is_clickable": bool(on_click), "is_main": is_main}
    # Streamlit keeps each past chart's callback, so it must not hold the figure.
    clicks = {"on_clicked_change": partial(_clicked, chart.key, on_click)} if on_click else {}
    # As bytes, which Streamlit passes on without encoding them again.
    mount("chart", chart.key, orjson.dumps(description), **clicks)


def _clicked(key: str, on_click: OnClick) -> None:
    on_click(st.session_state[key].get("clicked"))


def show(section: Section, settings: Any, clicks: Mapping[str, OnClick] | None = None) -> None:
    """``clicks`` has what to do when a point or a row is clicked, by the key of its chart or table."""
    state = page_state()
    if link_reader():
        state.sections.append((section, settings))
        return
    if state.hidden:
        return
    host = PageHost()
    pins = Pins({}) if state.left_behind else Pins.of(state.route, present_query(), host)

    def place(part: Chart | Table) -> None:
        if isinstance(part, Table):
            _draw_table(part, (clicks or {}).get(part.key))
        else:
            place_chart(part)

    def place_chart(chart: Chart) -> None:
        if state.step and state.step.charts and chart.key not in state.homes:
            return
        is_beside = chart.key in state.homes and chart.key not in state.main
        charts = [chart] if is_beside else pins.applied(chart, section.__name__, host)
        draw = partial(draw_chart, section=section.__name__, on_click=(clicks or {}).get(chart.key))
        (_place_on_first_screen if chart.key in state.homes else _place_here)(charts, draw, host)
        for each in charts:
            state.view.add(each)
            state.drawn.append(each.key)

    try:
        is_common = room.IS_SHARED and state.follows_drag and not (state.left_behind or exports.are_open())
        _draw(common.computed_once(section, settings, host) if is_common else section(settings, host), host, place)
    except ValueError as error:
        layout.place("notices").error(plain(error))
        raise NothingToShow from None
    host.clear()


def _place_here(charts: list[Chart], draw: Callable[..., None], host: PageHost) -> None:
    for chart in charts:
        if chart.question:
            st.header(chart.question, anchor=False)
        if chart.answer:
            st.markdown(layout.marked(chart.answer))
        draw(chart)
        if chart.caption:
            st.caption(layout.marked(chart.caption))


def _place_on_first_screen(charts: list[Chart], draw: Callable[..., None], host: PageHost) -> None:
    """The first is the chart itself, and any others are its pinned copies."""
    state, chart = page_state(), charts[0]
    is_main = chart.key in state.main
    if is_main and state.is_abreast:
        if preview := host.previews.pop(chart.key, None):
            preview.empty()
        state.homes[chart.key].caption(f"**{chart.question}**")
    elif is_main and chart.answer:
        layout.answer(chart.answer)
    with host.previews.pop(chart.key, None) or state.homes[chart.key]:
        draw(chart, is_main=is_main)
    with state.homes[chart.key]:
        for pinned in charts[1:]:
            st.caption(pinned.answer)
            draw(pinned, is_main=True)
    if chart.caption:
        place = layout.place("below" if state.is_abreast else "reading") if is_main else state.homes[chart.key]
        place.caption(layout.marked(chart.caption))


def _row_chosen(key: str, on_click: OnClick) -> None:
    for row in st.session_state[key]["selection"]["rows"]:
        on_click(row)


def _draw_table(table: Table, on_click: OnClick | None) -> None:
    state = page_state()
    with state.homes.get(table.key) or nullcontext():
        if table.is_data:
            bar = st.column_config.ProgressColumn(min_value=0, max_value=1, format="%.3f")
            key = f"rows_of_{table.key}"
            choice: Any = (
                {"key": key, "on_select": partial(_row_chosen, key, on_click), "selection_mode": "single-row"}
                if on_click
                else {}
            )
            st.dataframe(table.frame, hide_index=True, column_config=dict.fromkeys(table.probabilities, bar), **choice)
        else:
            st.container(key=table.key).table(table.frame)
    if table.caption:
        (layout.place("reading") if table.key in state.main else st).caption(layout.marked(table.caption))


def _draw(parts: Iterable[Part], host: PageHost, place: Callable[[Chart | Table], None]) -> None:
    for part in parts:
        page_state().view.add(part)
        host.restart()
        match part:
            case Chart() | Table():
                place(part)
            case Text("", style):
                (layout.place("notices") if style == "warning" else st).empty()
            case Text(body, "answer"):
                layout.answer(body)
            case Text(body, "warning"):
                layout.place("notices").warning(body)
            case Text(body, "markdown" | "caption" as style):
                getattr(st, style)(layout.marked(body))
            case Text(body, "subheader"):
                st.header(body, anchor=False)
            case Text(body, style):
                getattr(st, style)(body, **({"language": "bash"} if style == "code" else {}))
            case Download():
                st.download_button(part.label, part.write, part.file_name, on_click="ignore")
            case Folded():
                with st.expander(part.title):
                    _draw(part.parts, host, place)
            case SideBySide():
                columns = st.columns(part.widths, gap="medium", vertical_alignment=part.alignment)
                for column, inside in zip(columns, (part.left, part.right), strict=True):
                    with column:
                        _draw(inside, host, place)
