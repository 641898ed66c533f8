"""Read and write PNG, JPEG and TIFF, keeping depth, colour and transparency."""

import io
from pathlib import PurePath

import imagecodecs
import numpy as np
import tifffile
from PIL import ExifTags, Image, UnidentifiedImageError

from sparsecore.arrays import Floats
from sparsecore.io.source import Source, brief, read_bytes

MAX_MEGAPIXELS = 60
FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".tif": "TIFF", ".tiff": "TIFF"}
# To stand an image upright, by its EXIF orientation: mirror it left to right, then turn it anticlockwise.
_MIRRORED, _QUARTER_TURNS = {2, 4, 5, 7}, {3: 2, 4: 2, 5: 1, 6: 3, 7: 3, 8: 1}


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
        RGB. Zero is always black, and colours are never premultiplied by alpha.

    Raises
    ------
    ValueError
        If the file is damaged, too large, in another format, or a stack of several images.
    """
    content = read_bytes(source)
    try:
        pixels, orientation = (_decode_tiff if imagecodecs.tiff_check(content) else _decode)(content, megapixels)
    except UnidentifiedImageError:
        raise ValueError("The file is not a PNG, JPEG or TIFF image.") from None
    except Image.DecompressionBombError:
        raise ValueError(f"The image is larger than the limit of {megapixels:g} megapixels.") from None
    except Exception as error:  # decoders raise whatever a damaged file makes them trip over
        raise ValueError(f"The image cannot be read: {brief(error)}.") from None
    upright = np.rot90(pixels[:, ::-1] if orientation in _MIRRORED else pixels, _QUARTER_TURNS.get(orientation, 0))
    return np.array(upright, dtype=upright.dtype.newbyteorder("="), order="C")


def _check_size(megapixels: float, rows: int, columns: int) -> None:
    if rows * columns > megapixels * 1e6:
        raise Image.DecompressionBombError


def _decode(content: bytes, megapixels: float) -> tuple[Floats, int]:
    with Image.open(io.BytesIO(content), formats=["PNG", "JPEG", "TIFF"]) as image:
        _check_size(megapixels, *image.size)
        image.load()
        orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
        # Byte 24 of a PNG is its depth. Pillow would cut 16-bit colour to 8 bits.
        if image.format == "PNG" and content[24] == 16:
            return imagecodecs.png_decode(content), orientation
        mode = ("L" if image.mode in ("1", "L", "LA") else "RGB") + ("A" if image.has_transparency_data else "")
        return np.asarray(image.convert(mode)), orientation


def _decode_tiff(content: bytes, megapixels: float) -> tuple[Floats, int]:
    with tifffile.TiffFile(io.BytesIO(content)) as tiff:
        page = tiff.pages.first
        _check_size(megapixels, page.imagelength, page.imagewidth)
        if tiff.series[0].shape != page.shape or page.samplesperpixel > 4 or page.imagedepth > 1:
            raise ValueError("it is a stack of several images, so save the one you want on its own")
        kind, kinds = page.photometric, tifffile.PHOTOMETRIC
        is_deep = page.bitspersample > 8
        if kind in (kinds.YCBCR, kinds.CIELAB) or page.bitspersample < 8 or (kind == kinds.SEPARATED and not is_deep):
            if is_deep:
                raise ValueError("its colours are YCbCr or Lab at more than 8 bits, so save it as RGB")
            return _decode(content, megapixels)
        if kind not in (kinds.MINISBLACK, kinds.MINISWHITE, kinds.RGB, kinds.PALETTE, kinds.SEPARATED):
            raise ValueError(f"its pixels are of the kind {getattr(kind, 'name', kind)}, so save it as grey or RGB")
        pixels = np.moveaxis(page.asarray(), 0, 2) if page.axes == "SYX" else page.asarray()
        return _as_grey_or_rgb(pixels, page), page.tags.valueof("Orientation", 1)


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
    if kind == kinds.MINISWHITE:
        layers[..., 0] = (max(layers[..., 0].max(), 1) if is_float else white) - layers[..., 0]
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


def encode_image(image: Floats, name: str) -> bytes:
    kind, buffer = output_format(name, image), io.BytesIO()
    if kind == "PNG":
        return encode_png(image)
    if kind == "JPEG":
        Image.fromarray(image).save(buffer, "JPEG", quality=95, subsampling=0)
    else:
        channels = image.shape[2] if image.ndim == 3 else 1
        photometric, alpha = "rgb" if channels >= 3 else "minisblack", ["unassalpha"] if channels in (2, 4) else None
        tifffile.imwrite(buffer, image, photometric=photometric, extrasamples=alpha, compression="zlib")
    return buffer.getvalue()
