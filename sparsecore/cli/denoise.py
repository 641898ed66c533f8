"""``sparsecore denoise``."""

import argparse

from sparsecore.cli.output import check_writable, naming, progress_bar, save
from sparsecore.imaging.denoising import denoise
from sparsecore.io.images import encode_image, output_format, read_image


def run(arguments: argparse.Namespace) -> None:
    source, target = arguments.source, arguments.target
    check_writable([target], [source])
    with naming(source):
        image = read_image(source)
    output_format(target.name, image)
    with progress_bar("Denoising") as progress:
        result = denoise(image, arguments.sigma, arguments.quality, progress=progress)
    how = "estimated" if arguments.sigma is None else "as given"
    save({target: encode_image(result.image, target.name)}, f" (sigma {result.sigma:.4g}, {how})")
