"""The group counting prior on variances."""

from dataclasses import dataclass

from sparsecore.arrays import Floats
from sparsecore.groups import Groups
from sparsecore.priors.base import Card
from sparsecore.priors.continuous import A, B, ContinuousPrior, D, gb2_log_density


@dataclass(frozen=True)
class ContinuousGroupCounting(ContinuousPrior):
    """p(z) ∝ ∏_g f(max of z over g), with f = GB2(1, d, a, b), eq. 12; or sum, or product."""

    groups: Groups
    a: float = 0.5
    b: float = 0.5
    d: float = 0.5
    combine: str = "max"

    parameters = (A, B, D)

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require("combine", ("max", "sum", "product"))

    def log_potential(self, log_u: Floats) -> Floats:
        """log f(u) for a group whose variances combine to u."""
        return gb2_log_density(log_u, self.a, self.b, self.d) - log_u


CARD = Card(
    key="continuous-group-counting",
    title="Continuous group counting",
    short="GCP",
    prior=ContinuousGroupCounting,
    colour="#D55E00",
    story="Each group is charged for its largest variance alone. The others ride free below it, so small "
    "observations are shrunk little and the prior often cannot be normalised.",
    formula=r"p(z) \propto \prod_g f\big(\max_{i \in g} z_i\big), \qquad f = \mathrm{GB2}(1, d, a, b)",
    relatives=("group-counting", "generalised-beta"),
)
