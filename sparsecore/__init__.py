"""Bayesian priors for structured sparsity: see what they do, and fit them to data."""

from sparsecore.estimators import SparseClassifier, SparseRegressor
from sparsecore.groups import Groups
from sparsecore.imaging.denoising import Denoised, denoise
from sparsecore.priors.ard import ARD, GroupARD
from sparsecore.priors.continuous_group_counting import ContinuousGroupCounting
from sparsecore.priors.continuous_markov_field import ContinuousMarkovField
from sparsecore.priors.continuous_set_cover import ContinuousSetCover
from sparsecore.priors.generalised_beta import GeneralisedBeta
from sparsecore.priors.group_counting import GroupCounting
from sparsecore.priors.group_horseshoe import GroupHorseshoe
from sparsecore.priors.group_lasso import BayesianGroupLasso, BayesianGroupLassoMax
from sparsecore.priors.group_spike_slab import GroupSpikeSlab, NestedSpikeSlab
from sparsecore.priors.markov_field import MarkovField
from sparsecore.priors.normal_gamma import NormalGamma
from sparsecore.priors.restrained_set_cover import CappedSetCover, SmoothSetCover
from sparsecore.priors.set_cover import SetCover
from sparsecore.priors.spike_slab import SpikeSlab
from sparsecore.priors.student_t import StudentT
from sparsecore.priors.tree_set_cover import TreeSetCover
from sparsecore.structure.learning import LearnedStructure, learn_structure

__all__ = [
    "ARD",
    "BayesianGroupLasso",
    "BayesianGroupLassoMax",
    "CappedSetCover",
    "ContinuousGroupCounting",
    "ContinuousMarkovField",
    "ContinuousSetCover",
    "Denoised",
    "GeneralisedBeta",
    "GroupARD",
    "GroupCounting",
    "GroupHorseshoe",
    "GroupSpikeSlab",
    "Groups",
    "LearnedStructure",
    "MarkovField",
    "NestedSpikeSlab",
    "NormalGamma",
    "SetCover",
    "SmoothSetCover",
    "SparseClassifier",
    "SparseRegressor",
    "SpikeSlab",
    "StudentT",
    "TreeSetCover",
    "denoise",
    "learn_structure",
]

# Pickles record this module, so they outlive any move of the files behind it.
for _name in __all__:
    globals()[_name].__module__ = __name__
