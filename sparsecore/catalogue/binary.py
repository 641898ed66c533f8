"""The priors that switch overlapping groups on and off."""

from sparsecore.catalogue.card import Card
from sparsecore.priors.group_counting import GroupCounting
from sparsecore.priors.markov_field import MarkovField
from sparsecore.priors.restrained_set_cover import CappedSetCover, SmoothSetCover
from sparsecore.priors.set_cover import SetCover
from sparsecore.priors.tree_set_cover import TreeSetCover

CARDS = (
    Card(
        key="set-cover",
        title="Set cover",
        short="SCP",
        prior=SetCover,
        colour="#1F7FCB",
        story="Groups switch on first, and a variable can be on only if some group that holds it is. "
        "The support is therefore a union of groups, and one group can explain another away.",
        formula=r"u_g \sim \mathrm{Bernoulli}(\pi), \qquad z_i \sim \mathrm{Bernoulli}(\rho \max_{g \ni i} u_g)",
        relatives=("nested-spike-slab", "set-cover-min", "group-counting", "continuous-set-cover"),
    ),
    Card(
        key="set-cover-min",
        title="Set cover with min",
        short="SCP min",
        prior=SetCover,
        colour="#56B4E9",
        story="A variable can be on only if every group that holds it is. Any group that is off vetoes all its "
        "members, so the support is what a union of groups leaves over.",
        formula=r"u_g \sim \mathrm{Bernoulli}(\pi), \qquad z_i \sim \mathrm{Bernoulli}(\rho \min_{g \ni i} u_g)",
        relatives=("set-cover", "group-counting", "tree-set-cover"),
        fixed={"combine": "min"},
    ),
    Card(
        key="tree-set-cover",
        title="Set cover on a tree",
        short="SCP tree",
        prior=TreeSetCover,
        colour="#6574D8",
        story="Groups nest, and one can be on only if the group around it is. Each variable follows its smallest "
        "group, so the support is a subtree that keeps its root.",
        formula=r"u_g \sim \mathrm{Bernoulli}\big(\pi\, u_{\mathrm{parent}(g)}\big), \qquad "
        r"z_i \sim \mathrm{Bernoulli}(\rho \min_{g \ni i} u_g)",
        relatives=("set-cover", "set-cover-min"),
        starts={"p_group": 0.6},
    ),
    Card(
        key="smooth-set-cover",
        title="Set cover with a Markov field",
        in_links="Set cover with an MRF",
        short="SCP + MRF",
        prior=SmoothSetCover,
        colour="#00A3A3",
        story="It is the set cover prior with a penalty on variables in a group that disagree. Holes in a chosen "
        "group fill in, and overlapping groups tend to switch on together.",
        formula=r"P(u, z) \propto P_{\text{cover}}(u, z) \prod_g \prod_{i<j \in g}"
        r"\exp\Big(-\frac{J\,[z_i \ne z_j]}{|g|-1}\Big)",
        relatives=("set-cover", "markov-field"),
        starts={"p_within": 0.7},
    ),
    Card(
        key="capped-set-cover",
        title="Set cover with a cap",
        short="SCP + cap",
        prior=CappedSetCover,
        colour="#6A8CAF",
        story="It is the set cover prior with a limit on how many variables of any group are on. The members of "
        "a group then compete with each other.",
        formula=r"P(u, z) \propto P_{\text{cover}}(u, z) \prod_g \Big[\sum_{i \in g} z_i \le m\Big]",
        relatives=("set-cover", "nested-spike-slab"),
        starts={"p_within": 0.5},
    ),
    Card(
        key="group-counting",
        title="Group counting",
        short="GCP",
        prior=GroupCounting,
        colour="#D55E00",
        story="A group counts as on as soon as any of its variables is, and each such group has a price. "
        "Whole groups are switched off to save it, so the support is what a union of groups leaves over.",
        formula=r"P(z) \propto \prod_i p_0^{z_i}(1-p_0)^{1-z_i} \prod_g \pi^{u_g}(1-\pi)^{1-u_g},"
        r"\qquad u_g = \max_{i \in g} z_i",
        relatives=("set-cover", "set-cover-min", "markov-field", "continuous-group-counting"),
    ),
    Card(
        key="markov-field",
        title="Markov random field",
        short="MRF",
        prior=MarkovField,
        colour="#009E73",
        story="Every variable has its own coin, and two variables in a group pay a penalty if they disagree. "
        "Supports come out smooth, but no group is ever selected as such.",
        formula=r"P(z) \propto \prod_i p_0^{z_i}(1-p_0)^{1-z_i} \prod_g \prod_{i<j \in g}"
        r"\exp\Big(-\frac{J\,[z_i \ne z_j]}{|g|-1}\Big)",
        relatives=("spike-slab", "smooth-set-cover", "continuous-markov-field"),
    ),
)
