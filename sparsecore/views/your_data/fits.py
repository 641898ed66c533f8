"""The settings of Your data, and the fits that they lead to, each of which is made once."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from sparsecore.catalogue import CARDS
from sparsecore.catalogue.card import Card
from sparsecore.experiments.own_data import Model, model_for
from sparsecore.experiments.recovery import fitted
from sparsecore.experiments.tables import TABLES
from sparsecore.io.datasets import Dataset
from sparsecore.priors.base import Parameter
from sparsecore.reports import fit as answer
from sparsecore.views.host import Host, Item
from sparsecore.views.hyperparameters import Pairs

# These two are fitted again at every move of a control. The chain is given less effort, on which it converges.
FIRST_TABLE, CHAIN_TABLE = "Diabetes", "Synthetic chain"
SENSITIVITY = "Does a setting matter?"


@dataclass(frozen=True)
class Data:
    """``identity`` is a built-in table's name. For any other table it is not a string, and tells it from the rest."""

    identity: object
    dataset: Dataset = field(compare=False, repr=False)

    @property
    def cards(self) -> list[Card]:
        """The priors that can be fitted to it."""
        return [card for card in CARDS.values() if self.dataset.groups or not card.takes_groups]


def built_in(name: str = FIRST_TABLE) -> Data:
    return Data(name, TABLES[name]())


@dataclass(frozen=True)
class Settings:
    """What is not ``fixed`` is learned. ``check`` is a key of ``CHECKS``, and one check holds ``swept`` at ``held``."""

    data: Data = field(default_factory=built_in)
    prior: Card = CARDS["set-cover"]
    fixed: Pairs = ()
    always_in: tuple[str, ...] = ()
    method: str = "auto"
    effort: float = 1
    seed: int = 0
    check: str | None = SENSITIVITY
    swept: Parameter | None = None
    noise: str = "auto"
    fdr: float = 0.1
    held: float | None = None

    @property
    def fit_key(self) -> object:
        return (
            self.data.identity,
            self.prior,
            self.fixed,
            self.always_in,
            self.method,
            self.effort,
            self.seed,
            self.noise,
        )

    @property
    def unfitted(self) -> Model:
        options = {"method": self.method, "effort": self.effort, "random_state": self.seed}
        return model_for(self.data.dataset, self.prior, dict(self.fixed), self.always_in, self.noise, **options)


def is_slow(settings: Settings, host: Host) -> bool:
    """Whether more than a few seconds of fitting are still to do."""
    is_quick = settings.data.identity in (FIRST_TABLE, CHAIN_TABLE) and settings.prior.key in (
        "set-cover",
        "spike-slab",
    )
    return not (is_quick and settings.effort <= 1) and settings.fit_key not in host.cache("fits", 12)


def fitted_model(settings: Settings, host: Host) -> Model:
    X, y, tick = settings.data.dataset.X, settings.data.dataset.numbered_y, host.ticker("Fitting")
    return host.cache("fits", 12).fetch(settings.fit_key, fitted, settings.unfitted, X, y, tick)


def refit(name: object, settings: Settings, host: Host, compute: Callable[..., Item], *arguments: Any) -> Item:
    """``compute`` takes a tick after its arguments."""
    return host.cache("fits", 12).fetch((settings.fit_key, name), compute, *arguments, host.ticker("Refitting"))


def model_by(method: str, settings: Settings, host: Host) -> Model:
    """Enumeration stands in for the sampler, since it has joint draws too."""
    model = fitted_model(settings, host)
    if method == ("gibbs" if model.method_ == "exact" else model.method_):
        return model
    dataset, changed = settings.data.dataset, settings.unfitted.set_params(method=method)
    return refit(method, settings, host, fitted, changed, dataset.X, dataset.y)


def credible_sets(settings: Settings, host: Host) -> answer.Sets:
    return refit("sets", settings, host, answer.sets_of, fitted_model(settings, host), len(settings.data.dataset.y))
