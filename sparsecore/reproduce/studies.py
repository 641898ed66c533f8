"""The studies that ``sparsecore reproduce`` can run."""

from functools import partial

from sparsecore.reproduce import denoising_study, recovery_studies, shrinkage_study, structure_studies
from sparsecore.reproduce.inputs import Inputs
from sparsecore.reproduce.protocol import Study

_ERROR = "relative error"
_TUNED = "Every method is tuned on extra runs, ten in a full study."
_READINGS = "In cells and claims, GLasso is the better of the overlapping and the latent group Lasso."

STUDIES = {
    each.name: each
    for each in (
        Study(
            "figures7-9", "Figures 7 to 9: shrinkage", "", 1, shrinkage_study.figures7_9,
            "Three variables in two groups, by quadrature, at a = b = d = ½ and α = 0.01.",
        ),
        Study(
            "figure10", "Figure 10: signal", _ERROR, 100, recovery_studies.figure10,
            f"50 measurements of 82 variables in ten overlapping groups. {_TUNED} {_READINGS}",
        ),
        Study(
            "figure11", "Figure 11: design", _ERROR, 100, recovery_studies.figure11,
            f"Measurements come from a pool of 10,000. {_TUNED} Bands are two standard errors.",
        ),
        Study(
            "table1", "Table 1: networks", _ERROR, 100, recovery_studies.table1,
            f"A quarter of the nodes are on, with half as many measurements as nodes. {_TUNED} {_READINGS}",
            Inputs.networks,
        ),
        Study(
            "figure12", "Figure 12: background", _ERROR, 10, recovery_studies.figure12,
            f"The paper names neither its frame nor its noise, so these are ours. {_TUNED} {_READINGS}",
            Inputs.foreground,
        ),
        Study(
            "table2", "Table 2: denoising", "PSNR, dB", 100, denoising_study.table2,
            f"Six Haar levels at σ = 25, with one slab for all levels. {_TUNED} GLasso is tree-ℓ2.",
            partial(Inputs.images, names=denoising_study.IMAGES),
        ),
        Study(
            "structure-toy", "Slides: toy structures", "squared error per task", 10, structure_studies.toys,
            "10,000 tasks of ten variables, with as much noise as signal. Each model's β is tuned on an extra run. "
            "Shervashidze and Bach show this study as a plot alone, so there is no table to compare.",
        ),
        Study(
            "structure-images", "Slides: images", "mean squared error", 5, structure_studies.images,
            "32 × 32 Haar patches at stride 16 and σ = 20; the talk gives neither stride nor noise. Each method is "
            "tuned on an extra run, and tree-ℓ2 also tunes how its weights grow with the level.",
            partial(Inputs.images, names=structure_studies.IMAGES),
        ),
    )
}  # fmt: skip
