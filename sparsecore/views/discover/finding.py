"""The settings of Explain your scores, and the discovery that they lead to, which is made once."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from sparsecore.arrays import Floats
from sparsecore.caveats import collected
from sparsecore.discovery.discovering import discover
from sparsecore.discovery.result import Discovery
from sparsecore.discovery.samples import Samples
from sparsecore.experiments.planting import Planted, as_if_independent, planted_scores, t_test_scores
from sparsecore.groups import Groups
from sparsecore.views.host import BadInput, Host
from sparsecore.views.wording import plain

EXAMPLES = {"Simulated network": "network", "Simulated gene sets": "sets", "Simulated samples": "table"}


@dataclass(frozen=True)
class Simulated:
    example: str = "network"
    strength: float = 2.5
    shuffled: bool = False
    seed: int = 0


@dataclass(frozen=True)
class OwnScores:
    """``identity`` tells these scores and groups from any others. A table has a ``condition`` among its columns."""

    identity: object
    kind: str
    scores: pd.Series | pd.DataFrame = field(compare=False, repr=False)
    groups: Groups | None = field(compare=False, repr=False)
    condition: str | None = None
    covariates: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Settings:
    """``examined`` is the name of the set that is looked at, and ``module`` the number of the module that is drawn."""

    data: Simulated | OwnScores = field(default_factory=Simulated)
    fdr: float = 0.1
    null: str = "auto"
    examined: str | None = None
    module: int = 1
    alternative: str = "two-sided"

    @property
    def kind(self) -> str:
        return self.data.kind if isinstance(self.data, OwnScores) else "z"


def source_of(settings: Settings, host: Host) -> Planted | OwnScores:
    if isinstance(data := settings.data, OwnScores):
        return data
    options = {"shuffled": data.shuffled, "random_state": data.seed}
    return host.cache("planted", 4).fetch(data, planted_scores, data.example, data.strength, **options)


def options_of(settings: Settings, source: Planted | OwnScores) -> dict[str, Any]:
    """The arguments of ``discover`` after the scores and the groups."""
    covariates = list(getattr(source, "covariates", ())) or None
    given = (
        {"kind": settings.kind}
        if source.condition is None
        else {"condition": source.condition, "covariates": covariates}
    )
    return given | {"null": settings.null, "alternative": settings.alternative}


def _identity(settings: Settings) -> object:
    return getattr(settings.data, "identity", settings.data)


@collected()
def found_by(settings: Settings, host: Host) -> Discovery:
    source, tick = source_of(settings, host), host.ticker("Fitting")
    key, options = (_identity(settings), settings.null, settings.alternative), options_of(settings, source)
    try:
        fetch = host.cache("discoveries", 4).fetch
        return fetch(key, discover, source.scores, source.groups, progress=lambda _: tick(), **options)
    except ValueError as error:
        raise BadInput(plain(error)) from None


def samples_of(settings: Settings, host: Host) -> Samples | None:
    if (source := source_of(settings, host)).condition is None:
        return None
    given = source.scores, source.condition, options_of(settings, source)["covariates"]
    return host.cache("samples", 1).fetch(_identity(settings), Samples.of, *given)


def plain_scores(settings: Settings, host: Host) -> Floats:
    """What a test of each node by itself would go by: for a table, the t test."""
    if samples := samples_of(settings, host):
        z = host.cache("t tests", 1).fetch(
            _identity(settings), t_test_scores, samples.values.to_numpy(), samples.in_second
        )
        return np.where(samples.tested, z, np.nan)
    found = found_by(settings, host)
    return (found.scores - found.null[0]) / found.null[1]


def independent_p_values(settings: Settings, host: Host) -> Floats:
    """Of each set, for a table."""
    return as_if_independent(plain_scores(settings, host), found_by(settings, host)._holds())
