"""The gallery: what a prior believes about one coefficient, and what one observation does to that belief."""

from dataclasses import dataclass

from sparsecore.catalogue import CARDS, FAMILIES
from sparsecore.experiments.marginals import MarginalPrior, marginal_prior
from sparsecore.experiments.structures import EXAMPLE, Structure
from sparsecore.plots.factor_graph import factor_graph
from sparsecore.plots.frame import DASHES
from sparsecore.views.gallery import figures
from sparsecore.views.host import Host
from sparsecore.views.hyperparameters import ChosenPrior
from sparsecore.views.parts import Chart, Numbers, Parts, Python, Text, view_of
from sparsecore.views.scripts import Script, call, groups_code, prior_code
from sparsecore.views.wording import plain

OTHERS = {"nothing": None} | {f"y = {y}": float(y) for y in (0, 1, 2, 3, 5, 10)}
_HORSESHOE = ChosenPrior.of(CARDS["horseshoe"])


@dataclass(frozen=True)
class Settings:
    """A structured prior is shown through one ``variable``, with the ``others`` all at one value, or unobserved."""

    prior: ChosenPrior = _HORSESHOE
    overlay: tuple[ChosenPrior, ...] = ()
    structure: Structure = EXAMPLE
    variable: int = 0
    others: float | None = None
    seed: int = 0
    y: float = 2.5

    @property
    def priors(self) -> tuple[ChosenPrior, ...]:
        return self.prior, *self.overlay


def _marginal(chosen: ChosenPrior, settings: Settings, host: Host) -> MarginalPrior:
    structure, slab_var = settings.structure, chosen.values.get("slab_var", 1.0)
    arguments = (chosen.on(structure.groups), structure, settings.variable, settings.others, slab_var, settings.seed)
    return host.cache("gallery", 100).fetch(arguments, marginal_prior, *arguments, host.ticker("Sampling"))


def _curve(chosen: ChosenPrior, dash: str, settings: Settings, host: Host) -> figures.Curve:
    result = _marginal(chosen, settings, host)
    note = f" (improper: depends on B = {result.bound:g})" if result.bound else ""
    return figures.Curve(chosen.card.title + note, chosen.card.colour, dash, result)


def _curves(settings: Settings, host: Host) -> list[figures.Curve]:
    """The main prior first, and then the overlay."""
    return [_curve(each, dash, settings, host) for each, dash in zip(settings.priors, DASHES, strict=False)]


def belief(settings: Settings, host: Host) -> Parts:
    card, structure, curves = settings.prior.card, settings.structure, _curves(settings, host)
    main, label = curves[0].prior, plain(structure.labels[settings.variable])
    small, large = main.posterior_mean(1), main.posterior_mean(10)
    noise = "removes most noise" if small < 0.5 else "keeps most noise"
    signal = "spares a large signal" if large > 9.5 else "cuts a large signal down"
    subject = f"For variable {label}, it" if card.takes_groups else "It"
    answer = (
        f"**{subject} {noise}, {'and' if (small < 0.5) == (large > 9.5) else 'but'} {signal}.** An observation y = 1 "
        f"of a coefficient β gives the estimate {small:.2f}, and y = 10 gives {large:.2f}."
    )
    caption = f"{card.story} The noise is 1, so a risk below 1 beats taking y as it is."
    if main.marginal.sampled:
        caption += " The curves are sampled, with a band of two standard errors."
    alt = "The densities of β and κ, the tails, the amount removed and the risk"
    yield Chart("card", figures.card(curves), alt, caption, answer)
    if main.bound:
        cut_off = f"Its variances are cut off at B = {main.bound:g}, and each curve depends on it."
        yield Text(f"This prior is improper here. {cut_off}", "warning")


def definition(settings: Settings, host: Host) -> Parts:
    card, structure = settings.prior.card, settings.structure
    family = next(name for name, members in FAMILIES.items() if card in members)
    yield Text("How is it defined?", "subheader")
    yield Text(
        f"Its family is “{family}”. Here z is a coefficient's variance, or whether it is on, and u is a group's."
    )
    yield Text(card.formula, "latex")
    height = 130 if not card.takes_groups else 220 if structure.size <= 6 else 280
    caption = "Its factor graph. Circles are unknowns, and squares are the terms that join them."
    yield Chart("factor_graph", factor_graph(card, structure, height), "The prior's factor graph", caption)


def one_observation(settings: Settings, host: Host) -> Parts:
    curves, y = _curves(settings, host), settings.y
    main = curves[0].prior
    zero = f", and β is exactly zero with probability {main.posterior_p_zero(y):.2f}" if main.marginal.p_zero else ""
    answer = f"After y = {y:g} the posterior mean is {main.posterior_mean(y):.2f}{zero}."
    yield Chart("bayes", figures.bayes_rule(curves, y), "Prior times likelihood gives the posterior", answer=answer)

    results = {each.card.key: curve.prior for each, curve in zip(settings.priors, curves, strict=False)}
    for label, at in {"1": 1, "10": 10, "y": y}.items():
        yield Numbers(f"mean_at_{label}", {key: each.posterior_mean(at) for key, each in results.items()})
    yield Numbers("zero_at_y", {key: each.posterior_p_zero(y) for key, each in results.items()})
    for at in 0, 3, 8:
        yield Numbers(f"risk_at_{at}", {key: each.risk(at) for key, each in results.items()})
    yield Python(lambda: _script(settings, results))


def _script(settings: Settings, results: dict[str, MarginalPrior]) -> Script:
    groups = settings.structure.groups
    lines = [f"groups = {groups_code(groups)}"] if any(each.card.takes_groups for each in settings.priors) else []
    for each in settings.priors:
        slab = {"slab_var": each.values["slab_var"]} if each.card.prior.is_binary else {}
        if each.card.takes_groups:
            where = {"variable": settings.variable, "others": settings.others, "random_state": settings.seed}
            means = call("experiments.shrinkage_profile", "prior", "[1, 10]", **where, **slab)
        else:
            means = call("shrinkage.posterior_mean", "prior", "[[1], [10]]", **slab) + "[:, 0]"
        lines.append(f"prior = {prior_code(each.on(groups))}")
        lines.append(f"numbers[{each.card.key!r}] = {means}  # E[β] at y = 1 and 10")
    return Script(lines, {key: [each.posterior_mean(1), each.posterior_mean(10)] for key, each in results.items()})


view = view_of(belief, one_observation, definition)
