"""The range over which each hyperparameter is offered or searched, where it starts, and what it means."""

from dataclasses import replace

from sparsecore.priors import binary, continuous, restrained_set_cover, student_t
from sparsecore.priors.base import Parameter
from sparsecore.priors.propriety import DEFAULT_BOUND

_RANGES = {
    binary.P_ON: (0.001, 0.999, 0.2, "The chance that a variable is on, before any pull from its groups."),
    binary.P_GROUP: (0.0001, 0.999, 0.2, "The prior weight on a group being on."),
    binary.P_WITHIN: (0.01, 1.0, 1.0, "The chance that a variable is on once a group of its own is."),
    binary.LEAK: (0.0, 0.5, 0.01, "The chance that a variable is on with no help from its groups."),
    binary.COUPLING: (0.001, 20.0, 1.0, "How strongly the variables of a group are pushed to agree."),
    binary.SLAB_VAR: (0.01, 100.0, 4.0, "The variance of a coefficient that is on."),
    binary.NOISE_VAR: (0.0001, 100.0, 1.0, "The variance of the measurement noise that the model assumes."),
    continuous.A: (0.1, 5.0, 0.5, "Smaller puts more weight on tiny coefficients."),
    continuous.B: (0.1, 5.0, 0.5, "Smaller makes the tail heavier."),
    continuous.D: (0.1, 5.0, 0.5, "Larger makes every coefficient larger."),
    continuous.ALPHA: (0.001, 1.0, 0.01, "How strongly the Markov field pulls a group's variances together."),
    continuous.RATE: (0.1, 5.0, 1.0, "Larger shrinks every coefficient more."),
    continuous.SCALE: (1e-06, 100.0, 1.0, "In a regression it multiplies every variance, so that β is N(0, τ²z)."),
    continuous.BOUND: (
        100.0,
        1e8,
        DEFAULT_BOUND,
        "An improper prior is cut off to 1/B ≤ z ≤ B, and the result depends on where.",
    ),
    student_t.DF: (0.2, 10.0, 3.0, "Fewer make the tail heavier; 1 is Cauchy."),
    student_t.SCALE: (0.1, 5.0, 1.0, "Larger makes every coefficient larger."),
    restrained_set_cover.CAP: (1, 10, 2, "No group may have more on."),
}


def with_range(parameter: Parameter) -> Parameter:
    if parameter not in _RANGES:
        return parameter
    low, high, start, meaning = _RANGES[parameter]
    return replace(parameter, low=low, high=high, start=start, meaning=meaning)


P_ON, P_GROUP, SLAB_VAR, NOISE_VAR = map(with_range, (binary.P_ON, binary.P_GROUP, binary.SLAB_VAR, binary.NOISE_VAR))
A, B, D, ALPHA = map(with_range, (continuous.A, continuous.B, continuous.D, continuous.ALPHA))
SCALE, BOUND = with_range(continuous.SCALE), with_range(continuous.BOUND)
