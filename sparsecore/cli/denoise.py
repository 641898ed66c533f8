"""``sparsecore denoise``."""

import argparse
from pathlib import Path

from sparsecore.arrays import Floats, Mask
from sparsecore.cli.inputs import reported
from sparsecore.cli.output import check_writable, naming, printing_last, save
from sparsecore.imaging.channels import Channels, colour_channels
from sparsecore.imaging.denoising import denoised, described, needs_floats, noise_of
from sparsecore.imaging.noise import Noise
from sparsecore.imaging.signals import N_SHIFTS
from sparsecore.imaging.stretches import denoised_stretches
from sparsecore.io.images import encode_image, output_format, read_image, read_picture
from sparsecore.progress import fraction_bar

_TABLES = (".csv", ".tsv", ".txt", ".dat", ".xlsx")


@printing_last()
def run(arguments: argparse.Namespace) -> None:
    source, target = arguments.source, arguments.target
    check_writable([target], [source, arguments.mask])
    is_table = source.suffix.lower() in _TABLES or arguments.column is not None
    content, noise, values = (_of_table if is_table else _of_image)(arguments)
    print(described(noise, values))
    how = "estimated" if arguments.sigma is None else "as given"
    save({target: content}, f" (sigma {noise.sigma(values):.4g}, {how})")


def _of_table(arguments: argparse.Namespace) -> tuple[bytes, Noise, Floats]:
    from sparsecore.io.signals import signal_reading  # it takes a second to load, which an image need not wait for

    if arguments.target.suffix.lower() != ".csv":
        raise ValueError("A signal is written as a table, so the output name must end in .csv.")
    if arguments.mask:
        raise ValueError("--mask is for an image; in a table, leave a cell empty where there are no data.")
    with naming(source := arguments.source):
        table = reported(source, signal_reading(source, arguments.header_line, arguments.decimal))
        signal = reported(source, table.signal(arguments.column))
    with fraction_bar("Denoising") as progress:
        settings = arguments.sigma, arguments.noise, N_SHIFTS[arguments.quality], progress
        estimate, std, noise = denoised_stretches(signal.values, signal.breaks, *settings)
    return signal.file(estimate, std), noise, Channels.of(signal.values).values


def _of_image(arguments: argparse.Namespace) -> tuple[bytes, Noise, Floats]:
    with naming(arguments.source):
        picture = read_picture(arguments.source)
    kind = output_format(arguments.target.name, picture.pixels)
    channels = Channels.of(picture.pixels, _mask(arguments.mask))
    noise = noise_of(channels, arguments.sigma, arguments.noise)
    if needs_floats(channels, noise) and kind != "TIFF":
        raise ValueError(
            "These values are so low that rounding would lose much of the result; write a .tif, which holds fractions."
        )
    with fraction_bar("Denoising") as progress:
        result = denoised(channels, noise, arguments.quality, progress)
    return encode_image(result, arguments.target.name, picture.look), noise, channels.values


def _mask(path: Path | None) -> Mask | None:
    if path is None:
        return None
    with naming(path):
        return colour_channels(read_image(path)).max(axis=2) > 0
