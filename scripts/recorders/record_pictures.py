#!/usr/bin/env python3
"""Writes tests/fixtures/pictures: formats that the tests cannot put together by hand.

Needs `pip install pillow pillow-heif tifffile numpy`. tests/data/image/formats_test.cc knows what
the pictures show.
"""

# The lint environment has none of these libraries, and so none of their types.
# mypy: ignore-errors

from pathlib import Path

import numpy as np
import pillow_heif
import tifffile
from PIL import Image

FOLDER = Path(__file__).parents[2] / "tests/fixtures/pictures"
ORIENTATION_TAG = 274
QUARTER_TURN_CLOCKWISE = 6


def write_photos() -> None:
    """64 high and 96 wide as stored: blue, with a red top left quarter."""
    pixels = np.full((64, 96, 3), (0, 0, 255), np.uint8)
    pixels[:32, :48] = (255, 0, 0)
    exif = Image.Exif()
    exif[ORIENTATION_TAG] = QUARTER_TURN_CLOCKWISE
    # As a phone does, the HEIC states the turn both in its container and in its EXIF data.
    for name in "turned.heic", "turned.avif":
        Image.fromarray(pixels).save(FOLDER / name, exif=exif.tobytes(), quality=90)
    deep = pixels.astype(np.uint16) * 257
    pillow_heif.from_bytes("RGB;16", (96, 64), deep.tobytes()).save(FOLDER / "ten_bits.heic")


def write_drawings() -> None:
    """Four bands of 16 columns: nothing, black ink, white ink, and white at an alpha of 51."""
    bands = np.array([(0, 0, 0, 0), (0, 0, 0, 255), (255,) * 4, (255, 255, 255, 51)], np.uint8)
    pixels = np.tile(bands.repeat(16, axis=0), (64, 1, 1))
    drawing = Image.fromarray(pixels)
    for name in "ink.png", "ink.webp", "ink.avif", "ink.heic":
        drawing.save(FOLDER / name, quality=100)
    drawing.save(FOLDER / "ink_lossless.webp", lossless=True)
    drawing.save(FOLDER / "ink.tif", compression="tiff_lzw")
    drawing.convert("LA").save(FOLDER / "ink_gray.tif", compression="tiff_lzw")
    drawing.convert("LA").save(FOLDER / "ink_gray.png")
    drawing.quantize(4).save(FOLDER / "ink_palette.png")
    multiplied = np.asarray(drawing.convert("RGBa"))
    tifffile.imwrite(
        FOLDER / "ink_multiplied.tif", multiplied, extrasamples=["assocalpha"], compression="zlib"
    )


def write_ramps() -> None:
    """18 x 20 x 3 levels that count up from 1000, in each way that a TIFF can arrange them."""
    ramp = np.arange(1000, 1000 + 18 * 20 * 3, dtype=np.uint16).reshape(18, 20, 3)
    planes = ramp.transpose(2, 0, 1)
    packed = {"photometric": "rgb", "compression": "zlib", "predictor": True}
    tifffile.imwrite(FOLDER / "ramp_strips.tif", ramp, rowsperstrip=5, byteorder=">", **packed)
    tifffile.imwrite(FOLDER / "ramp_tiles.tif", ramp, tile=(16, 16), **packed)
    tifffile.imwrite(
        FOLDER / "ramp_planes.tif", planes, planarconfig="separate", rowsperstrip=5, **packed
    )


if __name__ == "__main__":
    pillow_heif.register_heif_opener()
    FOLDER.mkdir(exist_ok=True)
    write_photos()
    write_drawings()
    write_ramps()
