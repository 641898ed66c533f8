"""The papers' problems and protocols. The public names draw what the app's pages draw."""

from sparsecore.experiments.background import foreground_problem, synthetic_foreground
from sparsecore.experiments.denoising import denoise_with
from sparsecore.experiments.many_tasks import draw_tasks
from sparsecore.experiments.marginals import shrinkage_profile
from sparsecore.experiments.patch_tasks import haar_tasks
from sparsecore.experiments.planting import planted_scores
from sparsecore.experiments.problems import network_problem, signal_problem
from sparsecore.experiments.properties import three_properties
from sparsecore.experiments.tables import example_table

__all__ = [
    "denoise_with",
    "draw_tasks",
    "example_table",
    "foreground_problem",
    "haar_tasks",
    "network_problem",
    "planted_scores",
    "shrinkage_profile",
    "signal_problem",
    "synthetic_foreground",
    "three_properties",
]
