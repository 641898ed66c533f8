"""The denoising figures in docs/results.md. Needs SPARSECORE_DATA; prints Markdown tables."""

import numpy as np
from skimage import data
from skimage.color import rgb2gray
from skimage.restoration import denoise_wavelet

import sparsecore as sc
from sparsecore.experiments.denoising import add_noise, psnr, run_recipe, steps_towards
from sparsecore.imaging.noise import Noise
from sparsecore.imaging.recipes import QUALITIES
from sparsecore.reproduce.denoising_study import IMAGES
from sparsecore.reproduce.inputs import Inputs

METHODS = {
    "BayesShrink": lambda noisy, sigma: denoise_wavelet(noisy, sigma, rescale_sigma=False),
    **{
        name: lambda noisy, sigma, recipe=recipe: run_recipe(noisy, Noise(np.eye(1), (sigma,)), recipe).image
        for name, recipe in steps_towards(QUALITIES["best"]).items()
    },
    '"best", σ estimated': lambda noisy, _: sc.denoise(noisy, quality="best").image,
}

if __name__ == "__main__":
    others = [data.camera(), data.coins(), data.moon(), data.brick(), 255 * rgb2gray(data.astronaut())]
    sets = {
        "Paper's": list(Inputs().images(IMAGES).values()),
        "Others": [*Inputs().images(("Fingerprint",)).values(), *others],
    }
    cases = [(name, sigma) for name in sets for sigma in (10, 25, 50)]
    print("| Method | " + " | ".join(f"{name}, σ = {sigma}" for name, sigma in cases) + " |")
    for label, method in METHODS.items():
        means = [
            np.mean([psnr(image, method(add_noise(image, sigma, 0), sigma)) for image in sets[name]])
            for name, sigma in cases
        ]
        print(f"| {label} | " + " | ".join(f"{each:.2f}" for each in means) + " |", flush=True)
