"""How the answer is computed: EP and the sampler, step by step, against enumeration."""

from dataclasses import dataclass

from sparsecore.inference.gibbs.diagnostics import mixing
from sparsecore.plots.figure import animated
from sparsecore.views.computation.figures import WRONG, after, checks
from sparsecore.views.computation.traces import COEF, N_ROWS, N_STEPS, PRIOR, SLAB_VAR, Computation
from sparsecore.views.host import Host
from sparsecore.views.parts import Chart, Folded, Numbers, Parts, Python, Text, view_of
from sparsecore.views.scripts import Script, exact_model_lines

_SHOWN_STEPS = (*range(1, 11), 12, 15, 20, 25, 30, 40, 50, N_STEPS)
_METHODS = (
    "**Enumeration** weighs every support, which is exact but doubles in cost with each variable. **Expectation "
    "propagation** keeps one "
    "Gaussian over the coefficients, and adjusts it until nothing changes. One Gaussian cannot say “either this column "
    "or that one”. **The sampler** moves from support to support, and counts how often each variable is on. Its error "
    "is random, and shrinks as it runs. R-hat compares its four chains, and nears 1 as they agree."
)


@dataclass(frozen=True)
class Settings:
    correlation: float = 0.3
    seed: int = 0


def _verdict(found: Computation) -> str:
    gap, n_iter = found.ep_gaps[-1], len(found.iterates)
    method = "Expectation propagation fits one Gaussian to the posterior"
    if not found.ep_converged:
        return (
            f"**Here it fails, and says so.** {method}, and is still moving after {n_iter} iterations, off by "
            f"{gap:.2f}."
        )
    if gap > WRONG:
        return (
            f"**Here it is wrong, with no warning.** {method}. It settles, yet is off by {gap:.2f}: one Gaussian "
            "cannot hold two rival explanations."
        )
    return (
        f"**Here it is right.** {method}, and is off by only {gap:.3f}. Raise the correlation to 0.99, and see it fail."
    )


def steps(settings: Settings, host: Host) -> Parts:
    tick = host.ticker("The sampler is compiled the first time that it is needed")
    found = host.cache("computation", 4).fetch(settings, Computation.of, settings.correlation, settings.seed, tick)
    r_hat = mixing(found.states.astype(float), N_STEPS).r_hat
    draws = found.exact_draws()
    frames = {step: after(found, draws, step) for step in _SHOWN_STEPS[-1 if host.dragged else 0 :]}
    caption = (
        f"{len(COEF)} variables in look-alike pairs, of which 2 and 6 are truly on, seen through {N_ROWS} "
        f"measurements. There are only {2 ** len(COEF)} supports, so the exact answer is known."
    )
    alt = "Two methods' probabilities beside the exact ones, step by step, and the posterior of two look-alikes"
    yield Chart("stepping", animated(frames, "step", opens_at_end=True), alt, caption, _verdict(found))
    answer = (
        "Expectation propagation sees only its last change, which can vanish while its error does not. The sampler "
        f"compares four chains: after {N_STEPS} sweeps R-hat is {r_hat:.2f}, and it is off by {found.sampler_gap:.2f}."
    )
    alt = "What each method's own check sees, beside its true error"
    yield Chart("checks", checks(found), alt, answer=answer, question="How does each method know when to stop?")
    yield Numbers("gap", {"EP": found.ep_gaps[-1], "sampler": found.sampler_gap})
    yield Numbers("ep", {"iterations": len(found.iterates), "converged": found.ep_converged})
    yield Numbers("r_hat", r_hat)
    yield Numbers("exact", {str(number): each for number, each in enumerate(found.exact, 1)})
    yield Folded("The three methods", [Text(_METHODS)])
    yield Python(lambda: _script(settings, found))


def _script(settings: Settings, found: Computation) -> Script:
    lines = [
        f"rng, correlation = np.random.default_rng({settings.seed}), {settings.correlation}",
        f"X = (1 - correlation) ** 0.5 * rng.normal(size={N_ROWS, len(COEF)})",
        f"X += correlation**0.5 * rng.normal(size={N_ROWS, len(COEF) // 2}).repeat(2, axis=1)",
        f"y = X @ {COEF.tolist()} + rng.normal(size={N_ROWS})",
        *exact_model_lines(PRIOR, SLAB_VAR),
        "numbers['exact'] = model.fit(X, y).inclusion_",
        f"numbers['EP'] = model.set_params(method='ep', max_iter={N_STEPS}).fit(X, y).inclusion_",
    ]
    return Script(lines, {"exact": found.exact, "EP": found.iterates[-1]})


view = view_of(steps)
