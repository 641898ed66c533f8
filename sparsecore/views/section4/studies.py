"""The settings of Section 4, and each prior's study of them, which is kept between runs."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from typing import Any

from sparsecore.catalogue import CARDS
from sparsecore.catalogue.card import Card
from sparsecore.catalogue.ranges import ALPHA, BOUND, A, B, D
from sparsecore.experiments.properties import LEAST_REACH, Study
from sparsecore.experiments.structures import EXAMPLE, Structure
from sparsecore.shrinkage.sampling import FOR_PICTURES, QUICK
from sparsecore.views.host import Cache, Host
from sparsecore.views.wording import plain
from sparsecore.views.workers import Workers

MRF, INDEPENDENT = CARDS["continuous-markov-field"], CARDS["generalised-beta"]


@dataclass(frozen=True)
class Settings:
    """``variables`` are the three whose κ are shown. ``held`` has an observation of every variable.

    The chart named ``first`` is computed before the others.
    """

    structure: Structure = EXAMPLE
    variables: tuple[int, ...] = (0, 1, 2)
    held: tuple[float, ...] = (1, 1, 1)
    scp: Card = CARDS["continuous-set-cover"]
    gcp: Card = CARDS["continuous-group-counting"]
    seed: int = 0
    a: float = A.start
    b: float = B.start
    d: float = D.start
    alpha: float = ALPHA.start
    bound: float = BOUND.start
    y_max: float = 10
    kappa1: float = 0.1
    kappa2: float = 0.8
    difference: bool = False
    first: str = "profiles"
    scale: float = 1.0  # of the set cover horseshoe

    @property
    def cards(self) -> tuple[Card, ...]:
        return self.scp, self.gcp, MRF, INDEPENDENT

    @property
    def names(self) -> list[str]:
        return [self.structure.labels[i] for i in self.variables]

    @property
    def questions(self) -> dict[str, str]:
        """By the key of the chart that answers each."""
        one, two, three = map(plain, self.names)
        return {
            "profiles": "Is noise removed, and a large signal left alone?",
            "explain_away": f"Does variable {one} say anything about variable {three}?",
            "joint": f"Do variables {one} and {two} shrink together?",
        }

    @property
    def is_sampled(self) -> bool:
        return any(self.prior(card).needs_sampling(self.structure.matching.incidence) for card in self.cards)

    @property
    def is_bounded(self) -> bool:
        """Whether any picture depends on the bound."""
        prior, incidence = self.prior(self.gcp), self.structure.matching.incidence
        return not (prior.is_proper(incidence, observed=True) and prior.is_proper(incidence, held=self.variables[:2]))

    def prior(self, card: Card) -> Any:
        return card.build(self.structure.groups, vars(self))


class Results:
    """The results of one run. Each prior has one study, so that its panels share their samples."""

    def __init__(self, settings: Settings, host: Host) -> None:
        self.settings, self.host, self._cache = settings, host, host.cache("section4", 200)
        self._workers = Workers(host.ticker("The groups form loops, so this is sampled; drawing more samples"))
        self._studies = Cache()

    def study(self, prior: Any, effort: int) -> Study:
        variables, seed, is_coarse = self.settings.variables, self.settings.seed, bool(self.host.dragged)
        incidence = self.settings.structure.matching_for(prior).incidence
        return self._studies.fetch(
            (prior, effort), Study, prior, incidence, variables, seed, effort, self._workers.tick, is_coarse
        )

    def of_all(
        self, method: str, *arguments: Any, effort: int = FOR_PICTURES, cards: Collection[Card] = ()
    ) -> dict[Card, Any]:
        """What a method of ``Study`` gives for each of these priors, by default all."""
        effort, keys, sampled = QUICK if self.host.dragged else effort, {}, dict[object, Any]()
        for card in cards or self.settings.cards:
            study = self.study(self.settings.prior(card), effort)
            asked = study.prior, self.settings.structure.size, study.variables, study.seed, method, arguments
            key = keys[card] = asked, study.is_coarse, study.sampled and effort
            if not study.sampled:
                self._cache.fetch(key, getattr(study, method), *arguments)
            elif key not in self._cache:
                sampled[key] = partial(getattr(study, method), *arguments)
        self._cache.update(self._workers.run(sampled))
        return {card: self._cache[key] for card, key in keys.items()}

    def profiles(self, effort: int = FOR_PICTURES, cards: Collection[Card] = ()) -> dict[Card, Any]:
        reach = max(self.settings.y_max, LEAST_REACH)
        return self.of_all("profiles", self.settings.held, reach, effort=effort, cards=cards)
