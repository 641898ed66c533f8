"""The set cover prior on variances."""

from dataclasses import dataclass

from sparsecore.groups import Groups
from sparsecore.priors.base import Card
from sparsecore.priors.continuous import A, B, ContinuousPrior, D


@dataclass(frozen=True)
class ContinuousSetCover(ContinuousPrior):
    """u_g ~ Ga(b, d) and z_i ~ Ga(a, max of u over the groups of i), eq. 14; or min.

    u_g is a rate, so a large one switches its group off: the opposite of the binary prior.
    """

    groups: Groups
    a: float = 0.5
    b: float = 0.5
    d: float = 0.5
    combine: str = "max"

    parameters = (A, B, D)
    wiring = ("cover",)

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require("combine", ("max", "min"))


CARD = Card(
    key="continuous-set-cover",
    title="Continuous set cover",
    short="SCP",
    prior=ContinuousSetCover,
    colour="#1F7FCB",
    story="Each group draws a rate, where a large rate shrinks its variables, and a variable obeys the "
    "largest rate among its groups. A shrunken shared variable needs only one group to blame.",
    formula=r"u_g \sim \mathrm{Ga}(b, d), \qquad z_i \sim \mathrm{Ga}\big(a,\ \max_{g \ni i} u_g\big)",
    relatives=("set-cover", "continuous-set-cover-min", "generalised-beta"),
)
MIN_CARD = Card(
    key="continuous-set-cover-min",
    title="Continuous set cover with min",
    short="SCP min",
    prior=ContinuousSetCover,
    colour="#56B4E9",
    story="A variable obeys the smallest rate among its groups, which is the least sparse. One permissive "
    "group is enough to let it grow, as one group that is on suffices in the binary set cover prior.",
    formula=r"u_g \sim \mathrm{Ga}(b, d), \qquad z_i \sim \mathrm{Ga}\big(a,\ \min_{g \ni i} u_g\big)",
    relatives=("continuous-set-cover", "set-cover"),
    fixed={"combine": "min"},
)
