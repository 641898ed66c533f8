"""What every prior has: named parameters with ranges, and a card that describes it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, ClassVar, Literal

import numpy as np

from sparsecore.arrays import Floats, Mask, Seed
from sparsecore.groups import Groups, Incidence
from sparsecore.pickling import PickledByPublicName

Setting = float | tuple[float, ...] | Floats | None


@dataclass(frozen=True)
class Parameter:
    """A hyperparameter. ``low``, ``high`` and ``start`` are for controls; ``domain`` is what is allowed."""

    name: str
    symbol: str
    label: str
    low: float
    high: float
    start: float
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

    def __post_init__(self) -> None:
        if hasattr(self, "groups") and not isinstance(self.groups, Groups):
            object.__setattr__(self, "groups", Groups(self.groups))
        for parameter in self.parameters + self.extensions:
            value = getattr(self, parameter.name)
            if value is not None or not parameter.optional:
                n_values = len(self.structure) if parameter.per_group and self.structure else None
                object.__setattr__(self, parameter.name, parameter.checked(value, n_values))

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
        from sparsecore.shrinkage.draws import sample_prior  # the solvers are built on the priors

        return sample_prior(self, n_features, size, random_state, slab_var)

    def is_proper(self, incidence: Incidence, *, observed: bool | Mask = False, held: tuple[int, ...] = ()) -> bool:
        """Whether the density, with no bound, has a finite integral.

        ``observed`` marks the variables that have an observation, and ``held`` those whose variances are fixed.
        """
        return True

    def _lacks(self, method: str) -> ValueError:
        return ValueError(f"{type(self).__name__} does not define {method}(), which this computation needs.")

    def _require_disjoint(self) -> None:
        assert self.structure
        first_holder: dict[Any, tuple[str, frozenset[Any]]] = {}
        for name, members in zip(self.structure.names, map(frozenset, self.structure), strict=True):
            for member in members:
                other, held = first_holder.setdefault(member, (name, members))
                if held is not members and held != members:
                    raise ValueError(
                        f"This prior needs disjoint groups, but '{other}' and '{name}' overlap; "
                        "remove the overlap, or use a set cover prior."
                    )

    def _require(self, name: str, choices: tuple[str, ...]) -> None:
        if getattr(self, name) not in choices:
            raise ValueError(f"{name} must be one of {', '.join(choices)}, not {getattr(self, name)!r}.")


@dataclass(frozen=True)
class Card:
    """A prior as the app presents it.

    ``fixed`` holds the arguments that make it a named preset, and ``starts`` moves where a control begins.
    """

    key: str
    title: str
    short: str
    prior: type[Prior]
    colour: str
    story: str
    formula: str
    relatives: tuple[str, ...]
    fixed: Mapping[str, Any] = field(default_factory=dict, hash=False)
    starts: Mapping[str, float] = field(default_factory=dict, hash=False)

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        free = (each for each in self.prior.parameters if each.name not in self.fixed)
        return tuple(replace(each, start=self.starts.get(each.name, each.start)) for each in free)

    @property
    def takes_groups(self) -> bool:
        return any(each.name == "groups" for each in fields(self.prior))

    def build(self, groups: Groups | None, values: Mapping[str, Any] | None = None) -> Any:
        """The prior on these groups. Values it has no use for are ignored; missing ones start as controls do."""
        arguments = {each.name: (values or {}).get(each.name, each.start) for each in self.parameters}
        arguments |= {each.name: (values or {}).get(each.name) for each in self.prior.extensions}
        if self.takes_groups:
            arguments["groups"] = groups
        return self.prior(**arguments, **self.fixed)
