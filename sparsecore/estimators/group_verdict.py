"""Whether the groups helped a fit, read from how set cover shares the effects between its groups and its leak."""

from typing import NamedTuple

import numpy as np

from sparsecore.inference.posterior import Coefficients, Posterior
from sparsecore.priors.binary import LEAK

_FEWEST_TO_JUDGE = 3  # likely variables
_SURE = 0.9


class GroupVerdict(NamedTuple):
    sentence: str
    is_against: bool = False


NO_VERDICT = GroupVerdict("Only set cover with a learned leak can say whether the groups help.")


def judge_groups(posterior: Coefficients) -> GroupVerdict:
    if not isinstance(posterior, Posterior) or LEAK.name not in posterior.model.free:
        return NO_VERDICT
    incidence, values = posterior.model.incidence, posterior.model.values
    inclusion, leak = posterior.inclusion[incidence.covered[~incidence.has_own_group]], values[LEAK.name]
    n_on, n_likely = inclusion.sum(), np.count_nonzero(inclusion > 0.5)
    likeliest = posterior.group_inclusion[incidence.members.sizes > 1].max()
    # Of the variables that no group switches on, the leak takes this many for each that it leaves off.
    n_stray = min(leak / (1 - leak) * (len(inclusion) - n_on), n_on)
    if n_likely < _FEWEST_TO_JUDGE and likeliest < _SURE:
        return GroupVerdict("Too few effects stand out to say whether the groups help.")
    if n_stray > n_on / 2 and likeliest < _SURE:
        return GroupVerdict(
            f"The groups did not help: the {n_likely:,} likely variables do not gather in them. Go by the variables, "
            "and check that these groups belong to these data.",
            is_against=True,
        )
    if n_on / len(inclusion) > 0.6 * values["p_within"]:
        return GroupVerdict("The groups made little difference, since most of them are on.")
    strays = f", and about {n_stray:,.0f} of the effects lie outside them" if n_stray >= 1.5 else ""
    return GroupVerdict(f"The groups helped: the effects gather in some of them{strays}.")
