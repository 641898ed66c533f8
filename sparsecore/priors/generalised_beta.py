"""The generalised beta mixture of Gaussians."""

from dataclasses import dataclass

from sparsecore.arrays import Floats
from sparsecore.priors.base import Card
from sparsecore.priors.continuous import A, B, D, ScaleMixture, gb2_log_density


@dataclass(frozen=True)
class GeneralisedBeta(ScaleMixture):
    """The generalised beta mixture: z_i ~ Ga(a, λ_i) and λ_i ~ Ga(b, d), so that z_i ~ GB2(1, d, a, b).

    These are the paper's eqs. 3 and 4. The textbook horseshoe is a = b = ½ with d = 1, Strawderman–Berger is a = 1
    and b = ½, and the normal-exponential-gamma is any setting with a = 1.

    Parameters
    ----------
    a : float, default 0.5
        The shape near zero. Smaller puts more weight on tiny coefficients.
    b : float, default 0.5
        The shape of the tail. Smaller makes it heavier.
    d : float, default 0.5
        The scale. Larger makes every coefficient larger.

    Examples
    --------
    >>> import sparsecore as sc
    >>> from sparsecore import shrinkage
    >>> horseshoe = sc.GeneralisedBeta(a=0.5, b=0.5, d=1)
    >>> shrinkage.posterior_mean(horseshoe, [1, 10]).round(2)
    array([0.38, 9.8 ])
    """

    a: float = 0.5
    b: float = 0.5
    d: float = 0.5

    parameters = (A, B, D)

    def log_density(self, log_z: Floats, size: int = 1) -> Floats:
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
    relatives=("horseshoe", "neg", "normal-gamma", "continuous-set-cover"),
)
HORSESHOE = Card(
    key="horseshoe",
    title="Horseshoe",
    short="Horseshoe",
    prior=GeneralisedBeta,
    colour="#7E57C2",
    story="The shrinkage κ piles up near 0 and near 1, so an observation is either removed or left alone. "
    "The textbook κ ~ Beta(½, ½) is d = 1; the paper uses the name for d = ½.",
    formula=r"z_i \sim \mathrm{GB2}(1, d, \tfrac12, \tfrac12), "
    r"\quad\text{so}\quad \sqrt{z_i} \sim \mathrm{Cauchy}^+(0, \sqrt d)",
    relatives=("generalised-beta", "strawderman-berger", "group-horseshoe"),
    fixed={"a": 0.5, "b": 0.5},
    starts={"d": 1.0},
)
STRAWDERMAN_BERGER = Card(
    key="strawderman-berger",
    title="Strawderman–Berger",
    short="SB",
    prior=GeneralisedBeta,
    colour="#A6761D",
    story="It has the horseshoe's heavy tail but no pole at zero. Large signals survive, and noise is removed "
    "less firmly.",
    formula=r"z_i \sim \mathrm{GB2}(1, d, 1, \tfrac12), "
    r"\quad\text{so}\quad \kappa_i \sim \mathrm{Beta}(\tfrac12, 1) \text{ at } d = 1",
    relatives=("horseshoe", "neg"),
    fixed={"a": 1.0, "b": 0.5},
    starts={"d": 1.0},
)
NORMAL_EXPONENTIAL_GAMMA = Card(
    key="neg",
    title="Normal-exponential-gamma",
    short="NEG",
    prior=GeneralisedBeta,
    colour="#17A2B8",
    story="It is a Lasso in which each coefficient draws its own penalty. That makes the tail polynomial, and "
    "it turns into the Bayesian Lasso as b and d grow together.",
    formula=r"z_i \sim \mathrm{Exp}(\lambda_i), \qquad \lambda_i \sim \mathrm{Ga}(b, d)",
    relatives=("generalised-beta", "bayesian-lasso", "strawderman-berger"),
    fixed={"a": 1.0},
    starts={"b": 2.0, "d": 2.0},
)
