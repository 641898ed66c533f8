"""``sparsecore denoise``."""

import argparse
from pathlib import Path

from sparsecore.arrays import Floats, Mask
from sparsecore.cli.inputs import reported
from sparsecore.cli.output import check_writable, naming, progress_bar, save
from sparsecore.imaging.channels import Channels, colour_channels
from sparsecore.imaging.denoising import denoised, described, needs_floats, noise_of, uncertainty
from sparsecore.io.images import FORMATS, encode_image, output_format, read_image

_TABLES = (".csv", ".tsv", ".txt", ".xlsx")


def run(arguments: argparse.Namespace) -> None:
    source, target = arguments.source, arguments.target
    check_writable([target], [source, arguments.mask])
    is_table = source.suffix.lower() in _TABLES or arguments.column is not None
    if is_table and target.suffix.lower() != ".csv":
        raise ValueError("A signal is written as a table, so the output name must end in .csv.")
    with naming(source):
        if is_table:
            # The readers of tables take a second to load, which an image need not wait for.
            from sparsecore.io.columns import columns_reading, signal_of
            from sparsecore.io.reports import signal_file

            table = reported(source, columns_reading(source))
            signal = signal_of(table, arguments.column)
        data: Floats = signal.to_numpy() if is_table else read_image(source)
    if not is_table:
        output_format(target.name, data)
    channels = Channels.of(data, _mask(arguments.mask))
    noise = noise_of(channels, arguments.sigma, arguments.noise)
    if not is_table and needs_floats(channels, noise) and FORMATS[target.suffix.lower()] != "TIFF":
        raise ValueError(
            "These values are so low that rounding would lose much of the result; write a .tif, which holds fractions."
        )
    print(described(noise, channels.values), flush=True)
    with progress_bar("Denoising") as progress:
        result = denoised(channels, noise, arguments.quality, progress)
    if is_table:
        content = signal_file(table, str(signal.name), result, uncertainty(channels, noise, arguments.quality, result))
    else:
        content = encode_image(result, target.name)
    how = "estimated" if arguments.sigma is None else "as given"
    save({target: content}, f" (sigma {noise.sigma(channels.values):.4g}, {how})")


def _mask(path: Path | None) -> Mask | None:
    if path is None:
        return None
    with naming(path):
        return colour_channels(read_image(path)).max(axis=2) > 0
