"""A coupled prior that the package knows nothing of, as a user would write it."""

from dataclasses import dataclass

import numpy as np

from sparsecore import Groups
from sparsecore.priors.base import Parameter
from sparsecore.priors.coupled import CoupledPrior


@dataclass(frozen=True)
class Descending(CoupledPrior):
    """log z is normal, and each group is penalised for a member whose variance exceeds the one before it."""

    groups: Groups
    penalty: float = 1.0

    parameters = (Parameter("penalty", "c", "Penalty on a rise", 0.1, 5.0, 1.0),)

    def log_density(self, log_z):
        return -0.5 * (log_z / 1.5) ** 2

    def log_group_potential(self, log_z):
        return -self.penalty * np.logaddexp(0, np.diff(log_z, axis=0).max(axis=0, initial=-np.inf))
