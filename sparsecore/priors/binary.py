"""The base of priors on which variables are on: β_i ~ N(0, slab) if z_i = 1, else β_i = 0 (the paper's §2)."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Self

import numpy as np
from scipy.special import expit, log_expit, logit

from sparsecore.arrays import Floats, Indices
from sparsecore.groups import Incidence
from sparsecore.priors.base import Parameter, Prior, Setting
from sparsecore.priors.factors import FactorGraph, Factors

Values = Mapping[str, float | Floats]
CERTAIN = 1e5  # log-odds that fix a node, yet keep every sum finite

P_ON = Parameter("p_on", "p₀", "Variable rate", domain="(0, 1)", optional=True)
P_GROUP = Parameter("p_group", "π", "Group rate", domain="(0, 1)", per_group=True, optional=True)
P_WITHIN = Parameter("p_within", "ρ", "Rate within a group", domain="(0, 1]", optional=True)
LEAK = Parameter("leak", "λ", "Leak", domain="[0, 1)", optional=True)
COUPLING = Parameter("coupling", "J", "Coupling", domain="[0, ∞)", per_group=True, optional=True)
SLAB_VAR = Parameter("slab_var", "s²", "Slab variance")
NOISE_VAR = Parameter("noise_var", "σ²", "Noise variance")


@dataclass(frozen=True)
class BinaryPrior(Prior):
    """A subclass states its factor graph; message passing and enumeration follow from that.

    Methods take ``values`` rather than reading fields, since those left at None change during a fit.
    """

    is_binary: ClassVar[bool] = True
    # Whether the rates are plain chances, so that the prior needs no normaliser.
    generative: ClassVar[bool] = False

    def stated(self, incidence: Incidence) -> dict[str, Setting]:
        """Each hyperparameter that acts on these groups, with None for one that is to be learned."""
        return {each.name: getattr(self, each.name) for each in self.parameters}

    def graph(self, incidence: Incidence, values: Values) -> FactorGraph:
        """The prior as a factor graph, whose nodes are the variables, then the groups, then any others."""
        raise self._lacks("graph")

    def starting_values(self, incidence: Incidence, fraction_on: float) -> dict[str, float]:
        """Where learning begins, for a first guess at the fraction of variables that are on."""
        raise self._lacks("starting_values")

    def em_step(self, graph: FactorGraph, marginals: Floats, incoming: list[Floats]) -> dict[str, float]:
        """Closed-form updates, apart from a plain rate's. Other parameters are fitted by pseudo-likelihood."""
        return {}


def rate_parameter(prior: type[Prior]) -> Parameter:
    """The hyperparameter that sets how sparse a binary prior is."""
    return P_GROUP if P_GROUP in prior.parameters else P_ON


def group_nodes(incidence: Incidence) -> Indices:
    return incidence.n_variables + np.arange(incidence.n_groups)


def factor_graph(
    incidence: Incidence, *families: Factors, variables: float = 0.0, groups: float | Floats = 0.0
) -> FactorGraph:
    """A graph with the given log-odds on its variable and group nodes, and none on any further nodes."""
    n_nodes = max([incidence.n_variables + incidence.n_groups, *(each.nodes.max() + 1 for each in families)])
    bias = np.zeros(n_nodes)
    bias[: incidence.n_variables] = variables
    bias[group_nodes(incidence)] = np.clip(groups, -CERTAIN, CERTAIN)  # a rate of exactly 0 or 1 has infinite odds
    return FactorGraph(bias, families, incidence.n_variables, incidence.n_groups)


class RatePrior(NamedTuple):
    """A rate's prior, with density ∝ π^(a − 1) · (1 − π)^(b − 1) · (π + knee)^(−tail). The default is uniform."""

    a: float = 1.0
    b: float = 1.0
    tail: float = 0.0
    knee: float = 1.0

    @classmethod
    def sparse(cls, n: int) -> Self:
        """For the share of n things that are on: flat up to about one of them, and then a power law.

        Under a uniform prior, pure noise drives the rate past ½ in many runs. Under an exponential tail, such as that
        of Beta(1, n), a dense truth costs about n in log probability, and can never win. Here it costs under log n.
        """
        return cls(tail=1.5, knee=1 / max(n, 1))

    @classmethod
    def rare(cls, n: int) -> Self:
        """The same power law, except that among a few things most likely none is on."""
        return cls(tail=1.5, knee=min(1 / max(n, 1), (max(n, 1) / 3000) ** 2))

    @classmethod
    def around(cls, mean: float) -> Self:
        """The Beta(1, b) with this mean."""
        return cls(b=(1 - mean) / mean)

    def log_density(self, log_odds: Floats) -> Floats:
        """Of the log-odds, up to a constant."""
        tail = self.tail * np.log(expit(log_odds) + self.knee)
        return self.a * log_expit(log_odds) + self.b * log_expit(-log_odds) - tail

    def mode(self, n_on: float, n_trials: float) -> float:
        """The EM update from the expected counts: the posterior mode of the rate's log-odds."""
        on, total = n_on + self.a, n_trials + self.a + self.b
        # The root in (0, 1) of (on − total · π)(π + knee) = tail · π (1 − π).
        quadratic, linear = total - self.tail, on - total * self.knee - self.tail
        return float((linear + np.sqrt(linear**2 + 4 * quadratic * on * self.knee)) / (2 * quadratic))

    def newton_step(self, rate: float, on: Floats, tried: Floats) -> float:
        """Towards the same mode, from each trial's probabilities. EM crawls where the trials say little."""
        scores, bend = on - rate * tried, self.tail * rate / (rate + self.knee)
        gradient = scores.sum() + (self.a - bend) * (1 - rate) - self.b * rate
        # The last term keeps the step within a few of EM's, since the beliefs move with the rate.
        curvature = 1 + scores @ scores + on.sum() / 5
        return float(expit(logit(rate) + np.clip(gradient / curvature, -1, 1)))


# The prior of ``p_within`` beside a learned leak. Were it uniform, every group could be on with hardly a member on,
# and pass for the leak.
WITHIN_BESIDE_LEAK = RatePrior(a=3.0)
