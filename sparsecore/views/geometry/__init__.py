"""Geometry: how a prior's shape in the plane of two coefficients decides where the posterior goes."""

import json
from dataclasses import dataclass

from sparsecore.arrays import Floats
from sparsecore.catalogue import CARDS
from sparsecore.catalogue.card import Card
from sparsecore.groups import Groups
from sparsecore.plots.frame import GREY
from sparsecore.reports.wording import series
from sparsecore.views.geometry import figures
from sparsecore.views.geometry.posteriors import NORMS, PairPosterior, PairPrior
from sparsecore.views.host import Host, NothingToShow
from sparsecore.views.hyperparameters import Pairs, believed
from sparsecore.views.parts import Chart, Folded, Numbers, Parts, Python, Table, Text, view_of
from sparsecore.views.scripts import Script
from sparsecore.views.wording import in_sentence

_KEYS = {
    "Lasso": "bayesian-lasso", "Horseshoe": "horseshoe", "Spike and slab": "spike-slab", "Group Lasso": "group-lasso",
    "Group horseshoe": "group-horseshoe", "Set cover": "set-cover", "Group counting": "group-counting",
    "Markov field": "markov-field",
}  # fmt: skip
PRIORS: dict[str, Card | None] = {"Ridge": None} | {name: CARDS[key] for name, key in _KEYS.items()}
_READING = (
    "Each prior contour passes through a fixed point of the diagonal, so only their shapes can be compared. The "
    "shaded regions hold 50% and 90% of the posterior that is off the axes. A bar spans the middle 90% of the mass "
    "on its axis, and is as thick as that is probable. Under a spike, the mode is the peak within the likeliest "
    "support. Otherwise it is found to 0.05. A horseshoe's density is infinite at zero, so its mode is the likeliest "
    "cell of that size."
)


@dataclass(frozen=True)
class Settings:
    """``rate`` is that of a variable or a group under the binary priors, and ``scale`` widens every prior."""

    priors: tuple[str, ...] = ("Ridge", "Lasso", "Horseshoe", "Spike and slab")
    first: float = 2.5
    second: float = 0.4
    correlation: float = 0.0
    noise_sd: float = 0.7
    scale: float = 1.0
    rate: float = 0.5
    is_shared: bool = True
    turn: float = 30
    belief: Pairs = ()

    def pair_prior(self, name: str) -> PairPrior:
        card, groups = PRIORS[name], Groups([[0, 1]] if self.is_shared else [[0], [1]])
        if card is None:
            return PairPrior.of(None, self.scale)
        values = {"p_on": self.rate, "p_group": self.rate} | believed(card, self.belief)
        return PairPrior.of(card.build(groups, values), self.scale * values.get("slab_var", 1) ** 0.5)


def _pair(values: Floats) -> str:
    return "({:z.2f}, {:z.2f})".format(*values)


def _reason(found: dict[str, PairPosterior]) -> str:
    spiked = series(in_sentence(name) for name, each in found.items() if each.prior.has_spike)
    cornered = [in_sentence(name) for name, each in found.items() if each.makes_zero.any() and not each.prior.has_spike]
    if cornered:
        reason = f"**A corner on an axis catches the mode,** as it does here for {series(cornered)}."
    elif any(each.makes_zero.any() for each in found.values()):
        reason = "**A spike on an axis catches the mode.**"
    elif 0 in next(iter(found.values())).point:
        reason = "**No prior makes a zero here:** least squares is on an axis already. Move it a little way off."
    else:
        reason = (
            "**None does here.** Only a corner or a spike on an axis can catch the mode, when the data lie near it."
        )
    return f"{reason} " + (
        f"Only {spiked} can give a zero any probability." if spiked else "None of these gives a zero any probability."
    )


def planes(settings: Settings, host: Host) -> Parts:
    if not settings.priors:
        raise NothingToShow("Pick a prior.")
    point, cache, found = (settings.first, settings.second), host.cache("geometry", 12), {}
    for name in settings.priors:
        prior = cache.fetch(
            (name, settings.scale, settings.rate, settings.is_shared, settings.belief), settings.pair_prior, name
        )
        found[name] = PairPosterior(prior, point, settings.correlation, settings.noise_sd)
    colours = {name: card.colour if card else GREY for name, card in PRIORS.items()}
    caption = "The mode is the posterior's most probable point, and the mean its centre. A bar is mass on an axis."
    alt = "Each prior's contours with the likelihood, and the posterior with its mean and mode"
    yield Chart("planes", figures.planes(found, colours), alt, caption, _reason(found))

    rows = {}
    for name, each in found.items():
        rows[name] = {"Mean": _pair(each.mean), "Mode": _pair(each.mode), "P(β₁ = 0), P(β₂ = 0)": _pair(each.p_zero)}
        for kind, values in {"mean": each.mean, "mode": each.mode, "zero": each.p_zero}.items():
            yield Numbers(kind, {f"{number}.{name}": value for number, value in enumerate(values, 1)})
    yield Table.of("estimates", "Prior", rows)
    yield Folded("How to read the panels", [Text(_READING)])
    yield Python(lambda: _script(settings, found))


def balls(settings: Settings, host: Host) -> Parts:
    caption = (
        "A penalised fit tends to land on its ball's corners and edges. Overlapping groups put them where a whole "
        "group is zero. The latent norm puts them where just one group is on, as the set cover prior does."
    )
    yield Chart(
        "balls", figures.unit_balls(NORMS, settings.turn), "The unit balls of four norms on three variables", caption
    )


def _script(settings: Settings, found: dict[str, PairPosterior]) -> Script:
    lines = ["# A prior is a mixture of Gaussians: a weight for each pair of variances."]
    covariance = next(iter(found.values())).covariance.tolist()
    lines += [
        f"point = {[settings.first, settings.second]}",
        f"covariance = np.array({covariance})",
        "for name, (variances, weights) in json.loads(open('mixtures.json', encoding='utf-8').read()).items():",
        "    prior = np.array([np.diag([one, two]) for one in variances for two in variances])",
        "    solved = np.linalg.inv(covariance + prior) @ point",
        "    evidence = np.exp(-solved @ point / 2) / np.sqrt(np.linalg.det(covariance + prior))",
        "    means = np.einsum('kij,kj->ki', prior, solved)",
        "    numbers[name] = np.average(means, axis=0, weights=np.ravel(weights) * evidence)  # the posterior mean",
    ]
    mixtures = {name: [each.prior.variances.tolist(), each.prior.weights.tolist()] for name, each in found.items()}
    return Script(
        lines,
        {name: each.mean for name, each in found.items()},
        {"mixtures.json": lambda: json.dumps(mixtures).encode()},
    )


view = view_of(planes, balls)
