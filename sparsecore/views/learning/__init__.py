"""Learning groups: the four studies of Shervashidze and Bach's talk, and the same fit on a user's own tasks."""

import textwrap
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from sparsecore.arrays import Floats
from sparsecore.experiments import many_tasks, patch_tasks
from sparsecore.experiments.many_tasks import (
    ACTIVE_SET,
    FAMILY,
    LASSO_LIKE,
    MODELS,
    STRUCTURED,
    TOYS,
    WEIGHTED,
    Drawn,
    Learner,
    Watch,
)
from sparsecore.io.datasets import TaskTable
from sparsecore.io.examples import PHOTO_NAMES, PHOTOS, small_photo
from sparsecore.io.reports import to_csv
from sparsecore.plots.figure import Figure, animated
from sparsecore.reports.wording import count
from sparsecore.structure.result import LearnedStructure
from sparsecore.views.host import Host
from sparsecore.views.learning import figures
from sparsecore.views.parts import Chart, Download, Folded, Numbers, Parts, Python, Table, Text, view_of
from sparsecore.views.scripts import Script, call, groups_code, reading_table, value_code
from sparsecore.views.wording import plain


@dataclass(frozen=True)
class OwnTasks:
    """``identity`` tells this table from any other."""

    identity: object
    tasks: TaskTable = field(compare=False, repr=False)
    noise_var: float | None


@dataclass(frozen=True)
class Settings:
    """``mode`` is a key of ``MODES``. Each field after ``seed`` belongs to the modes in its comment."""

    mode: str = "Three structures"
    learner: Learner = field(default_factory=Learner)
    seed: int = 0
    truth: str = "One group"  # three structures, as are the next two
    n_tasks: int = 500
    replay: bool = False
    n_signals: int = 2000  # one variable, and two
    photo: str = "Camera"  # image patches, as is the next
    model: str = STRUCTURED
    own: OwnTasks | None = None  # your table


def _previewing(host: Host, draw: Callable[[LearnedStructure], Figure]) -> Callable[[LearnedStructure], None]:
    return lambda fit: host.preview(partial(draw, fit), f"The weights after {fit.n_iter} iterations")


def _still_moving(fits: Iterable[LearnedStructure]) -> Text:
    warning = "Some weights were still moving when the fit stopped, so take them as rough."
    return Text("" if all(fit.converged for fit in fits) else warning, "warning")


def _fit(learner: Learner, drawn: Drawn, seed: int, watch: Watch = None, model: str = STRUCTURED) -> LearnedStructure:
    return learner.fit(model, drawn.Y, drawn.groups, drawn.noise_var, seed, watch)


def _toys(settings: Settings, host: Host) -> Parts:
    learner, name, n_tasks, seed = key = settings.learner, settings.truth, settings.n_tasks, settings.seed
    drawn, cache = many_tasks.toy(name, n_tasks, seed, learner.prior), host.cache("toys", 8)

    def learn() -> tuple[LearnedStructure, Floats]:
        steps: list[Floats] = []
        preview = _previewing(host, lambda _: figures.variances(FAMILY.names, np.array(steps), drawn.signal_var))

        def watch(fit: LearnedStructure) -> None:
            steps.append(fit.signal_var)
            preview(fit)

        return _fit(learner, drawn, seed, watch), np.array(steps)

    fit, history = cache.fetch(key, learn)
    share_found, learned, true = drawn.share_found(fit), fit.signal_var.sum(), drawn.signal_var.sum()
    alt = "The true and the learned signal variance of each group, and its path over the iterations"
    caption = (
        f"**The fit puts {share_found:.0%} of its signal variance on the true groups,** {', '.join(TOYS[name])}, given "
        f"{n_tasks:,} noisy signals and {len(FAMILY)} candidates. Its total is {learned:.0f}, and the truth's "
        f"{true:.0f}."
    )
    if settings.replay:
        stops = np.unique(np.geomspace(1, len(history), 16).round().astype(int)).tolist()
        frames = {each: figures.variances(FAMILY.names, history[:each], drawn.signal_var) for each in stops}
        yield Chart("replayed", animated(frames, "iteration"), alt, answer=caption)
    else:
        yield Chart("learned", figures.variances(FAMILY.names, history, drawn.signal_var), alt, answer=caption)
    yield Numbers("signal", {"learned": learned, "true": true})
    yield Numbers("share_found", share_found)
    yield Numbers("largest_group", len(FAMILY[int(fit.signal_var.argmax())]))

    yield Text("Does knowing the groups lower the error?", "subheader")
    tick = host.ticker("Fitting the other models")
    other = partial(_fit, learner, drawn, seed, lambda _: tick())
    fits = {each: fit if each == STRUCTURED else cache.fetch((key, each), other, each) for each in MODELS}
    errors, searched = {model: drawn.error(each) for model, each in fits.items()}, fits[ACTIVE_SET]
    top = ", ".join(str(each + 1) for each in searched.groups[int(searched.signal_var.argmax())])
    finding = f"ranks {{{top}}} first" if searched.signal_var.any() else "drops every group"
    best = min(errors, key=errors.__getitem__)
    caption = f"{best} has the lowest error. With no groups given, the active-set search {finding}."
    figure = figures.errors(errors, "squared error per task, with its 95% interval")
    yield Chart("errors", figure, "The squared error of the four models, with 95% intervals", caption)
    yield Numbers("error", {model: error for model, (error, _) in errors.items()})
    yield Numbers("share_found_by_search", drawn.share_found(searched))
    yield _still_moving(fits.values())
    lines = [*_drawing_lines(drawn, settings), *_each_model(settings, "tasks.error(fit)[0]")]
    lines.append(f"numbers['share found'] = tasks.share_found(fits[{STRUCTURED!r}])")
    lines.append(f"numbers['learned total'] = fits[{STRUCTURED!r}].signal_var.sum()")
    shown = {model: error for model, (error, _) in errors.items()}
    yield Python(lambda: Script(lines, shown | {"share found": share_found, "learned total": learned}))


def _one_variable(settings: Settings, host: Host) -> Parts:
    learner, n_signals, seed = settings.learner, settings.n_signals, settings.seed
    drawn = many_tasks.single_variables(n_signals, seed, learner.prior)
    watch = _previewing(host, lambda fit: figures.single_weights(fit.weights, None))
    unregularised, fit = (
        host.cache("single weights", 6).fetch((each, n_signals, seed), _fit, each, drawn, seed, watch)
        for each in (replace(learner, beta=0.0), learner)
    )
    ratios = fit.weights / drawn.weights
    n_close, n_too_small = (abs(ratios - 1) <= 0.2).sum(), (ratios < 0.8).sum()
    caption = (
        f"Each point is a separate problem with one variable. Of {len(ratios)} weights, {n_close} come back within "
        f"20%, and {n_too_small} too small, which overstates the signal. "
        f"The fit drops {count(int(np.isinf(ratios).sum()), 'variable')} altogether."
    )
    figure = figures.single_weights(fit.weights, unregularised.weights if learner.beta else None)
    yield Chart("single", figure, "The learned weight against the true weight", answer=caption)
    yield Numbers("weights", {"close": n_close, "too_small": n_too_small})
    lines = [*_drawing_lines(drawn, settings), f"numbers['learned f'] = {_learning(settings, 'groups')}.weights"]
    yield Python(lambda: Script(lines, {"learned f": fit.weights}))
    yield _still_moving([fit])


def _two_variables(settings: Settings, host: Host) -> Parts:
    learner, n_signals, seed = key = settings.learner, settings.n_signals, settings.seed
    cache, alt = host.cache("pair shares", 6), "The pair's share of the signal variance, true and learned"
    if key not in cache:
        for shares in many_tasks.pair_shares(learner, n_signals, seed, host.ticker("Learning each cell")):
            host.preview(partial(figures.pair_shares, shares), alt)
        cache[key] = shares
    truth, learned = cache[key]["Truth"], cache[key]["Learned"]
    caption = (
        "Red is where the singletons {1} and {2} dominate, and blue the pair {1, 2}. The fit takes the right side in "
        f"{((truth - 0.5) * (learned - 0.5) > 0).sum()} of the {(truth != 0.5).sum()} cells that have one. "
        "In a blank cell it dropped every group."
    )
    yield Chart("pairs", figures.pair_shares(cache[key]), alt, answer=caption)

    singles, _, pair = many_tasks.two_variables(1, 1, 1, seed, learner.prior).weights.tolist()
    options = {"n_tasks": n_signals, "prior": learner.prior, "random_state": seed, "noise_var": 1.0}
    lines = [
        f"groups, noise_var, variances = [[0], [1], [0, 1]], 1.0, {many_tasks.PAIR_VARIANCES.tolist()}",
        "numbers['learned shares'] = shares = np.full((len(variances), len(variances)), np.nan)",
        "for row, column in np.ndindex(shares.shape):",
        f"    weights = [{singles!r} / variances[column]] * 2 + [{pair!r} / variances[row]]",
        textwrap.indent(f"Y = {call('experiments.draw_tasks', 'groups', 'weights', **options)}.Y", "    "),
        textwrap.indent(f"found = {_learning(settings, 'groups')}.signal_var", "    "),
        "    shares[row, column] = found[2] / found.sum() if found.any() else np.nan",
    ]
    yield Python(lambda: Script(lines, {"learned shares": learned}))


def _patches(settings: Settings, host: Host) -> Parts:
    host.take_turn()
    learner, photo, seed = key = settings.learner, settings.photo, settings.seed
    patches, cache = patch_tasks.Patches.of(small_photo(photo), seed), host.cache("patches", 8)

    def trees(fit: LearnedStructure) -> Figure:
        alone, shared = patch_tasks.relevance(fit)
        truth = np.mean(patches.clean**2, axis=0)
        return figures.wavelet_tree({"Clean patches": truth, "Learned: alone": alone, "Learned: in groups": shared})

    fit = cache.fetch((key, settings.model), patches.learn, learner, settings.model, seed, _previewing(host, trees))
    caption = (
        f"Each of {len(fit.coef)} noisy 32 × 32 patches is a task, and a group is a path from the root of the Haar "
        f"tree. The fit keeps {np.isfinite(fit.weights).sum():,} of its {len(fit.groups):,} groups."
    )
    yield Chart("trees", trees(fit), "The variance of each wavelet coefficient, true and learned", answer=caption)
    tick = host.ticker("Fitting the other models")
    fits = {each: cache.fetch((key, each), patches.learn, learner, each, seed, lambda _: tick()) for each in MODELS}
    errors = {each: patches.error(fit) for each, fit in fits.items()}
    errors |= {each: patches.rival_error(each, patches.tuned_rival(each, tick)) for each in patch_tasks.RIVALS}
    caption = (
        f"{min(errors, key=errors.__getitem__)} has the lowest error; the noise alone has {patch_tasks.SIGMA**2:.0f}. "
        "Tree-ℓ2 and the Lasso are tuned on the clean image, and the others never see it."
    )
    figure = figures.errors({each: (error, 0) for each, error in errors.items()}, "mean squared error per pixel")
    yield Chart("errors", figure, "The error of the four models, tree-ℓ2 and the Lasso", caption)
    yield Numbers("error", errors)
    to_grey = " @ [0.2125, 0.7154, 0.0721]" if PHOTOS[photo]().ndim == 3 else ""
    source = [
        f"photo = skimage.data.{PHOTO_NAMES[photo]}()",
        "top, left = ((side - 256) // 2 for side in photo.shape[:2])",
        f"grey = photo[top : top + 256, left : left + 256]{to_grey}",
        f"clean, Y, groups = experiments.haar_tasks(grey, random_state={seed})",
        f"noise_var = {patch_tasks.SIGMA**2}",
    ]
    lines = [*source, *_each_model(settings, "np.mean((fit.coef - clean) ** 2)", tol=patch_tasks.TOL)]
    yield Python(lambda: Script(lines, {each: errors[each] for each in MODELS}))
    yield _still_moving(fits.values())


def _own_table(settings: Settings, host: Host) -> Parts:
    if settings.own is None:
        advice = "Upload a table with a row per task, such as a patient or a patch, and a column per variable."
        yield Text(advice, "answer")
        return
    tasks, noise_var, learner, seed = settings.own.tasks, settings.own.noise_var, settings.learner, settings.seed
    learner = replace(learner, centre=True)
    yield Text(plain(" ".join(tasks.notes)))
    watch = _previewing(host, lambda fit: figures.ranked(fit.groups.names, fit.signal_var))
    learn = partial(learner.fit, STRUCTURED, tasks.table, tasks.groups, noise_var, seed, watch)
    fit = host.cache("own tasks", 2).fetch((settings.own.identity, noise_var, learner, seed), learn)
    names, variances, top = fit.groups.names, fit.signal_var, int(fit.signal_var.argmax())
    if not variances.any():
        yield Text("Every group was dropped: at this noise level and β, the table looks like noise alone.", "answer")
        return
    caption = f"{plain(names[top])} leads, with {variances[top] / variances.sum():.0%} of the signal."
    caption += f" The noise variance is {fit.noise_var:.3g}, as {'learned' if noise_var is None else 'given'}."
    yield Chart("ranked", figures.ranked(names, variances), "The groups with the most signal variance", answer=caption)
    start = reading_table(tasks.table, tasks.groups)
    lines = [
        *start.lines,
        f"Y, noise_var = table, {noise_var!r}",
        f"fit = {_learning(replace(settings, learner=learner), 'groups')}",
    ]
    yield Python(
        lambda: Script([*lines, "numbers['signal_var'] = fit.signal_var"], {"signal_var": variances}, start.files)
    )
    columns = {"group": names, "size": list(map(len, fit.groups)), "signal_var": variances, "weight": fit.weights}
    table = pd.DataFrame(columns).sort_values("signal_var", ascending=False)
    yield Table("learned_groups", table, is_data=True)
    yield Download("Download the groups", "groups.csv", partial(to_csv, table))
    yield _still_moving([fit])


TOY, ONE, TWO, PATCHES, OWN = "Three structures", "One variable", "Two variables", "Image patches", "Your table"
PICTURES = {TOY: "learned", ONE: "single", TWO: "pairs", PATCHES: "trees", OWN: "ranked"}
MODES = {TOY: _toys, ONE: _one_variable, TWO: _two_variables, PATCHES: _patches, OWN: _own_table}


def study(settings: Settings, host: Host) -> Parts:
    return MODES[settings.mode](settings, host)


def notes(settings: Settings, host: Host) -> Parts:
    model = (
        "Each task's coefficients are a sum of one part per group. A part is usually small and now and then large, "
        "and all its variables are large together. The weight f says how small: a larger f is a less relevant group."
    )
    formula = (
        r"y^k \sim N(X^k w^k, \sigma^2 I), \quad w^k = \sum_A v_A^k, \quad "
        r"p(v_A^k) = q\big(\lVert v_A^k \rVert \sqrt{f(A)}\big) f(A)^{|A|/2}, \quad p(f) \propto \prod_A f(A)^{K\beta}"
    )
    variants = (
        "**LASSO-like** has singletons with one weight, and **Weighted** a weight for each. **Structured** is given "
        "the groups as well, and **Active set** searches for them. From Shervashidze and Bach (2015)."
    )
    yield Folded("The model, and its formulas", [Text(model), Text(formula, "latex"), Text(variants)])


def _drawing_lines(drawn: Drawn, settings: Settings) -> list[str]:
    weights = "[" + ", ".join("np.inf" if np.isinf(each) else value_code(each) for each in drawn.weights) + "]"
    options = {"n_tasks": len(drawn.Y), "prior": settings.learner.prior, "random_state": settings.seed}
    tasks = call("experiments.draw_tasks", "groups", weights, **options, noise_var=drawn.noise_var)
    return [f"groups = {groups_code(drawn.groups)}", f"tasks = {tasks}", "Y, noise_var = tasks.Y, tasks.noise_var"]


def _learning(settings: Settings, groups: str, **more: Any) -> str:
    """The call, once ``Y`` and ``noise_var`` are set."""
    usual = Learner("sampling", centre=True)
    changed = {key: value for key, value in vars(settings.learner).items() if value != getattr(usual, key)}
    return call("sc.learn_structure", "Y", groups, "noise_var", **changed, **more, random_state=settings.seed)


def _each_model(settings: Settings, error: str, **more: Any) -> list[str]:
    calls = {
        LASSO_LIKE: _learning(settings, "singletons", tied=True, **more),
        WEIGHTED: _learning(settings, "singletons", **more),
        STRUCTURED: _learning(settings, "groups", **more),
        ACTIVE_SET: _learning(settings, "None", **more),
    }
    return [
        "singletons, fits = [[i] for i in range(Y.shape[1])], {}",
        *(f"fits[{model!r}] = {code}" for model, code in calls.items()),
        f"numbers |= {{model: {error} for model, fit in fits.items()}}",
    ]


view = view_of(study, notes)
