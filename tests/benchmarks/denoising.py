"""The denoising figures in docs/results.md, each beside a peer in the same run. Needs SPARSECORE_DATA.

uv run --with bm3d python tests/benchmarks/denoising.py [STUDY ...]
"""

import os
import resource
import sys
import time
from pathlib import Path

import numpy as np
import pywt.data
import skimage.data
from skimage.restoration import denoise_wavelet

import sparsecore as sc
from sparsecore.experiments.denoising import add_grain, add_noise, count_photons, psnr
from sparsecore.io import read_image

DATA = Path(os.environ["SPARSECORE_DATA"])
IMAGES = [
    read_image(DATA / "images" / f"{name}.png").astype(float)
    for name in ("house256", "lena512", "peppers256", "boat512", "barbara512")
]


def timed(work, *arguments):
    started = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - started, result


def coverage(result, clean):
    return np.mean(np.abs(result.image - clean) <= 1.96 * result.std)


def cameras():
    rows = []
    for path in sorted((DATA / "camera_noise").glob("*_real.png")):
        noisy, clean = read_image(path), read_image(str(path).replace("_real", "_mean")).astype(float)
        white, fast, best = (sc.denoise(noisy, **each) for each in ({"noise": "white"}, {}, {"quality": "best"}))
        rows.append(
            [*(psnr(clean, each) for each in (noisy, white.image, fast.image, best.image)), coverage(fast, clean)]
        )
    print("Cameras: noisy, white model, fast, best, coverage:", np.mean(rows, axis=0).round(2))


def white():
    from bm3d import bm3d

    sc.denoise(IMAGES[0], 25, "best")  # loads the compiled loops
    rows = []
    for clean in IMAGES:
        noisy = add_noise(clean, 25, 0)
        (ours, best), (theirs, peer) = timed(sc.denoise, noisy, 25, "best"), timed(bm3d, noisy, 25)
        quick, fast = min((timed(sc.denoise, noisy, 25) for _ in range(9)), key=lambda each: each[0])
        plain, shrunk = min((timed(denoise_wavelet, noisy, 25) for _ in range(9)), key=lambda each: each[0])
        estimates = best.image, peer, sc.denoise(noisy, None, "best").image, fast.image, shrunk
        rows.append(
            [
                *(psnr(clean, each) for each in estimates),
                ours / theirs,
                quick / plain,
                coverage(fast, clean),
                coverage(best, clean),
            ]
        )
        print(np.round(rows[-1], 3), flush=True)
    print("White: best, BM3D, best with σ estimated, fast, BayesShrink; the two time ratios; the two coverages")
    print(np.mean(rows, axis=0).round(3))


def counts():
    for peak in 10, 30, 100:
        rows = []
        for clean in IMAGES:
            noisy = count_photons(clean, peak, 0)
            by_hand = sc.denoise(2 * np.sqrt(noisy * peak / 255 + 3 / 8), 1).image ** 2 / 4 - 1 / 8
            result = sc.denoise(noisy)
            rows.append([psnr(clean, result.image), psnr(clean, by_hand * 255 / peak), coverage(result, clean)])
        print(f"Peak {peak}: ours, Anscombe by hand, coverage:", np.mean(rows, axis=0).round(2))


def grain():
    rows = []
    for clean in IMAGES:
        noisy = add_grain(clean, 15, 0)
        result = sc.denoise(noisy)
        rows.append([psnr(clean, noisy), psnr(clean, result.image), coverage(result, clean)])
    print("Grain: noisy, fast, coverage:", np.mean(rows, axis=0).round(2))


def signals():
    for name in "Blocks", "Bumps", "HeaviSine", "Doppler":
        ratios, inside = [], []
        for length in 128, 333, 1000, 2048, 5001:
            clean = pywt.data.demo_signal(name, length)[:length]
            for signal_to_noise in 3, 7:
                errors = []
                for noisy in (add_noise(clean, clean.std() / signal_to_noise, seed) for seed in range(5)):
                    result, peers = (
                        sc.denoise(noisy),
                        (denoise_wavelet(noisy, wavelet=each) for each in ("haar", "sym8")),
                    )
                    errors.append([np.mean((each - clean) ** 2) for each in (result.image, *peers)])
                    inside.append(coverage(result, clean))
                ours, *theirs = np.mean(errors, axis=0)
                ratios.append(ours / min(theirs))
        print(f"{name}: {np.round(ratios, 2)} of BayesShrink's squared error; coverage {np.mean(inside):.2f}")


def clean_images():
    for name in "page", "text", "checkerboard", "brick", "grass", "gravel", "camera", "astronaut":
        clean = getattr(skimage.data, name)()
        print(f"{name} changes by {np.sqrt(np.mean((sc.denoise(clean).image - 1.0 * clean) ** 2)):.1f} grey levels")


def large():
    """Run it by itself, since the memory is the whole process's peak."""
    tile = skimage.data.astronaut()
    for add in add_noise, add_grain:
        seconds, result = timed(
            sc.denoise, np.tile(add(tile, 15, 0).clip(0, 255).astype(np.uint8), (6, 8, 1))[:3000, :4000]
        )
        megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(f"12 colour megapixels, {result.noise}: {seconds:.1f} s, {megabytes:.0f} MB")


if __name__ == "__main__":
    for study in (large, cameras, white, counts, grain, signals, clean_images):
        if study.__name__ in sys.argv or len(sys.argv) == 1:
            study()
