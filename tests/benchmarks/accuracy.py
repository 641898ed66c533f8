"""The accuracy figures in docs/results.md. Needs SPARSECORE_DATA; prints Markdown tables."""

import os
from pathlib import Path

import numpy as np

import sparsecore as sc
from sparsecore.experiments.denoising import add_noise, attempt, psnr
from sparsecore.experiments.problems import chain_problem, network_problem
from sparsecore.experiments.recovery import implied_fit, oracle_error, recover_by_lasso
from sparsecore.imaging.rules import SlabRule, SoftThreshold
from sparsecore.io import read_graph, read_image
from sparsecore.io.networks import NETWORKS
from sparsecore.priors.registry import CARDS

PRIORS = ["set-cover", "group-counting", "markov-field", "spike-slab"]
RUNS = {"Jazz": 100, "C. elegans": 100, "Email": 20, "NetScience": 20}
IMAGES = ["house256", "lena512", "peppers256", "boat512", "barbara512"]


def row(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)


def recovery_row(name, problems):
    errors, converged = [], []
    for problem in problems:
        fits = [implied_fit(CARDS[key], problem) for key in PRIORS]
        errors.append([*(fit.error for fit in fits), recover_by_lasso(problem).error, oracle_error(problem)])
        converged.append([fit.converged for fit in fits])
    means, spreads = np.mean(errors, axis=0), np.std(errors, axis=0) / np.sqrt(len(errors))
    cells = [f"{mean:.3f} ± {spread:.3f}" for mean, spread in zip(means, spreads, strict=True)]
    row(name, str(len(errors)), *cells, ", ".join(map(str, np.sum(converged, axis=0))))


def recovery():
    row("Problem", "Runs", *(CARDS[key].short for key in PRIORS), "Lasso", "Support known", "Converged")
    recovery_row("§5.1 chain", map(chain_problem, range(500)))
    for name, runs in RUNS.items():
        edges = sc.Groups.from_graph(read_graph(NETWORKS[name].find()))
        recovery_row(name, (network_problem(edges, seed) for seed in range(runs)))


def denoising():
    clean = [read_image(Path(os.environ["SPARSECORE_DATA"], "images", f"{name}.png")) for name in IMAGES]
    methods = {
        "Soft threshold, Haar": lambda noisy: attempt(noisy, [25], SoftThreshold(), "haar").image,
        "Spike and slab, Haar": lambda noisy: attempt(noisy, [25], SlabRule(tree=False), "haar").image,
        "Set cover, Haar": lambda noisy: attempt(noisy, [25], SlabRule(), "haar").image,
        "fast": lambda noisy: sc.denoise(noisy, 25).image,
        "fast, σ estimated": lambda noisy: sc.denoise(noisy).image,
        "best": lambda noisy: sc.denoise(noisy, 25, "best").image,
    }
    row("Method", *IMAGES, "Mean")
    for name, method in methods.items():
        scores = [psnr(image, method(add_noise(image, 25, 0))) for image in clean]
        row(name, *(f"{score:.2f}" for score in [*scores, np.mean(scores)]))


if __name__ == "__main__":
    denoising()
    recovery()
