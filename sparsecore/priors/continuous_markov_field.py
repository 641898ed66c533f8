"""The Gaussian Markov random field on variances."""

from collections import Counter
from dataclasses import dataclass
from itertools import combinations

from sparsecore.groups import Groups, Incidence
from sparsecore.priors.base import Card
from sparsecore.priors.continuous import ALPHA, A, B, ContinuousPrior, D


@dataclass(frozen=True)
class ContinuousMarkovField(ContinuousPrior):
    """p(z) ∝ ∏_i f(z_i) · ∏_g ∏_{i<j in g} exp(-alpha (z_i - z_j)² / (|g| - 1)), f = GB2(1, d, a, b)."""

    groups: Groups
    a: float = 0.5
    b: float = 0.5
    d: float = 0.5
    alpha: float = 0.01

    parameters = (A, B, D, ALPHA)
    wiring = ("field",)

    def couplings(self, incidence: Incidence) -> dict[tuple[int, int], float]:
        """The total weight on (z_i - z_j)² for each coupled pair."""
        total: Counter[tuple[int, int]] = Counter()
        for group in incidence.members if self.alpha else ():
            total.update({pair: self.alpha / (len(group) - 1) for pair in combinations(group.tolist(), 2)})
        return dict(total)


CARD = Card(
    key="continuous-markov-field",
    title="Gaussian MRF",
    short="MRF",
    prior=ContinuousMarkovField,
    colour="#009E73",
    story="Each variance has its own heavy-tailed prior, and springs tie it to the others in its groups. "
    "Quiet neighbours hold a large signal back until it is strong enough to lift them all.",
    formula=r"p(z) \propto \prod_i f(z_i) \prod_g \prod_{i<j \in g}\exp\Big(-\frac{\alpha (z_i - z_j)^2}{|g|-1}\Big)",
    relatives=("markov-field", "generalised-beta"),
)
