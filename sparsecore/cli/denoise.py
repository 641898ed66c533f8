"""``sparsecore denoise``."""

import argparse

from sparsecore.cli.output import progress_bar, write_whole
from sparsecore.imaging.denoising import denoise
from sparsecore.io.images import encode_image, output_format, read_image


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
