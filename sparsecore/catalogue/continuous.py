"""The priors that shrink overlapping groups continuously."""

from sparsecore.catalogue.card import Card
from sparsecore.priors.continuous_group_counting import ContinuousGroupCounting
from sparsecore.priors.continuous_markov_field import ContinuousMarkovField
from sparsecore.priors.continuous_set_cover import ContinuousSetCover
from sparsecore.priors.set_cover_horseshoe import SetCoverHorseshoe

CARDS = (
    Card(
        key="continuous-set-cover",
        title="Continuous set cover",
        short="SCP",
        prior=ContinuousSetCover,
        colour="#1F7FCB",
        story="Each group draws a rate, where a large rate shrinks its variables, and a variable obeys the "
        "largest rate among its groups. A shrunken shared variable needs only one group to blame.",
        formula=r"u_g \sim \mathrm{Ga}(b, d), \qquad z_i \sim \mathrm{Ga}\big(a,\ \max_{g \ni i} u_g\big)",
        relatives=("set-cover", "continuous-set-cover-min", "generalised-beta"),
    ),
    Card(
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
    ),
    Card(
        key="set-cover-horseshoe",
        title="Set cover horseshoe",
        short="SCH",
        prior=SetCoverHorseshoe,
        colour="#0B4F8A",
        story="Each variable has a horseshoe of its own, scaled by the largest scale among its groups. One group that "
        "is on lets its members grow, and each of them can still shrink to nothing.",
        formula=r"\sqrt{u_g} \sim \mathrm{Cauchy}^+(0, s), \quad \lambda_i \sim \mathrm{Cauchy}^+(0, 1), \quad "
        r"z_i = \lambda_i^2 \max_{g \ni i} u_g",
        relatives=("horseshoe", "continuous-set-cover-min", "group-horseshoe"),
    ),
    Card(
        key="continuous-group-counting",
        title="Continuous group counting",
        short="GCP",
        prior=ContinuousGroupCounting,
        colour="#D55E00",
        story="Each group is charged for its largest variance alone. The others ride free below it, so small "
        "observations are shrunk little and the prior often cannot be normalised.",
        formula=r"p(z) \propto \prod_g f\big(\max_{i \in g} z_i\big), \qquad f = \mathrm{GB2}(1, d, a, b)",
        relatives=("group-counting", "continuous-group-counting-sum", "continuous-group-counting-product"),
    ),
    Card(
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
    ),
    Card(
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
    ),
    Card(
        key="continuous-markov-field",
        title="Continuous Markov field",
        in_links="Gaussian MRF",
        short="MRF",
        prior=ContinuousMarkovField,
        colour="#009E73",
        story="Each variance has its own heavy-tailed prior, and springs tie it to the others in its groups. "
        "Quiet neighbours hold a large signal back until it is strong enough to lift them all.",
        formula=r"p(z) \propto \prod_i f(z_i) \prod_g \prod_{i<j \in g}\exp(-\alpha (z_i - z_j)^2 / (|g|-1))",
        relatives=("markov-field", "generalised-beta"),
    ),
)
