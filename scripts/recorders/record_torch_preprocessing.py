#!/usr/bin/env python3
"""Records how torchvision, timm and Pillow prepare pictures, into tests/fixtures/preprocessing.

Needs `pip install torch torchvision timm`. The tests themselves need none of them.
"""

# The lint environment has none of these libraries, and so none of their types.
# mypy: ignore-errors

import json

import numpy as np
import timm.data
import torch
import torchvision
from PIL import Image
from recording import PICTURES, rounded, write_json


def record_resize(pixels: str, height: int, width: int, filter_name: str) -> dict:
    """Across and then down, as we do. Pillow 13 turns the order round for some shapes."""
    picture = Image.fromarray(np.load(PICTURES / pixels).squeeze())
    chosen = Image.Resampling[filter_name.upper()]
    resized = picture.resize((width, picture.height), chosen).resize((width, height), chosen)
    output = f"{pixels.removesuffix('.npy')}.{filter_name}.{height}x{width}.npy"
    np.save(PICTURES / output, np.atleast_3d(resized))
    return {"pixels": pixels, "filter": filter_name, "output": output}


def record_evaluation(file: str, name: str, size: int, **options: object) -> dict:
    transform = timm.data.create_transform(size, **options)
    image = transform(Image.open(PICTURES / file).convert("RGB"))
    output = f"{file}.{name}.{size}.npy"
    np.save(PICTURES / output, image.permute(1, 2, 0).contiguous().numpy())
    return {"preprocessing": name, "file": file, "size": size, "tolerance": 1e-5, "output": output}


def record_crops(height: int, width: int, samples: int) -> dict:
    draw = torchvision.transforms.RandomResizedCrop.get_params
    picture = torch.empty(1, height, width)
    crops = [draw(picture, (0.08, 1), (3 / 4, 4 / 3)) for _ in range(samples)]
    return measure_rectangles(height, width, crops)


def measure_rectangles(height: int, width: int, rectangles: list) -> dict:
    top, left, rows, columns = np.array(rectangles).T
    levels = json.loads((PICTURES / "index.json").read_text())["quantile_levels"]

    def distribution(values: np.ndarray) -> dict:
        mean, std, *quantiles = rounded(
            [values.mean(), values.std(), *np.quantile(values, levels)], 4
        )
        return {"mean": mean, "std": std, "quantiles": quantiles}

    return {
        "height": height,
        "width": width,
        "samples": len(rectangles),
        "area_fraction": distribution(rows * columns / (height * width)),
        "width_over_height": distribution(columns / rows),
        "centre_y": distribution((top + rows / 2) / height),
        "centre_x": distribution((left + columns / 2) / width),
        "whole_image_share": np.mean((rows == height) & (columns == width)),
        "short_crop_touches_bottom_share": np.mean((top > 0) & (top + rows == height)),
    }


def record_preprocessing() -> None:
    resizes = [("rgb.png.c3.npy", 13, 29), ("small.png.c3.npy", 30, 17), ("gray.png.c1.npy", 9, 45)]
    halves = {"mean": (0.5, 0.5, 0.5), "std": (0.5, 0.5, 0.5)}
    landscape, portrait = "landscape_420.jpg", "portrait_444.jpg"
    record = {
        "resize": [record_resize(*r, name) for r in resizes for name in ("bilinear", "bicubic")],
        "eval": [
            record_evaluation(landscape, "torchvision", 24, interpolation="bilinear"),
            record_evaluation(portrait, "timm", 21, interpolation="bicubic"),
            record_evaluation(landscape, "timm_a1", 20, interpolation="bicubic", crop_pct=0.95),
            record_evaluation(
                "small.png", "timm_tf_bilinear", 20, interpolation="bilinear", **halves
            ),
            record_evaluation(portrait, "timm_tf_bicubic", 16, interpolation="bicubic", **halves),
        ],
        # Most draws do not fit the second, which so tests what happens then.
        "random_crop": [record_crops(375, 500, 20000), record_crops(600, 100, 20000)],
    }
    write_json(PICTURES / "torch.json", record)


if __name__ == "__main__":
    torch.manual_seed(0)
    record_preprocessing()
