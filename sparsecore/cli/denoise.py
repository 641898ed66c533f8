"""``sparsecore denoise``."""

from __future__ import annotations

import argparse
from pathlib import Path

from sparsecore.cli.output import progress_bar, write_whole
from sparsecore.imaging.denoising import QUALITIES, denoise
from sparsecore.io.images import encode_image, output_format, read_image


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="IN", type=Path, help="a PNG, JPEG or TIFF image")
    parser.add_argument("target", metavar="OUT", type=Path, help="where to write; the ending picks the format")
    parser.add_argument(
        "--sigma", type=float, metavar="S", help="the noise level in pixel values (default: estimate it)"
    )
    parser.add_argument("--quality", choices=list(QUALITIES), default="fast", help="default: fast")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    source, target = arguments.source, arguments.target
    image = read_image(source)
    output_format(target.name, image)
    if not target.parent.is_dir():
        raise ValueError(f"The folder {target.parent} does not exist.")
    if target.exists() and target.samefile(source):
        raise ValueError("OUT is the same file as IN; choose another name so that the original is kept.")
    with progress_bar("Denoising") as progress:
        result = denoise(image, arguments.sigma, arguments.quality, progress=progress)
    write_whole(target, encode_image(result.image, target.name))
    print(f"Wrote {target} (sigma {result.sigma:.4g}, {'estimated' if arguments.sigma is None else 'as given'}).")
