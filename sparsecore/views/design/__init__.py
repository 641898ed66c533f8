"""Sequential design: §5.2 of the set cover paper, one measurement at a time."""

from dataclasses import dataclass
from functools import cache, lru_cache

from sparsecore.catalogue.card import Card
from sparsecore.experiments.problems import Problem, Signal
from sparsecore.experiments.recovery import PRIORS, Values, implied_values, model_for
from sparsecore.experiments.sequential import FIRST, LAST, POOL, Design, pool_problem
from sparsecore.plots import errors
from sparsecore.plots.figure import animated
from sparsecore.plots.recovery import designs
from sparsecore.reproduce.results import read_results
from sparsecore.views.host import Host
from sparsecore.views.hyperparameters import Pairs, believed
from sparsecore.views.parts import Chart, Folded, Numbers, Parts, Python, Text, view_of
from sparsecore.views.scripts import Script, call, groups_code, model_lines
from sparsecore.views.wording import convergence_warning

# Drawing it takes longer than a picture does, and it is too large to keep for each visitor.
_pool = lru_cache(2)(pool_problem)


@dataclass(frozen=True)
class Settings:
    """With ``play``, every step up to the last becomes a frame, whatever ``n_rows`` is."""

    prior: Card = PRIORS[0]
    n_rows: int = 60
    play: bool = False
    seed: int = 0
    belief: Pairs = ()


def one_draw(settings: Settings, host: Host) -> Parts:
    card, seed, n_rows = settings.prior, settings.seed, LAST if settings.play else settings.n_rows
    kept, tick, pool = host.cache("designs", 12), host.ticker("Measuring"), _pool(seed)
    values = kept.fetch((card, seed), implied_values, card, pool) | believed(card, settings.belief)
    key = card, seed, settings.belief
    sequential, random = (
        Design(pool, card, values, is_sequential).extend(kept.fetch((*key, is_sequential), list), n_rows, tick)
        for is_sequential in (True, False)
    )
    ours, theirs = sequential[-1], random[-1]
    alt = "Estimates with intervals under sequential and random design, and their errors so far"
    outcome = "is ahead" if ours.fit.error < theirs.fit.error else "is not ahead on this draw"
    answer = (
        f"**The one whose result you can least predict.** At n = {n_rows}, choosing that way {outcome}: its relative "
        f"error is {ours.fit.error:.3f}, against {theirs.fit.error:.3f} for choosing at random."
    )
    caption = (
        f"Both start from the same {FIRST} measurements, and choose more from a pool of {POOL:,}. The intervals of the "
        f"active variables now average {ours.fit.width:.2f} wide, against {theirs.fit.width:.2f}."
    )
    if settings.play:
        frames = {FIRST + k: designs(card, sequential[: k + 1], random[: k + 1]) for k in range(len(random))}
        yield Chart("played", animated(frames, "n"), alt, caption, answer)
    else:
        yield Chart("designs", designs(card, sequential, random), alt, caption, answer)
    errors = {"sequential": ours.fit.error, "random": theirs.fit.error}
    yield Numbers("error", errors)
    yield Python(lambda: Script(_script_lines(pool, card, values, n_rows, seed), errors))
    yield convergence_warning({"sequential design": ours.fit, "random design": theirs.fit})


@cache
def _shipped_chart() -> Chart:
    shipped = read_results(only="figure11")["figure11"]
    final = shipped.scores.query(f"n == {LAST} and method == 'SCP'").groupby("setting")["score"].mean()
    caption = (
        f"Over {shipped.n_runs} draws, set cover ends at {final['sequential']:.3f} with sequential design and "
        f"{final['random']:.3f} with random. These results were written by `{shipped.command}`."
    )
    figure = errors.curves(
        shipped.scores.replace({"method": {each.short: each.title for each in PRIORS}}), "relative error"
    )
    return Chart("figure11", figure, "Mean error against measurements, over many draws", caption)


def many_draws(settings: Settings, host: Host) -> Parts:
    yield Text("One draw can go either way. What about many?", "subheader")
    yield _shipped_chart()
    formula = r"x_{\text{next}} = \arg\max_{x \in \text{pool}} x^\top V x, \qquad V = \mathrm{Cov}[\beta \mid y]"
    words = (
        "V is approximate. The choice never looks at a result before it is measured. The signal is Home's, "
        "and the prior gets the hyperparameters that it implies, unless you have stated a belief."
    )
    yield Folded("Formula", [Text(formula, "latex"), Text(words)])


def _script_lines(pool: Problem, card: Card, values: Values, n_rows: int, seed: int) -> list[str]:
    groups, model = pool.groups_for(card), model_for(Signal().draw(seed), card, values)
    return [
        f"pool = {call('experiments.signal_problem', random_state=seed, n_rows=POOL)}",
        *model_lines(model, "pool.groups" if groups is pool.groups else groups_code(groups)),
        f"rows = list(range({FIRST}))",
        f"while len(rows) < {n_rows}:",
        "    doubt = model.fit(pool.X[rows], pool.y[rows]).predict(pool.X, return_std=True)[1]",
        "    doubt[rows] = 0",
        "    rows.append(doubt.argmax())",
        f"for name, chosen in ('sequential', rows), ('random', range({n_rows})):",
        "    numbers[name] = pool.error(model.fit(pool.X[chosen], pool.y[chosen]).coef_)",
    ]


view = view_of(one_draw, many_draws)
