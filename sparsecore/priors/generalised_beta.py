"""The generalised beta mixture of Gaussians."""

from dataclasses import dataclass

from sparsecore.arrays import Floats
from sparsecore.priors.base import Card
from sparsecore.priors.continuous import A, B, D, ScaleMixture, gb2_log_density


@dataclass(frozen=True)
class GeneralisedBeta(ScaleMixture):
    """z_i ~ Ga(a, λ_i) and λ_i ~ Ga(b, d), independently, so z_i ~ GB2(1, d, a, b) (eqs. 3 and 4)."""

    a: float = 0.5
    b: float = 0.5
    d: float = 0.5

    parameters = (A, B, D)

    def log_density(self, log_z: Floats) -> Floats:
        return gb2_log_density(log_z, self.a, self.b, self.d)


CARD = Card(
    key="generalised-beta",
    title="Generalised beta",
    short="Independent",
    prior=GeneralisedBeta,
    colour="#8A8F98",
    story="Each coefficient has its own variance, with one shape for how it behaves near zero and another "
    "for its tail. Most well-known shrinkage priors are settings of this one.",
    formula=r"z_i \sim f = \mathrm{GB2}(1, d, a, b), \qquad f(z) \propto z^{a-1}(1+z/d)^{-a-b}",
    relatives=("continuous-set-cover",),
)
