"""The priors on groups that do not overlap."""

from sparsecore.catalogue.card import Card
from sparsecore.priors.ard import GroupARD
from sparsecore.priors.group_horseshoe import GroupHorseshoe
from sparsecore.priors.group_lasso import BayesianGroupLasso, BayesianGroupLassoMax
from sparsecore.priors.group_spike_slab import GroupSpikeSlab, NestedSpikeSlab

CARDS = (
    Card(
        key="group-spike-slab",
        title="Group spike and slab",
        short="GSS",
        prior=GroupSpikeSlab,
        colour="#B0589A",
        story="One coin decides for a whole group. It is the set cover prior with ρ = 1 on groups that do not overlap.",
        formula=r"u_g \sim \mathrm{Bernoulli}(\pi), \qquad \beta_g \sim \mathcal N(0,\ s^2 u_g I)",
        relatives=("spike-slab", "nested-spike-slab", "set-cover"),
    ),
    Card(
        key="nested-spike-slab",
        title="Nested spike and slab",
        short="Nested SS",
        prior=NestedSpikeSlab,
        colour="#D98CB3",
        story="One coin admits a group, and a second coin decides for each variable in it. It is the set cover "
        "prior on groups that do not overlap.",
        formula=r"u_g \sim \mathrm{Bernoulli}(\pi), \qquad z_i \sim \mathrm{Bernoulli}(\rho\, u_g)",
        relatives=("group-spike-slab", "set-cover"),
        starts={"p_within": 0.7},
    ),
    Card(
        key="group-horseshoe",
        title="Group horseshoe",
        short="Group HS",
        prior=GroupHorseshoe,
        colour="#9C7BD9",
        story="The variables of a group share one horseshoe variance. They are shrunk by the same factor, so one "
        "large member protects all the others.",
        formula=r"\beta_g \sim \mathcal N(0, u_g I), \qquad u_g \sim \mathrm{GB2}(1, d, \tfrac12, \tfrac12)",
        relatives=("horseshoe", "group-lasso", "continuous-set-cover"),
        starts={"d": 1.0},
    ),
    Card(
        key="group-ard",
        title="Group relevance determination",
        in_links="Group ARD",
        short="Group ARD",
        prior=GroupARD,
        colour="#B5835A",
        story="The variables of a group share one variance, with every order of magnitude equally likely. Like "
        "ARD it is improper, so every picture of it depends on the bound.",
        formula=r"\beta_g \sim \mathcal N(0, u_g I), \qquad p(u_g) \propto 1/u_g, \qquad 1/B \le u_g \le B",
        relatives=("ard", "group-horseshoe"),
    ),
    Card(
        key="group-lasso",
        title="Bayesian group Lasso, ℓ2",
        short="GLasso ℓ2",
        prior=BayesianGroupLasso,
        colour="#C98A00",
        story="Each group pays for its Euclidean length, and the posterior mode is the group Lasso. Only the mode "
        "is sparse: the larger the group, the less weight the prior has near zero.",
        formula=r"p(\beta) \propto \exp\Big(-\lambda \sum_g \|\beta_g\|_2\Big)",
        relatives=("bayesian-lasso", "group-lasso-max", "group-horseshoe"),
    ),
    Card(
        key="group-lasso-max",
        title="Bayesian group Lasso, ℓ∞",
        short="GLasso ℓ∞",
        prior=BayesianGroupLassoMax,
        colour="#A89A2F",
        story="Each group pays for its largest member alone, so the smaller ones are hardly shrunk. It mixes "
        "uniform cubes rather than Gaussians, and so has no κ.",
        formula=r"p(\beta) \propto \exp\Big(-\lambda \sum_g \|\beta_g\|_\infty\Big)",
        relatives=("group-lasso", "group-counting"),
    ),
)
