"""The group counting prior on variances."""

from dataclasses import dataclass, field

import numpy as np

from sparsecore.arrays import Floats
from sparsecore.groups import Groups
from sparsecore.priors.base import Card
from sparsecore.priors.continuous import BOUND, A, B, ContinuousPrior, D, gb2_log_density


@dataclass(frozen=True)
class ContinuousGroupCounting(ContinuousPrior):
    """p(z) ∝ ∏_g f(max of z over g), with f = GB2(1, d, a, b), eq. 12; or sum, or product.

    On many structures this has no normaliser, and on some no posterior either. ``bound`` then keeps each z
    between 1/bound and bound.
    """

    groups: Groups
    a: float = 0.5
    b: float = 0.5
    d: float = 0.5
    combine: str = "max"
    bound: float | None = field(default=None, kw_only=True)

    parameters = (A, B, D, BOUND)
    wiring = ("count",)

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require("combine", ("max", "sum", "product"))

    @property
    def combiner(self) -> np.ufunc:
        """How two log variances combine."""
        return {"max": np.maximum, "sum": np.logaddexp, "product": np.add}[self.combine]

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
    relatives=("group-counting", "continuous-group-counting-sum", "continuous-group-counting-product"),
)
SUM_CARD = Card(
    key="continuous-group-counting-sum",
    title="Continuous group counting with sum",
    short="GCP sum",
    prior=ContinuousGroupCounting,
    colour="#F08A4B",
    story="Each group is charged for the total of its variances. It is a smooth version of the max, and is "
    "improper on exactly the same structures.",
    formula=r"p(z) \propto \prod_g f\big(\textstyle\sum_{i \in g} z_i\big), \qquad f = \mathrm{GB2}(1, d, a, b)",
    relatives=("continuous-group-counting", "continuous-group-counting-product"),
    fixed={"combine": "sum"},
)
PRODUCT_CARD = Card(
    key="continuous-group-counting-product",
    title="Continuous group counting with product",
    short="GCP product",
    prior=ContinuousGroupCounting,
    colour="#C0392B",
    story="Each group is charged for the product of its variances, so one tiny variance pays for a huge one. "
    "The members of a group compete, and the prior is almost always improper.",
    formula=r"p(z) \propto \prod_g f\big(\textstyle\prod_{i \in g} z_i\big), \qquad f = \mathrm{GB2}(1, d, a, b)",
    relatives=("continuous-group-counting", "continuous-group-counting-sum"),
    fixed={"combine": "product"},
)
