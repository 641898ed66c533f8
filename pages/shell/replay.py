"""Work out what a link shows, by running its page's script with nothing drawn."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import CodeType
from typing import Any

from pages.shell.state import PageState, page_state
from pages.shell.surface import reading_link
from sparsecore.views.course import TOPICS, Topic
from sparsecore.views.host import Host, NothingToShow
from sparsecore.views.parts import Chart, View, flattened

ROOT = Path(__file__).parents[2]


def script_of(topic: Topic) -> str:
    return f"pages/{topic.route.replace('-', '_') or 'home'}.py"


@cache
def _compiled(route: str) -> CodeType:
    [path] = (ROOT / script_of(each) for each in TOPICS if each.route == route)
    return compile(path.read_text("utf-8"), path, "exec")


@dataclass(frozen=True)
class OpenedLink:
    """A page whose controls have been read. Nothing is computed until it is asked for."""

    state: PageState
    controls: dict[str, tuple[str, Any]]  # the label and the value of each, by key
    host: Host

    @classmethod
    def of(cls, route: str, query: str, host: Host) -> "OpenedLink":
        with reading_link(query, host):
            with suppress(NothingToShow):
                exec(_compiled(route), {"__name__": "__page__"})
            state = page_state()
        controls = {key: (each.label, each.value) for key, each in state.choices.items()}
        return cls(state, controls | {key: (each.label, value) for key, (each, value) in state.sliders.items()}, host)

    def charts(self, section: str, keys: set[str]) -> dict[str, Chart]:
        """Those of these charts that a section has. It is computed no further than the last of them."""
        found: dict[str, Chart] = {}
        for compute, settings in (each for each in self.state.sections if each[0].__name__ == section):
            for part in flattened(compute(settings, self.host)):
                if isinstance(part, Chart) and part.key in keys:
                    found[part.key] = part
                if len(found) == len(keys):
                    break
        return found

    def view(self, until: Collection[str] = (), is_enough: Callable[[View], bool] = lambda _: False) -> View:
        """The whole page, or as much of it as has these charts and tables, or is enough."""
        collected = View()
        parts = flattened(part for compute, settings in self.state.sections for part in compute(settings, self.host))
        with suppress(NothingToShow):
            for part in parts:
                collected.add(part)
                if is_enough(collected):
                    break
                if until and all(key in collected.charts or key in collected.tables for key in until):
                    break
        return collected
