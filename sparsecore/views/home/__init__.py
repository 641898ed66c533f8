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
    caption = (
        f"From the same {len(problem.y)} noisy measurements of {len(problem.coef)} unknowns, the error is "
        f"{without.error:.0%} of the signal without the groups and {with_groups.error:.0%} with them."
    )
    alt = "A sparse signal and its estimates without and with the groups"
    yield Chart("home", with_and_without(problem, fits), alt, caption)
    yield Numbers("error", {card.short: fit.error for card, fit in fits.items()})
    yield Python(lambda: scripts.recovery(scripts.signal_code(signal, settings.seed), problem, values, fits))


view = view_of(comparison)
