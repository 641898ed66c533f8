"""Home: one draw of the set cover paper's §5.1, recovered without and with its groups."""

from dataclasses import dataclass

from sparsecore.catalogue import CARDS
from sparsecore.experiments.problems import Signal
from sparsecore.experiments.recovery import finished, implied_values
from sparsecore.plots.recovery import with_and_without
from sparsecore.views import scripts
from sparsecore.views.host import Host
from sparsecore.views.parts import Chart, Numbers, Parts, Python, view_of


@dataclass(frozen=True)
class Settings:
    seed: int = 0
    n_rows: int = 50


def comparison(settings: Settings, host: Host) -> Parts:
    signal = Signal(n_rows=settings.n_rows)
    problem = signal.draw(settings.seed)
    values = {card: implied_values(card, problem) for card in (CARDS["spike-slab"], CARDS["set-cover"])}
    fits = {card: finished(problem, card, values[card]) for card in values}
    without, with_groups = fits.values()
    ratio = with_groups.error / without.error
    verdict = (
        "A smaller error from the same data"
        if ratio < 0.9
        else "Little, here"
        if ratio < 1.1
        else "Nothing, on this draw"
    )
    answer = (
        f"**{verdict}.** The error is {with_groups.error:.0%} of the signal with the groups, and {without.error:.0%} "
        "without."
    )
    caption = (
        f"Both recover the same {len(problem.coef)} unknowns, most of them zero, from the same {len(problem.y)} noisy "
        "measurements. Dots that sit on the grey bars are right."
    )
    alt = "A sparse signal and its estimates without and with the groups"
    yield Chart("home", with_and_without(problem, fits), alt, caption, answer)
    yield Numbers("error", {card.short: fit.error for card, fit in fits.items()})
    yield Python(lambda: scripts.recovery(scripts.signal_code(signal, settings.seed), problem, values, fits))


view = view_of(comparison)
