"""The spike and slab prior."""

from dataclasses import dataclass

from scipy.special import logit

from sparsecore.groups import Incidence
from sparsecore.priors.binary import P_ON, BinaryPrior, Values, factor_graph
from sparsecore.priors.factors import FactorGraph


@dataclass(frozen=True)
class SpikeSlab(BinaryPrior):
    """Spike and slab: each variable is on independently, z_i ~ Bernoulli(p_on) (the paper's eq. 2).

    Parameters
    ----------
    p_on : float, optional
        The probability that a variable is on. None learns it from the data.
    """

    p_on: float | None = None

    parameters = (P_ON,)
    generative = True

    def graph(self, incidence: Incidence, values: Values) -> FactorGraph:
        return factor_graph(incidence, variables=logit(values["p_on"]))

    def starting_values(self, incidence: Incidence, fraction_on: float) -> dict[str, float]:
        return {"p_on": fraction_on}
