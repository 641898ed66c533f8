"""What the site shows. An exhibit is a link to a page of the app, computed over a grid of some of its sliders."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import product
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from pages.shell.replay import OpenedLink
from pages.site import markup
from sparsecore.catalogue.card import Card
from sparsecore.views.host import Host
from sparsecore.views.hyperparameters import parameters_of
from sparsecore.views.parts import Chart, Table, Text

_MOST_OPTIONS = 4


@dataclass(frozen=True)
class Exhibit:
    """``parts`` are keys of charts and tables; none means every chart.

    ``sliders`` gives each one's number of stops. It may also name a switch or a short list, which offers all its
    values.
    """

    heading: str
    link: str
    parts: tuple[str, ...] = ()
    sliders: Mapping[str, int] = field(default_factory=dict)
    is_checked: bool = False  # the whole page is computed, so that none of its warnings is missed
    section: str = ""  # the only one to compute, if any

    def opened(self, host: Host, moved: Mapping[str, object] | None = None) -> OpenedLink:
        address = urlsplit(self.link)
        query = urlencode([*parse_qsl(address.query, keep_blank_values=True), *(moved or {}).items()])
        page = OpenedLink.of(address.path.strip("/"), query, host)
        page.state.sections[:] = [each for each in page.state.sections if self.section in ("", each[0].__name__)]
        return page

    def _shown(self, page: OpenedLink) -> list[Chart | Table | Text]:
        view = page.view(() if self.is_checked else self.parts)
        everything: dict[str, Chart | Table] = {**view.tables, **view.charts}
        shown = [everything[key] for key in self.parts or view.charts if key in everything]
        # A warning, such as that a fit did not converge, comes after the chart that it is about.
        return [*(each for each in view.texts if each.style in ("warning", "answer")), *shown]

    def _controls(self, host: Host) -> dict[str, dict[str, Any]]:
        """Each has a label, its values as a link spells them and as they are shown, and the place where it starts."""
        state, controls = self.opened(host).state, {}
        for key, count in self.sliders.items():
            if key in state.sliders:
                slider, value = state.sliders[key]
                stops = slider.stops(count, value)
                controls[key] = {"label": slider.label, "link": stops, "values": stops, "start": stops.index(value)}
            elif (choice := state.choices.get(key)) and 1 < len(choice.offered) <= _MOST_OPTIONS:
                values = list(choice.offered.values())
                if choice.value in values:
                    shown = [{False: "No", True: "Yes"}.get(each, each) for each in values]
                    controls[key] = {"label": choice.label, "link": list(choice.offered), "values": shown}
                    controls[key] |= {"start": values.index(choice.value), "is_list": True}
        return controls

    def to_html(self, host: Host) -> str:
        controls, frames = self._controls(host), {}
        for stops in product(*(enumerate(each["link"]) for each in controls.values())):
            moved = {key: value for key, (_, value) in zip(controls, stops, strict=True)}
            frames[tuple(place for place, _ in stops)] = self._shown(self.opened(host, moved))
        return markup.exhibit(list(controls.values()), frames)


def of_prior(card: Card) -> list[Exhibit]:
    link = f"/gallery?{urlencode({'prior': card.in_links or card.title})}"
    keys = [
        f"{card.key}.{each.name}" for each in parameters_of(card) if each.name != "bound" or len(card.parameters) == 1
    ]
    n_stops = {1: 13, 2: 7, 3: 4}.get(len(keys), 3)
    return [
        Exhibit("What does it do to an observation?", link, ("card",), dict.fromkeys(keys, n_stops)),
        Exhibit("How does Bayes' rule get there?", link, ("bayes",), {"y": 10, keys[0]: 3}, section="one_observation"),
    ]


_SECTION4 = {"b": 6, "a": 3, "alpha": 3}
_PLANE = {"ls1": 5, "ls2": 7, "rho": 5}
_STRUCTURED = "/geometry?shapes=Group+Lasso&shapes=Group+horseshoe&shapes=Set+cover&shapes=Markov+field"
PAGES = {
    "Geometry": [
        Exhibit("Why do some priors give exact zeros?", "/geometry", ("planes",), _PLANE),
        Exhibit("With both variables in one group", _STRUCTURED, ("planes",), {"ls1": 5, "ls2": 7}),
        Exhibit("Three variables: the norms' unit balls", "/geometry", ("balls",), {"turn": 13}),
    ],
    "Explaining away": [
        Exhibit(
            "Can one group explain another away?",
            "/explaining-away",
            ("competition", "probabilities"),
            {f"y{n}.196e": 7 for n in (1, 2, 3)},
        )
    ],
    "Shrinkage": [
        Exhibit(
            "Is noise removed, and a large signal left alone?", "/section4", ("profiles",), _SECTION4 | {"y_max": 3}
        ),
        Exhibit(
            "Does variable 1 say anything about variable 3?",
            "/section4?picture=Explaining+away",
            ("explain_away",),
            _SECTION4,
        ),
        Exhibit("Do variables 1 and 2 shrink together?", "/section4?picture=Shrinking+together", ("joint",), _SECTION4),
        Exhibit(
            "What do the two shapes do, over their whole range?",
            "/section4?picture=Map",
            ("plane",),
            {"d": 3, "property": 4},
        ),
    ],
    "Recovery": [
        Exhibit("When do the groups help, and when do they hurt?", "/signal", ("estimates",), {"rows": 8, "stray": 3})
    ],
    "Denoising": [
        Exhibit("Does the wavelet tree help remove noise?", "/denoising?image=Coins", ("pictures",), {"sigma": 4})
    ],
}
