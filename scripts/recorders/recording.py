"""What the recorders share: made-up weights and images, and how numbers are written."""

# The lint environment has no NumPy, and so none of its types.
# mypy: ignore-errors

import json
from pathlib import Path

import numpy as np

DATA = Path(__file__).resolve().parents[2] / "tests" / "fixtures"
PICTURES = DATA / "preprocessing"


def golden(name: str, indices: np.ndarray) -> np.ndarray:
    """The sequence that `Golden` in tests/models/zoo/golden.h computes."""
    seed = 0xCBF29CE484222325
    for byte in name.encode():
        seed = (seed ^ byte) * 0x100000001B3 % 2**64
    z = (indices.astype(np.uint64) + 1) * 0x9E3779B97F4A7C15 + seed
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9
    z = (z ^ z >> 27) * 0x94D049BB133111EB
    return ((z ^ z >> 31) >> 40) / 2**23 - 1


def golden_images(batch: int, side: int) -> np.ndarray:
    """As [batch, height, width, channels]."""
    n, y, x, c = np.indices((batch, side, side, 3))
    octaves = (
        golden(f"image/{s}", ((n * 1024 + y // s) * 1024 + x // s) * 4 + c)
        for s in (1, 4, 32, 1024)
    )
    return (0.5 * sum(octaves)).astype(np.float32)


def rounded(values: list, digits: int) -> list:
    return [rounded(v, digits) if isinstance(v, list) else float(f"{v:.{digits}g}") for v in values]


def write_json(path: Path, record: dict) -> None:
    """With a line for each variable and each case."""
    text = json.dumps(record, separators=(",", ":"))
    for row_start in ('["', '{"'):
        text = text.replace(f",{row_start}", f",\n{row_start}")
    path.write_text(text.replace('},"', '},\n"') + "\n")
