import numpy as np
import pytest
import pywt

from sparsecore.experiments import patch_tasks
from sparsecore.experiments.many_tasks import LASSO_LIKE, MODELS, Learner
from sparsecore.reproduce.inputs import Inputs

SLIDES = {
    "Barbara": [179.0, 163.3, 164.8, 163.1, 155.3, 176.7],
    "House": [107.5, 93.7, 95.3, 92.9, 93.3, 102.1],
    "Fingerprint": [247.5, 195.0, 193.6, 194.9, 214.9, 250.0],
    "Lena": [110.3, 89.5, 90.3, 89.5, 88.7, 106.6],
}


def test_a_path_holds_the_wavelets_that_cover_its_pixels():
    image = np.zeros((32, 32))
    image[13, 22] = 1
    [coef] = patch_tasks.haar_patches(image)
    paths = [group for group in patch_tasks.path_groups() if len(group) == 6 and coef[list(group)].all()]
    assert len(paths) == 3
    assert set().union(*paths) == set(np.flatnonzero(coef))
    assert patch_tasks.as_pyramid(coef) == pytest.approx(pywt.coeffs_to_array(pywt.wavedec2(image, "haar"))[0])


@pytest.mark.usefixtures("data")
@pytest.mark.parametrize(
    ("name", "models"),
    # The other three models take a minute on each of the larger images.
    [("House", MODELS), ("Barbara", [LASSO_LIKE]), ("Fingerprint", [LASSO_LIKE]), ("Lena", [LASSO_LIKE])],
)
@pytest.mark.slow
def test_each_image_is_within_five_percent_of_the_slides(name, models):
    patches = patch_tasks.Patches.of(Inputs().images((name,))[name].astype(float), 0)
    errors = {model: patches.error(patches.learn(Learner(beta=0.001), model, 0)) for model in models}
    errors |= {rival: patches.rival_error(rival, patches.tuned_rival(rival)) for rival in patch_tasks.RIVALS}
    slides = dict(zip([*MODELS, *patch_tasks.RIVALS], SLIDES[name], strict=True))
    assert {method: error for method, error in errors.items() if not 60 < error < 1.05 * slides[method]} == {}
