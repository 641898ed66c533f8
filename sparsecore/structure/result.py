"""The weights that ``learn_structure`` found, and their use on new tasks."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sparsecore.arrays import Floats, Seed
from sparsecore.groups import Groups, Segments
from sparsecore.pickling import PickledByPublicName
from sparsecore.structure import sampling, variational
from sparsecore.structure.inputs import checked_tasks
from sparsecore.structure.learners import ITERATIONS, sized_family
from sparsecore.structure.tails import TAILS


@dataclass(frozen=True, eq=False)
class LearnedStructure(PickledByPublicName):
    """The result of `learn_structure`.

    Attributes
    ----------
    groups : Groups
        The groups by position: those that were found, or those that were given and then a singleton for each
        variable in none.
    weights : ndarray of shape (n_groups,)
        The weights f(A). They are precisions, so a small one marks a relevant group, and a dropped group's is
        infinite. Of identical groups, only the first is kept finite.
    signal_var : ndarray of shape (n_groups,)
        E‖v_A‖², the variance that each group contributes. Rank the groups by this.
    coef : ndarray of shape (n_tasks, n_features)
        The posterior mean of each task's coefficients.
    noise_var : float
        The noise's variance, as given or as learned.
    converged : bool
        Whether the weights had stopped moving.
    n_iter : int
        The number of iterations or sweeps, over all the rounds of a search.
    bound : float or None
        The variational bound, up to a constant. It is None after sampling.
    method : str
        The method that was used.
    prior : str
        The density of each group's part.
    shape : float
        That density's shape.
    columns : tuple of str, or None
        The variables' names, if a DataFrame gave any.
    mean : ndarray of shape (n_features,), or None
        The coefficients that all the tasks have in common, which ``coef`` includes. None if they were not centred.
    intercept : float
        What was taken off every response besides. It is 0 unless there are designs.
    """

    groups: Groups
    weights: Floats
    signal_var: Floats
    coef: Floats
    noise_var: float
    converged: bool
    n_iter: int
    bound: float | None
    method: str
    prior: str
    shape: float
    columns: tuple[str, ...] | None
    mean: Floats | None = None
    intercept: float = 0.0

    @property
    def lasso_weights(self) -> Floats:
        """The square roots of ``weights``, which `baselines.latent_group_lasso` takes as its weights."""
        return np.sqrt(self.weights)

    def apply(self, Y: Any, X: Any = None, *, random_state: Seed = None) -> Floats:
        """Estimate the coefficients of new tasks, with the weights and the noise held at what was learned.

        Parameters
        ----------
        Y : array-like, or list of array-like
            The new tasks' responses, laid out as for `learn_structure`. One task is enough.
        X : array-like, or list of array-like, optional
            Their design or designs, as for `learn_structure`.
        random_state : int, numpy.random.Generator or numpy.random.RandomState, optional
            The seed, if the weights were learned by sampling.

        Returns
        -------
        ndarray of shape (n_tasks, n_features)
            The posterior mean of each new task's coefficients.

        Raises
        ------
        ValueError
            If the new tasks do not have the same variables, in the same order.
        """
        tasks, columns = checked_tasks(Y, X)
        if tasks.n_variables != self.coef.shape[1] or (columns and self.columns and tuple(columns) != self.columns):
            raise ValueError(f"The new tasks must have the same {self.coef.shape[1]} variables, in the same order.")
        kept = np.flatnonzero(np.isfinite(self.weights))
        mean = np.zeros(tasks.n_variables) if self.mean is None else self.mean
        if not kept.size:
            return np.tile(mean, (len(tasks), 1))
        tasks = tasks.without(mean, self.intercept)
        members = Segments.of([self.groups[index] for index in kept.tolist()])
        family, group_vars = sized_family(tasks, members, TAILS[self.prior](self.shape), None), 1 / self.weights[kept]
        n_steps, rng = ITERATIONS[self.method], np.random.default_rng(random_state)
        if self.method == "sampling":
            coef = sampling.average_draws(family, group_vars, self.noise_var, rng, n_sweeps=n_steps)
        else:
            coef = variational.settle_scales(family, group_vars, self.noise_var, max_iter=n_steps)
        return np.hstack(coef).T + mean
