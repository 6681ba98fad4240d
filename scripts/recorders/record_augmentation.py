#!/usr/bin/env python3
"""Records what torchvision, timm and Pillow make of pictures, into tests/fixtures/augmentation.

Needs `pip install torch torchvision timm`. The tests themselves need none of them.
"""

# The lint environment has none of these libraries, and so none of their types.
# mypy: ignore-errors

from collections import Counter
from functools import partial
from operator import mul
from unittest import mock

import numpy as np
import timm.data
import torch
from PIL import Image
from record_torch_preprocessing import measure_rectangles
from recording import DATA, write_json
from timm.data import auto_augment
from torchvision import transforms
from torchvision.transforms import autoaugment

FOLDER = DATA / "augmentation"
SAMPLES = 20000

AMOUNTS = {
    "Identity": [0],
    "ShearX": [0.09, -0.99],
    "ShearY": [-0.3, 0.66],
    "TranslateX": [4.9, -7.5, 32],
    "TranslateY": [-3.2, 6],
    "Rotate": [9, -30, 90, 135],
    "Brightness": [0.27, -0.9],
    "Color": [0.99, -0.27],
    "Contrast": [0.9, -0.54],
    "Sharpness": [0.99, -0.81],
    "Posterize": [2, 7],
    "Solarize": [127.5, 102],
    "AutoContrast": [0],
    "Equalize": [0],
}


def made_picture(height: int, width: int, channels: int) -> np.ndarray:
    """Slopes and noise, short of black and white, so that every operation changes it."""
    y, x, channel = np.mgrid[:height, :width, :channels]
    noise = np.random.default_rng(0).integers(0, 60, y.shape)
    return (20 + (5 * x + 3 * y * channel) % 130 + 10 * channel + noise).astype(np.uint8)


def record_edits(name: str, picture: np.ndarray, edits: list) -> None:
    """Saves the picture, and below it the result of each edit."""
    image = Image.fromarray(picture.squeeze())
    bilinear = transforms.InterpolationMode.BILINEAR
    results = [autoaugment._apply_op(image, *edit, bilinear, fill=None) for edit in edits]
    np.save(FOLDER / name, np.vstack([picture, *map(np.atleast_3d, results)]))


def record_draws(policy: torch.nn.Module, height: int, width: int, samples: int) -> dict:
    """How often the policy draws each operation with each amount."""
    counts = Counter()

    def count(image: Image.Image, name: str, amount: float, **_: object) -> Image.Image:
        counts[name, round(amount, 4) + 0.0] += 1
        return image

    image = Image.new("L", (width, height))
    with mock.patch.object(autoaugment, "_apply_op", count):
        for _ in range(samples):
            policy(image)
    draws = {name: [] for name in AMOUNTS}
    for (name, amount), times in sorted(counts.items()):
        draws[name].append([amount, times])
    return {"height": height, "width": width, "samples": samples, "draws": draws}


def record_timms_edits(picture: np.ndarray) -> list[list]:
    """Saves the picture, and below it what each operation of "inc1" makes of it, either way."""
    style = {"img_mean": (124, 116, 104), "interpolation": Image.BICUBIC}
    edits, results = [], [picture]
    for magnitude in (4, 21):  # Of 30.
        for operation in auto_augment.rand_augment_transform("rand-inc1", style).ops:
            operation.prob, operation.magnitude = 1, magnitude / 3
            for sign in (1, -1):
                with mock.patch.object(auto_augment, "_randomly_negate", partial(mul, sign)):
                    results.append(np.array(operation(Image.fromarray(picture))))
                edits.append([operation.name.removesuffix("Increasing"), magnitude])
    np.save(FOLDER / "timm.npy", np.vstack(results))
    return edits


def record_patches(height: int, width: int) -> dict:
    eraser = transforms.RandomErasing()
    image = torch.empty(1, height, width)
    drawn = [eraser.get_params(image, eraser.scale, eraser.ratio, [0]) for _ in range(SAMPLES)]
    # Where it finds no patch, it gives the whole image.
    return measure_rectangles(height, width, [patch[:4] for patch in drawn])


def record_crops(height: int, width: int, areas: tuple, aspect: float) -> dict:
    draw = transforms.RandomResizedCrop.get_params
    picture = torch.empty(1, height, width)
    crops = [draw(picture, areas, (aspect * 3 / 4, aspect * 4 / 3)) for _ in range(SAMPLES)]
    return measure_rectangles(height, width, crops)


def record_rectangular_evaluation(picture: np.ndarray) -> None:
    for size in [(8, 14), (14, 7)]:
        transform = timm.data.create_transform(size, interpolation="bicubic", normalize=False)
        levels = transform(Image.fromarray(picture)).permute(1, 2, 0).contiguous()
        np.save(FOLDER / "timm.{}x{}.npy".format(*size), levels.numpy())


def main() -> None:
    torch.manual_seed(0)
    FOLDER.mkdir(exist_ok=True)
    edits = [[name, amount] for name, amounts in AMOUNTS.items() for amount in amounts]
    colour = made_picture(22, 27, 3)
    record_edits("colour.npy", colour, edits)
    record_edits("gray.npy", made_picture(24, 24, 1), edits)
    record_rectangular_evaluation(colour)
    record = {
        "edits": edits,
        "rand": record_draws(transforms.RandAugment(), 100, 224, SAMPLES),
        "trivial": record_draws(transforms.TrivialAugmentWide(), 100, 224, 2 * SAMPLES),
        "patches": [record_patches(28, 28), record_patches(32, 200)],
        "crops_of_35_to_80_percent": [record_crops(375, 500, (0.35, 0.8), 1)],
        "crops_twice_as_wide": [record_crops(375, 500, (0.08, 1), 2)],
    }
    write_json(FOLDER / "torchvision.json", record)
    write_json(FOLDER / "timm.json", {"edits": record_timms_edits(made_picture(14, 17, 3))})


if __name__ == "__main__":
    main()
