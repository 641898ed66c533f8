"""A pin is the link of the page as it stood. Each is kept in the present link, as a ``pin`` parameter."""

from dataclasses import dataclass
from typing import Any, Self
from urllib.parse import parse_qsl, urlencode

from pages.shell.replay import OpenedLink
from pages.shell.surface import st
from sparsecore.io.lessons import NOT_SETTINGS
from sparsecore.io.source import brief
from sparsecore.views.host import Host, NothingToShow
from sparsecore.views.parts import Chart
from sparsecore.views.pins import MOST_PINS, with_pins

_NOT_PINNED = ("pin", *NOT_SETTINGS)


def present_query() -> str:
    return urlencode([(key, value) for key in st.query_params for value in st.query_params.get_all(key)])


def pin() -> None:
    kept = [each for each in parse_qsl(present_query(), keep_blank_values=True) if each[0] not in _NOT_PINNED]
    # The question mark keeps the pin of a page's defaults from being empty.
    st.query_params["pin"] = list(dict.fromkeys([*st.query_params.get_all("pin"), f"?{urlencode(kept)}"]))[-MOST_PINS:]


def clear() -> None:
    st.query_params.pop("pin", None)


def _label(number: int, then: OpenedLink, now: OpenedLink) -> str:
    def written(label: str, value: Any) -> str:
        value = ", ".join(value) or "none" if isinstance(value, list) else value
        return f"{label.rpartition(', ')[2]} = {value:.4g}" if isinstance(value, float) else f"{label}: {value}"

    changed = [
        written(*each) for key, each in then.controls.items() if key != "picture" and each != now.controls.get(key)
    ]
    return brief(f"Pin {number}" + (f" ({'; '.join(changed)})" if changed else ""), 60)


@dataclass(frozen=True)
class Pins:
    by_label: dict[str, OpenedLink]

    @classmethod
    def of(cls, route: str, query: str, host: Host) -> Self:
        queries = [value.removeprefix("?") for key, value in parse_qsl(query) if key == "pin"][-MOST_PINS:]
        pages = [OpenedLink.of(route, each, host) for each in queries]
        now = OpenedLink.of(route, query, host) if pages else None
        return cls({_label(number, each, now): each for number, each in enumerate(pages, 1) if now})

    def applied(self, chart: Chart, section: str, host: Host) -> list[Chart]:
        """A pin whose page did not have this chart is passed over."""
        pinned: dict[str, Chart] = {}
        for label, page in self.by_label.items():
            try:
                found = OpenedLink(page.state, page.controls, host).charts(section, {chart.key})
            except (NothingToShow, ValueError):
                continue
            pinned |= {label: found[chart.key]} if found else {}
        return with_pins(chart, pinned)
