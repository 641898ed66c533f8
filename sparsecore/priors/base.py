"""What every prior has: named hyperparameters that are checked, and groups if it takes any."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np

import sparsecore
from sparsecore.arrays import Floats, Mask, Seed
from sparsecore.groups import Groups, Incidence
from sparsecore.pickling import PickledByPublicName

Setting = float | tuple[float, ...] | Floats | None


@dataclass(frozen=True)
class Parameter:
    """A hyperparameter, and the ``domain`` in which it is allowed.

    ``low``, ``high``, ``start`` and ``meaning`` are for whoever offers it on a slider. `sparsecore.catalogue` fills
    them in for the built-in priors.
    """

    name: str
    symbol: str
    label: str
    low: float = 0.0
    high: float = 1.0
    start: float = 1.0
    domain: Literal["(0, 1)", "(0, 1]", "[0, 1)", "(0, ∞)", "[0, ∞)", "[100, ∞)", "{1, 2, …}"] = "(0, ∞)"
    meaning: str = ""
    per_group: bool = False
    optional: bool = False  # None is allowed: learn it from the data, or do without it

    @property
    def is_rate(self) -> bool:
        return self.domain[1:].startswith("0, 1")

    def checked(self, value: Any, n_values: int | None = None) -> float | tuple[float, ...]:
        """The value as a float, or as a tuple if ``n_values`` of them are allowed and given."""
        try:
            array = np.asarray(value, dtype=float)
        except (TypeError, ValueError):
            raise ValueError(f"{self.name} must be a number in {self.domain}, not {value!r}.") from None
        if array.ndim and array.shape != (n_values,):
            wanted = "one number" if n_values is None else f"one number or {n_values} of them"
            raise ValueError(f"{self.name} must be {wanted}, but has shape {array.shape}.")
        allowed = {
            "(0, 1)": (array > 0) & (array < 1),
            "(0, 1]": (array > 0) & (array <= 1),
            "[0, 1)": (array >= 0) & (array < 1),
            "(0, ∞)": (array > 0) & (array < np.inf),
            "[0, ∞)": (array >= 0) & (array < np.inf),
            "[100, ∞)": (array >= 100) & (array < np.inf),
            "{1, 2, …}": (array >= 1) & (array < np.inf) & (array == np.round(array)),
        }[self.domain]
        if array.ndim and self.is_rate:
            allowed = (array >= 0) & (array <= 1)  # one group may be ruled out, or in
        if not allowed.all():
            shown = value if value is None else array[~allowed].flat[0]
            raise ValueError(f"{self.name} must be in {self.domain}, not {shown}.")
        return tuple(array.tolist()) if array.ndim else float(array)


@dataclass(frozen=True)
class Prior(PickledByPublicName):
    """Priors are immutable and compare by value."""

    parameters: ClassVar[tuple[Parameter, ...]] = ()
    # Hyperparameters beyond the paper's model. They are None unless a fit to data has a use for them.
    extensions: ClassVar[tuple[Parameter, ...]] = ()
    # The parts of its factor graph: "cover", "count", "field", "tree", "cap" or "tied".
    wiring: ClassVar[tuple[str, ...]] = ()
    is_binary: ClassVar[bool] = False
    has_kappa: ClassVar[bool] = False  # whether the shrinkage factor κ has a density
    _needs_disjoint: ClassVar[bool] = False
    _combinations: ClassVar[tuple[str, ...]] = ()  # what ``combine`` may be, for a prior that has it

    def __post_init__(self) -> None:
        if hasattr(self, "groups") and not isinstance(self.groups, Groups):
            object.__setattr__(self, "groups", Groups(self.groups))
        for parameter in self.parameters + self.extensions:
            value = getattr(self, parameter.name)
            if value is not None or not parameter.optional:
                n_values = len(self.structure) if parameter.per_group and self.structure else None
                object.__setattr__(self, parameter.name, parameter.checked(value, n_values))
        if self._combinations and (combine := getattr(self, "combine", None)) not in self._combinations:
            raise ValueError(f"combine must be one of {', '.join(self._combinations)}, not {combine!r}.")
        if self._needs_disjoint and self.structure:
            _require_disjoint(self.structure)

    @property
    def structure(self) -> Groups | None:
        """The groups, or None for an independent prior."""
        return getattr(self, "groups", None)

    def sample(self, n_features: int, size: int, random_state: Seed = None, *, slab_var: float = 1.0) -> Floats:
        """Draw coefficients from the prior.

        A binary prior's draws are exact, unless its groups are so densely looped that particles stand in. A prior
        that couples continuous variances is drawn by a short Markov chain for each row.

        Parameters
        ----------
        n_features : int
            The number of variables. One that is in no group is treated as a group of one.
        size : int
            The number of draws.
        random_state : int, numpy.random.Generator, numpy.random.RandomState or None, optional
            The seed.
        slab_var : float, default 1.0
            The variance of a coefficient that is on. Under a continuous prior it multiplies every variance.

        Returns
        -------
        ndarray of shape (size, n_features)
            A draw of β per row. Under a binary prior, a variable that is off is exactly 0.

        Raises
        ------
        ValueError
            If a rate or a coupling is None, since there are no data to learn it from, or if the groups list names.

        Warns
        -----
        UserWarning
            If the prior is improper and has no bound. A bound of 10,000 is used, and the draws depend on it.

        Examples
        --------
        >>> import sparsecore as sc
        >>> draws = sc.SetCover([[0, 1], [1, 2]], p_group=0.5, p_within=1).sample(3, 10_000, random_state=0)
        >>> (draws != 0).mean(axis=0).round(1)[[0, 2]]
        array([0.5, 0.5])
        """
        return sparsecore._sample_prior(self, n_features, size, random_state, slab_var)

    def is_proper(self, incidence: Incidence, *, observed: bool | Mask = False, held: tuple[int, ...] = ()) -> bool:
        """Whether the density, with no bound, has a finite integral.

        ``observed`` marks the variables that have an observation, and ``held`` those whose variances are fixed.
        """
        return True

    def _lacks(self, method: str) -> ValueError:
        return ValueError(f"{type(self).__name__} does not define {method}(), which this computation needs.")


def _require_disjoint(groups: Groups) -> None:
    first_holder: dict[Any, tuple[str, frozenset[Any]]] = {}
    for name, members in zip(groups.names, map(frozenset, groups), strict=True):
        for member in members:
            other, held = first_holder.setdefault(member, (name, members))
            if held is not members and held != members:
                raise ValueError(
                    f"This prior needs disjoint groups, but '{other}' and '{name}' overlap; "
                    "remove the overlap, or use a set cover prior."
                )
