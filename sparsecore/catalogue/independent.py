"""The priors that treat each variable alone."""

from sparsecore.catalogue.card import Card
from sparsecore.priors.ard import ARD
from sparsecore.priors.generalised_beta import GeneralisedBeta
from sparsecore.priors.normal_gamma import NormalGamma
from sparsecore.priors.spike_slab import SpikeSlab
from sparsecore.priors.student_t import StudentT

CARDS = (
    Card(
        key="spike-slab",
        title="Spike and slab",
        short="SS",
        prior=SpikeSlab,
        colour="#CC79A7",
        story="A coin decides whether each coefficient is exactly zero or drawn from a wide Gaussian. "
        "No variable knows about any other.",
        formula=r"z_i \sim \mathrm{Bernoulli}(p_0), \qquad \beta_i \sim \mathcal N(0,\ s^2 z_i)",
        relatives=("group-spike-slab", "set-cover", "horseshoe"),
    ),
    Card(
        key="generalised-beta",
        title="Generalised beta",
        short="Independent",
        prior=GeneralisedBeta,
        colour="#8A8F98",
        story="Each coefficient has its own variance, with one shape for how it behaves near zero and another "
        "for its tail. Most well-known shrinkage priors are settings of this one.",
        formula=r"z_i \sim f = \mathrm{GB2}(1, d, a, b), \qquad f(z) \propto z^{a-1}(1+z/d)^{-a-b}",
        relatives=("horseshoe", "neg", "normal-gamma", "continuous-set-cover"),
    ),
    Card(
        key="horseshoe",
        title="Horseshoe",
        short="Horseshoe",
        prior=GeneralisedBeta,
        colour="#7E57C2",
        story="The share removed, κ, piles up near 0 and near 1, so an observation is either removed or kept. "
        "At d = 1, κ has the textbook Beta(½, ½) density.",
        formula=r"z_i \sim \mathrm{GB2}(1, d, \tfrac12, \tfrac12), "
        r"\quad\text{so}\quad \sqrt{z_i} \sim \mathrm{Cauchy}^+(0, \sqrt d)",
        relatives=("generalised-beta", "strawderman-berger", "group-horseshoe"),
        fixed={"a": 0.5, "b": 0.5},
        starts={"d": 1.0},
    ),
    Card(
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
    ),
    Card(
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
    ),
    Card(
        key="normal-gamma",
        title="Normal-gamma",
        short="NG",
        prior=NormalGamma,
        colour="#66A61E",
        story="A gamma variance can put any amount of weight near zero. Its tail is only exponential, so even a "
        "huge signal loses a fixed amount.",
        formula=r"z_i \sim \mathrm{Ga}(a, \lambda)",
        relatives=("generalised-beta", "bayesian-lasso"),
    ),
    Card(
        key="bayesian-lasso",
        title="Bayesian Lasso",
        short="Lasso",
        prior=NormalGamma,
        colour="#E69F00",
        story="An exponential variance gives the Laplace density, whose posterior mode is the Lasso. One number "
        "sets both how hard noise is shrunk and how much a large signal loses.",
        formula=r"z_i \sim \mathrm{Exp}(\lambda), "
        r"\quad\text{so}\quad p(\beta_i) \propto \exp\big(-\sqrt{2\lambda}\,|\beta_i|\big)",
        relatives=("normal-gamma", "neg", "group-lasso"),
        fixed={"a": 1.0},
        starts={"rate": 0.5},
    ),
    Card(
        key="student-t",
        title="Student's t",
        short="t",
        prior=StudentT,
        colour="#E7298A",
        story="An inverse gamma variance gives a heavy tail, so large signals survive. It has almost no weight "
        "on tiny variances, so noise is never shrunk all the way.",
        formula=r"1/z_i \sim \mathrm{Ga}\big(\tfrac\nu2,\ \tfrac{\nu s^2}2\big)",
        relatives=("ard", "horseshoe"),
    ),
    Card(
        key="ard",
        title="Automatic relevance determination",
        short="ARD",
        prior=ARD,
        colour="#8C564B",
        story="Every order of magnitude of the variance is equally likely, so there is no scale to choose. It is "
        "improper, and so is its posterior: every picture of it depends on the bound.",
        formula=r"p(z_i) \propto 1/z_i, \qquad 1/B \le z_i \le B",
        relatives=("student-t", "generalised-beta", "group-ard"),
    ),
)
