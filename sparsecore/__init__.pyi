# The names of the top-level package. lazy_loader reads this file too, and imports each name on first use.
from .discovery.discovering import discover as discover
from .discovery.result import Discovery as Discovery, Module as Module
from .estimators import SparseClassifier as SparseClassifier, SparseRegressor as SparseRegressor
from .estimators.leave_one_out import LeaveOneOut as LeaveOneOut
from .estimators.selection import CredibleSet as CredibleSet
from .groups import Groups as Groups
from .imaging.denoising import Denoised as Denoised, denoise as denoise
from .priors.ard import ARD as ARD, GroupARD as GroupARD
from .priors.continuous_group_counting import ContinuousGroupCounting as ContinuousGroupCounting
from .priors.continuous_markov_field import ContinuousMarkovField as ContinuousMarkovField
from .priors.continuous_set_cover import ContinuousSetCover as ContinuousSetCover
from .priors.generalised_beta import GeneralisedBeta as GeneralisedBeta
from .priors.group_counting import GroupCounting as GroupCounting
from .priors.group_horseshoe import GroupHorseshoe as GroupHorseshoe
from .priors.group_lasso import BayesianGroupLasso as BayesianGroupLasso, BayesianGroupLassoMax as BayesianGroupLassoMax
from .priors.group_spike_slab import GroupSpikeSlab as GroupSpikeSlab, NestedSpikeSlab as NestedSpikeSlab
from .priors.markov_field import MarkovField as MarkovField
from .priors.normal_gamma import NormalGamma as NormalGamma
from .priors.restrained_set_cover import CappedSetCover as CappedSetCover, SmoothSetCover as SmoothSetCover
from .priors.set_cover import SetCover as SetCover
from .priors.set_cover_horseshoe import SetCoverHorseshoe as SetCoverHorseshoe
from .priors.spike_slab import SpikeSlab as SpikeSlab
from .priors.student_t import StudentT as StudentT
from .priors.tree_set_cover import TreeSetCover as TreeSetCover
from .structure.learning import learn_structure as learn_structure
from .structure.result import LearnedStructure as LearnedStructure

# Prior.sample is answered by solvers that are built on the priors. The package, above both, hands it on to them.
from .shrinkage.draws import _sample_prior as _sample_prior

__version__: str
__all__: list[str]

def _new(name: str) -> object: ...
