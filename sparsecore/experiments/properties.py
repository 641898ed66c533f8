"""Section 4 of the set cover paper: the panels of Figures 7 to 9 on any structure.

Each coefficient is observed once, y ~ N(β, 1), with β ~ N(0, z). The shrinkage factor κ = 1 / (1 + z) is the share of y
that is removed, since y − E[β | y] = y E[κ | y]. The panels are the joint density of (κ1, κ2), the mean of κ3 given
those two, and the shrinkage as y grows.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import logit

from sparsecore.arrays import Callback, Floats, Seed
from sparsecore.groups import Incidence
from sparsecore.groups.matching import covering
from sparsecore.priors.continuous import ContinuousPrior
from sparsecore.priors.propriety import bounded_if_needed
from sparsecore.priors.variances.grid import WINDOW
from sparsecore.shrinkage.analysis import LARGEST_Y
from sparsecore.shrinkage.marginal import Estimate, Marginal
from sparsecore.shrinkage.quadrature import Quadrature
from sparsecore.shrinkage.sampling import FOR_PICTURES, Sampler
from sparsecore.shrinkage.solvers import kappa_solver

# Steps of 1/80 put a node on every value that the page reads off by itself.
KAPPA = np.concatenate([[WINDOW[0]], np.arange(2, 79) / 80, [WINDOW[1]]])
COARSE_KAPPA = np.concatenate([[WINDOW[0]], np.arange(1, 20) / 20, [WINDOW[1]]])
LEAST_REACH = 20
TAIL = np.geomspace(1, 1000, 46)


def kappa_index(kappa: float) -> int:
    """The position in ``KAPPA`` of the node closest to this value."""
    return int(np.abs(KAPPA - kappa).argmin())


@dataclass(frozen=True, eq=False)
class ExplainAway:
    """E[κ3 | κ1, κ2] as (replicate, κ1, κ2) over ``kappa``; quadrature gives one replicate."""

    kappa: Floats
    mean_kappa: Floats
    bound: float | None  # the prior is improper even given κ1 and κ2, so the result depends on this

    @property
    def sampled(self) -> bool:
        return len(self.mean_kappa) > 1

    @property
    def mean(self) -> Estimate:
        return Estimate.of(self.mean_kappa)

    def _weights(self, value: float) -> Floats:
        """Of the nodes, for linear interpolation."""
        place = np.interp(value, self.kappa, np.arange(len(self.kappa)))
        return np.maximum(1 - np.abs(np.arange(len(self.kappa)) - place), 0)

    @property
    def difference(self) -> Estimate:
        """E[κ3 | κ1, κ2] less its value at κ1 = ½."""
        return Estimate.of(self.mean_kappa - (self._weights(0.5) @ self.mean_kappa)[:, None])

    def along(self, kappa2: float) -> Estimate:
        return Estimate.of(self.mean_kappa @ self._weights(kappa2))

    def at(self, kappa1: float, kappa2: float) -> Estimate:
        return Estimate.of(self.mean_kappa @ self._weights(kappa2) @ self._weights(kappa1))

    def fall(self, kappa2: float = 0.8) -> Estimate:
        """How far E[κ3] falls as κ1 goes from 0.1 to 0.9."""
        return Estimate.of(self.mean_kappa @ self._weights(kappa2) @ (self._weights(0.1) - self._weights(0.9)))


@dataclass(frozen=True, eq=False)
class JointDensity:
    kappa: Floats
    log_density: Estimate  # (κ1, κ2) over ``kappa``
    windowed: bool  # the prior is improper, so this is normalised on WINDOW
    bound: float | None

    @property
    def correlation(self) -> float:
        """Of the two κ, within ``WINDOW``. The sum runs over logit κ, in which the density has no poles."""
        widths = np.gradient(logit(self.kappa)) * self.kappa * (1 - self.kappa)
        widths[[0, -1]] /= 2
        mass = np.exp(self.log_density.value - self.log_density.value.max()) * np.outer(widths, widths)
        spread = np.cov(np.reshape(np.meshgrid(self.kappa, self.kappa), (2, -1)), aweights=mass.ravel())
        return float(spread[0, 1] / np.sqrt(spread[0, 0] * spread[1, 1]))


@dataclass(frozen=True, eq=False)
class Profiles:
    """The first and the second variable's priors, each with all the other observations held."""

    marginals: tuple[Marginal, ...]
    bound: float | None  # there is no posterior without it

    def at(self, y: float) -> Estimate:
        """The first variable's shrinkage."""
        return self.marginals[0].shrinkage(np.array(y))


@dataclass(frozen=True, eq=False)
class Study:
    """One prior and three of its variables. The prior's bound, if it has one, is used only where needed."""

    prior: ContinuousPrior
    incidence: Incidence
    variables: tuple[int, ...]
    seed: Seed
    effort: int
    tick: Callback = lambda: None
    is_coarse: bool = False

    @property
    def kappa(self) -> Floats:
        return COARSE_KAPPA if self.is_coarse else KAPPA

    @cached_property
    def sampled(self) -> bool:
        return self.prior.needs_sampling(self.incidence)

    def _solver(self, *, observed: bool) -> Quadrature | Sampler:
        held = () if observed else self.variables[:2]
        prior = bounded_if_needed(self.prior, self.incidence, observed=observed, held=held)
        coarseness = 2 if self.is_coarse else 1
        return kappa_solver(prior, self.incidence, self.seed, effort=self.effort, tick=self.tick, coarseness=coarseness)

    @cached_property
    def _before_data(self) -> Quadrature | Sampler:
        return self._solver(observed=False)

    @cached_property
    def _after_data(self) -> Quadrature | Sampler:
        return self._solver(observed=True)

    def explain_away(self) -> ExplainAway:
        means = self._before_data.explain_away(self.kappa, self.kappa, self.variables)
        return ExplainAway(
            self.kappa, means.reshape(-1, *means.shape[-2:]), getattr(self._before_data.prior, "bound", None)
        )

    def joint_density(self) -> JointDensity:
        window = None if self.prior.is_proper(self.incidence) else WINDOW
        logs = self._before_data.joint_log_density(self.kappa, self.kappa, self.variables[:2], window)
        bound = getattr(self._before_data.prior, "bound", None)
        return JointDensity(self.kappa, Estimate.of(logs.reshape(-1, *logs.shape[-2:])), window is not None, bound)

    def profiles(self, held: tuple[float, ...], reach: float) -> Profiles:
        # A sampler is made afresh, so that no panel depends on which were drawn before it.
        solver = self._solver(observed=True) if self.sampled else self._after_data
        marginals = tuple(solver.marginal(each, np.array(held, dtype=float), reach) for each in self.variables[:2])
        return Profiles(marginals, getattr(solver.prior, "bound", None))

    def conditional_density(self, kappa1: float, kappa2: float) -> Floats:
        """The density of κ3 over ``kappa``."""
        solver = self._solver(observed=False) if self.sampled else self._before_data
        return solver.conditional_density(kappa1, kappa2, self.kappa, self.variables)


def three_properties(
    prior: ContinuousPrior,
    y: Sequence[float],
    variables: Sequence[int] = (0, 1, 2),
    y_max: float = 20,
    random_state: int = 0,
) -> list[float]:
    """Measure the three properties by which Section 4 of the set cover paper compares priors.

    Where the groups form loops the numbers are sampled, from the same samples as the app's Section 4 page.

    Parameters
    ----------
    prior : continuous prior
        Such as ``ContinuousSetCover(groups)``.
    y : sequence of float
        An observation of every variable, at unit noise. The first of ``variables`` moves, and the others stay here.
    variables : sequence of three int, default=(0, 1, 2)
        The positions of the variables whose shrinkage factors are κ1, κ2 and κ3.
    y_max : float, default=20
        The observation that counts as a large signal.
    random_state : int, default=0
        The seed, where sampling is needed.

    Returns
    -------
    list of three float
        Explaining away: how far E[κ3] falls as κ1 goes from 0.1 to 0.9, at κ2 = 0.8. Noise removed: the first
        variable's y − E[β | y] at y = 1. Signal lost: the same at ``y_max``.

    Examples
    --------
    >>> import sparsecore as sc
    >>> from sparsecore import experiments
    >>> numbers = experiments.three_properties(sc.ContinuousSetCover([[0, 1], [1, 2]]), y=[1, 1, 1])
    >>> [round(each, 2) for each in numbers]
    [0.07, 0.69, 0.1]
    """
    if len(variables) != 3 or len(set(variables) & set(range(len(y)))) != 3:
        raise ValueError(f"variables must be three different positions in y, not {variables!r}.")
    if not (np.abs(y) <= LARGEST_Y).all() or not 0 < y_max <= LARGEST_Y:
        raise ValueError(f"y_max must be positive, and neither it nor y above {LARGEST_Y:,.0f} in size.")
    incidence = covering(prior.structure, len(y), exactly=True).incidence
    study = Study(prior, incidence, tuple(variables), random_state, FOR_PICTURES)
    profiles = study.profiles(tuple(y), max(y_max, LEAST_REACH))
    return [float(each.value) for each in (study.explain_away().fall(), profiles.at(1), profiles.at(y_max))]
