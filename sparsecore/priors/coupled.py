"""The base of priors whose groups tie their members' variances together: a Markov random field on log z."""

from dataclasses import dataclass
from typing import ClassVar

from sparsecore.arrays import Floats
from sparsecore.priors.continuous import ContinuousPrior
from sparsecore.priors.variances.terms import Coupling, Terms


@dataclass(frozen=True)
class CoupledPrior(ContinuousPrior):
    """log p(log z) = Σ_i ``log_density``(log z_i) + Σ_g ``log_group_potential``(log z of g) + a constant.

    A subclass has a field ``groups`` and gives those two functions. That is enough for ``sparsecore.shrinkage`` and
    for the estimators, which then sample it in NumPy. It may override ``grid_model`` or ``terms`` with
    something quicker. It must override ``is_proper`` if its integral can be infinite.
    """

    wiring: ClassVar[tuple[str, ...]] = ("field",)

    def log_density(self, log_z: Floats) -> Floats:
        """The term that each variable has by itself, elementwise. As a density of log z, it includes the Jacobian."""
        raise self._lacks("log_density")

    def log_group_potential(self, log_z: Floats) -> Floats:
        """The term of one group, whose members lie along the first axis. A variable in no group is a group of one."""
        raise self._lacks("log_group_potential")

    def terms(self) -> Terms:
        return Terms(Coupling.ANY_POTENTIAL, self.log_density, lambda log_z, _: self.log_group_potential(log_z))
