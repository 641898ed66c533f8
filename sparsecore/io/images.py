"""Read and write PNG, JPEG and TIFF, keeping depth, colour and transparency."""

import io
from itertools import islice
from pathlib import PurePath
from typing import NamedTuple

import imagecodecs
import numpy as np
import tifffile
from PIL import ExifTags, Image, UnidentifiedImageError

from sparsecore.arrays import Floats
from sparsecore.io.misplaced import text_kind
from sparsecore.io.source import Source, brief, read_bytes, suffix_of

MAX_MEGAPIXELS, _MOST_PAGES = 60, 50
FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".tif": "TIFF", ".tiff": "TIFF"}
# To stand an image upright, by its EXIF orientation: mirror it left to right, then turn it anticlockwise.
_MIRRORED, _QUARTER_TURNS = {2, 4, 5, 7}, {3: 2, 4: 2, 5: 1, 6: 3, 7: 3, 8: 1}


class Look(NamedTuple):
    """How a TIFF asks for its levels to be shown, where that is not worked into the pixels."""

    colours: Floats | None = None  # a table, as (3, levels) in 16 bits
    is_zero_white: bool = False


class Picture(NamedTuple):
    pixels: Floats
    look: Look = Look()


def read_image(source: Source, *, megapixels: float = MAX_MEGAPIXELS) -> Floats:
    """Read a PNG, JPEG or TIFF image at its own depth, and the right way up.

    Parameters
    ----------
    source : path or binary file
        The file, of at most 200 MB.
    megapixels : float, default 60
        A larger image is refused before it is decoded.

    Returns
    -------
    ndarray of shape (rows, columns) or (rows, columns, channels)
        The pixels in the file's own type, with any alpha channel last. Palette, CMYK, YCbCr and Lab images become
        RGB, but levels that a TIFF shows through a ramp of false colour stay levels. Zero is black if the type has no
        sign, and other values are as stored. Colours are never premultiplied by alpha.

    Raises
    ------
    ValueError
        If the file is damaged, too large, in another format, or a stack of several images.
    """
    return read_picture(source, megapixels).pixels


def read_picture(source: Source, megapixels: float = MAX_MEGAPIXELS) -> Picture:
    content = read_bytes(source)
    try:
        (pixels, look), orientation = (_decode_tiff if imagecodecs.tiff_check(content) else _decode)(
            content, megapixels
        )
    except UnidentifiedImageError:
        kind = text_kind(content[:200_000].decode(errors="replace"), suffix_of(source))
        raise ValueError(f"The file is not a PNG, JPEG or TIFF image. {kind or ''}".strip()) from None
    except Image.DecompressionBombError:
        raise ValueError(f"The image is larger than the limit of {megapixels:g} megapixels.") from None
    except Exception as error:  # decoders raise whatever a damaged file makes them trip over
        raise ValueError(f"The image cannot be read: {brief(error)}.") from None
    upright = np.rot90(pixels[:, ::-1] if orientation in _MIRRORED else pixels, _QUARTER_TURNS.get(orientation, 0))
    return Picture(np.array(upright, dtype=upright.dtype.newbyteorder("="), order="C"), look)


def _check_size(megapixels: float, rows: int, columns: int) -> None:
    if rows * columns > megapixels * 1e6:
        raise Image.DecompressionBombError


def _decode(content: bytes, megapixels: float, page: int = 0) -> tuple[Picture, int]:
    with Image.open(io.BytesIO(content), formats=["PNG", "JPEG", "TIFF"]) as image:
        image.seek(page)
        _check_size(megapixels, *image.size)
        image.load()
        orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
        # Byte 24 of a PNG is its depth. Pillow would cut 16-bit colour to 8 bits.
        if image.format == "PNG" and content[24] == 16:
            return Picture(imagecodecs.png_decode(content)), orientation
        mode = ("L" if image.mode in ("1", "L", "LA") else "RGB") + ("A" if image.has_transparency_data else "")
        return Picture(np.asarray(image.convert(mode))), orientation


def _main_page(tiff: tifffile.TiffFile) -> tifffile.TiffPage:
    """The largest. Any other must be marked as a thumbnail or a mask, or have a quarter of its pixels at most."""
    pages = [each.aspage() for each in islice(tiff.pages, _MOST_PAGES)]
    main = max(pages, key=lambda page: (not page.is_reduced, page.size))
    others = [page for page in pages if page is not main and not (page.is_reduced or page.is_mask)]
    if (
        any(4 * page.size > main.size for page in others)
        or main.imagedepth > 1
        or any(each.size > main.size for each in tiff.series)
    ):
        raise ValueError("it is a stack of several images, so save the one you want on its own")
    n_colours = 3 if main.samplesperpixel > 2 else 1
    has_band = main.samplesperpixel > n_colours and main.extrasamples[-1:] == (tifffile.EXTRASAMPLE.UNSPECIFIED,)
    if main.samplesperpixel > 4 or has_band:
        raise ValueError("it has a band that is neither colour nor alpha, so save that band on its own")
    return main


def _is_ramp(colours: Floats) -> bool:
    """Whether a table is false colour for a measured level. A photograph's palette has no such order."""
    steps = np.abs(np.diff(colours.astype(float))).max(axis=0)
    is_smooth = np.quantile(steps, 0.95) < 0.1 * colours.max() and np.mean(steps > 0) > 0.5
    return bool(is_smooth and np.ptp(colours, axis=0).any())


def _decode_tiff(content: bytes, megapixels: float) -> tuple[Picture, int]:
    with tifffile.TiffFile(io.BytesIO(content)) as tiff:
        whole = tiff.series[0]
        if len(whole.shape) == 3 and whole.shape[2] == 1 == whole.keyframe.imagewidth:  # saved with a page for each row
            _check_size(megapixels, *whole.shape[:2])
            return Picture(whole.asarray()[..., 0]), 1
        page = _main_page(tiff)
        _check_size(megapixels, page.imagelength, page.imagewidth)
        kind, kinds = page.photometric, tifffile.PHOTOMETRIC
        is_deep = page.bitspersample > 8
        if kind in (kinds.YCBCR, kinds.CIELAB) or page.bitspersample < 8 or (kind == kinds.SEPARATED and not is_deep):
            if is_deep:
                raise ValueError("its colours are YCbCr or Lab at more than 8 bits, so save it as RGB")
            return _decode(content, megapixels, page.index)
        if kind not in (kinds.MINISBLACK, kinds.MINISWHITE, kinds.RGB, kinds.PALETTE, kinds.SEPARATED):
            raise ValueError(f"its pixels are of the kind {getattr(kind, 'name', kind)}, so save it as grey or RGB")
        pixels = np.moveaxis(page.asarray(), 0, 2) if page.axes == "SYX" else page.asarray()
        orientation = page.tags.valueof("Orientation", 1)
        if page.colormap is not None and pixels.ndim == 2 and _is_ramp(page.colormap):
            return Picture(pixels, Look(page.colormap)), orientation
        look = Look(is_zero_white=kind == kinds.MINISWHITE and pixels.dtype.kind != "u")
        return Picture(_as_grey_or_rgb(pixels, page), look), orientation


def _as_grey_or_rgb(pixels: Floats, page: tifffile.TiffPage) -> Floats:
    """By the TIFF 6.0 specification, sections 3 to 6, 16 and 18."""
    kind, kinds, is_float = page.photometric, tifffile.PHOTOMETRIC, pixels.dtype.kind == "f"
    white = 1 if is_float else 2 ** (page.bitspersample - (pixels.dtype.kind == "i")) - 1
    layers = np.atleast_3d(pixels)
    if kind == kinds.PALETTE:
        table = np.asarray(page.colormap).T
        # The table has 16 bits, but beside 8-bit indices they nearly always stand for 8.
        table = table if page.bitspersample > 8 else (table >> 8 if table.max() > 255 else table).astype(np.uint8)
        return np.dstack([table[layers[..., 0]], layers[..., 1:]])
    if kind == kinds.SEPARATED:
        return _rounded((white - layers[..., :3]) * (1 - layers[..., 3:] / white), pixels)
    if tifffile.EXTRASAMPLE.ASSOCALPHA in page.extrasamples:
        opacity = layers[..., -1:] / white
        colours = layers[..., :-1] / np.where(opacity > 0, opacity, 1)
        layers[..., :-1] = _rounded(colours if is_float else np.minimum(colours, white), pixels)
    if kind == kinds.MINISWHITE and pixels.dtype.kind == "u":  # other types hold measurements, and have no white
        layers[..., 0] = white - layers[..., 0]
    return pixels


def _rounded(values: Floats, like: Floats) -> Floats:
    return (values if like.dtype.kind == "f" else np.rint(values)).astype(like.dtype)


def lossless_suffix(image: Floats) -> str:
    return ".png" if image.dtype in (np.uint8, np.uint16) else ".tif"


def output_format(name: str, image: Floats) -> str:
    """The format that a file name asks for, if it can hold this image without loss of depth or alpha."""
    kind = FORMATS.get(PurePath(name).suffix.lower())
    if kind is None:
        raise ValueError(f"The output name must end in one of {', '.join(FORMATS)}.")
    if kind == "PNG" and lossless_suffix(image) != ".png":
        raise ValueError(f"PNG cannot hold {image.dtype} pixels; write a .tif.")
    if kind == "JPEG" and (image.dtype != np.uint8 or image.shape[2:] in ((2,), (4,))):
        raise ValueError("JPEG holds only 8 bits and no transparency, which would lose data; write a .png or .tif.")
    return kind


def encode_png(image: Floats, *, compress: bool = True) -> bytes:
    png = imagecodecs.PNG
    # On photos, run lengths compress as well as a search for repeats, in a third of the time.
    options = {"level": 1, "strategy": png.STRATEGY.RLE, "filter": png.FILTER.PAETH}
    stored = {"level": 0, "filter": png.FILTER.NONE}
    return bytes(imagecodecs.png_encode(np.ascontiguousarray(image), **(options if compress else stored)))


def encode_jpeg(image: Floats, quality: int) -> bytes:
    pixels = image[..., 0] if image.shape[2:] == (1,) else image
    Image.fromarray(pixels).save(buffer := io.BytesIO(), "JPEG", quality=quality, subsampling=0)
    return buffer.getvalue()


def encode_image(image: Floats, name: str, look: Look = Look()) -> bytes:  # noqa: B008
    kind, buffer = output_format(name, image), io.BytesIO()
    # Only a TIFF of whole levels can keep the table itself.
    colours = look.colours if look.colours is not None and look.colours.shape[1] == 256**image.itemsize else None
    if colours is not None and kind != "TIFF":
        image = (colours.T >> 8 if colours.max() > 255 else colours.T).astype(np.uint8)[image]
    if kind == "PNG":
        return encode_png(image)
    if kind == "JPEG":
        return encode_jpeg(image, 95)
    channels = image.shape[2] if image.ndim == 3 else 1
    photometric, alpha = "rgb" if channels >= 3 else "minisblack", ["unassalpha"] if channels in (2, 4) else None
    photometric = "miniswhite" if look.is_zero_white else photometric if colours is None else "palette"
    tifffile.imwrite(buffer, image, photometric=photometric, extrasamples=alpha, colormap=colours, compression="zlib")
    return buffer.getvalue()
