"""Groups of variables, and the index arrays that inference runs on."""

from sparsecore.groups.groups import Groups
from sparsecore.groups.incidence import Incidence, Segments
from sparsecore.groups.matching import Matching, match

__all__ = ["Groups", "Incidence", "Matching", "Segments", "match"]
