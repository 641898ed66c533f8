import numpy as np
import pytest
import pywt

from sparsecore.experiments import patch_tasks
from sparsecore.experiments.many_tasks import MODELS, Learner
from sparsecore.io import read_image
from sparsecore.reproduce import verdicts
from sparsecore.reproduce.results import read_results


def test_a_path_holds_the_wavelets_that_cover_its_pixels():
    image = np.zeros((32, 32))
    image[13, 22] = 1
    [coef] = patch_tasks.haar_patches(image)
    paths = [group for group in patch_tasks.path_groups() if len(group) == 6 and coef[list(group)].all()]
    assert len(paths) == 3
    assert set().union(*paths) == set(np.flatnonzero(coef))
    assert patch_tasks.as_pyramid(coef) == pytest.approx(pywt.coeffs_to_array(pywt.wavedec2(image, "haar"))[0])


def test_house_is_within_five_percent_of_the_slides(data):
    patches = patch_tasks.Patches.of(read_image(data / "images/house256.png").astype(float), 0)
    errors = [patches.error(patches.learn(Learner(beta=0.001), model, 0)) for model in MODELS]
    errors += [patches.rival_error(name, patches.tuned_rival(name)) for name in patch_tasks.RIVALS]
    assert (np.array(errors) < 1.05 * np.array([107.5, 93.7, 95.3, 92.9, 93.3, 102.1])).all()
    assert min(errors) > 60


def test_so_is_every_shipped_cell():
    cells = verdicts.cells("structure-images", read_results()["structure-images"])
    assert len(cells) == 24
    assert all(cell.measured < 1.05 * cell.published for cell in cells)
