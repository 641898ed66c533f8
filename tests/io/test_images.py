import io

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps

from sparsecore.io import read_image
from sparsecore.io.images import encode_image

pytestmark = pytest.mark.quick

PIXELS = np.random.default_rng(0).integers(0, 256, (6, 9, 3), dtype=np.uint8)


def saved(image, kind, **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return io.BytesIO(buffer.getvalue())


@pytest.mark.parametrize("name", ["a.png", "a.TIF"])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("channels", [(), (2,), (3,), (4,)])
def test_round_trips_keep_every_bit(name, dtype, channels):
    image = np.random.default_rng(0).integers(0, np.iinfo(dtype).max, (6, 9, *channels), dtype=dtype)
    np.testing.assert_array_equal(read_image(io.BytesIO(encode_image(image, name))), image, strict=True)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF"])
def test_exif_rotation_agrees_with_pillow(orientation, kind):
    exif = Image.Exif()
    exif[0x0112] = orientation
    content = saved(Image.fromarray(PIXELS), kind, exif=exif)
    found = read_image(content)
    np.testing.assert_array_equal(found, ImageOps.exif_transpose(Image.open(content)))


@pytest.mark.parametrize(("mode", "kind"), [("P", "PNG"), ("P", "TIFF"), ("CMYK", "JPEG"), ("CMYK", "TIFF")])
def test_palettes_and_inks_become_rgb(mode, kind):
    content = saved(Image.fromarray(PIXELS).convert(mode), kind)
    found = read_image(content)
    np.testing.assert_array_equal(found, Image.open(content).convert("RGB"))


@pytest.mark.parametrize(
    ("dtype", "options", "error"),
    [
        (np.uint16, {"compression": "lzw"}, 0),
        (np.uint16, {"compression": "packbits"}, 0),
        (np.float32, {"compression": "zlib", "predictor": True}, 0),
        (np.uint8, {"compression": "jpeg"}, 4),
    ],
)
def test_compressed_colour_tiffs_keep_their_depth(dtype, options, error):
    image, buffer = (100 + np.indices((16, 16, 3)).sum(axis=0)).astype(dtype), io.BytesIO()
    tifffile.imwrite(buffer, image, photometric="rgb", **options)
    found = read_image(io.BytesIO(buffer.getvalue()))
    assert found.dtype == dtype
    assert np.abs(found - image.astype(float)).max() <= error


def test_planar_big_endian_tiff():
    buffer = io.BytesIO()
    tifffile.imwrite(buffer, np.moveaxis(PIXELS, 2, 0).astype(">u2"), photometric="rgb", planarconfig="separate")
    np.testing.assert_array_equal(read_image(io.BytesIO(buffer.getvalue())), PIXELS.astype(np.uint16), strict=True)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: b"", "empty"),
        (lambda: b"hello", "not a PNG, JPEG or TIFF"),
        (lambda: encode_image(PIXELS, "a.png")[:80], "truncated"),
        (lambda: saved(Image.new("1", (9000, 9000)), "PNG").read(), "60 megapixels"),
        (
            lambda: saved(Image.new("L", (5, 5)), "TIFF", append_images=[Image.new("L", (5, 5))], save_all=True).read(),
            "stack",
        ),
    ],
)
def test_bad_files_name_the_cause(content, cause):
    with pytest.raises(ValueError, match=cause):
        read_image(io.BytesIO(content()))


@pytest.mark.parametrize(
    ("stored", "options", "expected"),
    [
        (np.uint16([[0, 1000]]), {"photometric": "miniswhite"}, np.uint16([[65535, 64535]])),
        (np.uint8([[[5, 99]]]), {"photometric": "miniswhite", "extrasamples": [2]}, np.uint8([[[250, 99]]])),
        (np.float32([[0, 0.25]]), {"photometric": "miniswhite"}, np.float32([[0, 0.25]])),
        (np.int16([[-1000, 5]]), {"photometric": "miniswhite"}, np.int16([[-1000, 5]])),
        (np.uint8([[[10, 20, 0, 51]]]), {"photometric": "rgb", "extrasamples": [1]}, np.uint8([[[50, 100, 0, 51]]])),
        (np.uint16([[[65535, 0, 1000, 0]]]), {"photometric": "separated"}, np.uint16([[[0, 65535, 64535]]])),
        (np.uint16([[300]]), {"colormap": np.tile(np.arange(2**16, dtype="u2"), (3, 1))}, np.uint16([[[300] * 3]])),
    ],
)
def test_each_kind_of_tiff_pixel_means_what_the_specification_says(stored, options, expected):
    buffer = io.BytesIO()
    tifffile.imwrite(buffer, stored, **options)
    np.testing.assert_array_equal(read_image(io.BytesIO(buffer.getvalue())), expected, strict=True)
