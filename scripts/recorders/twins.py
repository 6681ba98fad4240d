"""What a recipe's twin records of its source, whichever library that is written in."""

# The lint environment has none of these libraries, and so none of their types.
# mypy: ignore-errors

from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image
from recording import DATA, golden, golden_images, rounded, write_json

FOLDER = DATA / "recipes"
PICTURE = FOLDER / "picture.png"

IMAGENET = 1_281_167
CLASSES = 20
STEPS = 5
STEP_BATCH = 8
EPOCH_OF_STEPS = 15  # After every warm-up, so that the steps are large.

INPUT_SIDE = 40
SAMPLES = 20_000

Variables = dict[str, np.ndarray]
Prefixes = str | tuple[str, ...]


def picture() -> Path:
    """Slopes of colour, a dark square and fine stripes, so that crops and edits all show."""
    y, x = np.mgrid[:72, :96]
    stripes = 25 * (x // 2 % 2) + 15 * (y // 3 % 2)
    levels = np.dstack([30 + 1.8 * x, 190 - 2 * y, 60 + 0.7 * (x + y)]) + stripes[..., None]
    levels[10:35, 15:45] *= 0.3
    FOLDER.mkdir(exist_ok=True)
    Image.fromarray(levels.astype(np.uint8)).save(PICTURE)
    return PICTURE


def measures_of(image: np.ndarray) -> list[float]:
    """Of a network's input, as [height, width, channels]. The test computes the same."""
    image = image.astype(np.float64)
    half = image.shape[0] // 2
    return [
        *image.mean(axis=(0, 1)),
        *image.std(axis=(0, 1)),
        np.abs(np.diff(image, axis=0)).mean(),
        np.abs(np.diff(image, axis=1)).mean(),
        image[:half].mean() - image[half:].mean(),
        image[:, :half].mean() - image[:, half:].mean(),
    ]


def deciles(samples: list) -> list:
    return rounded(np.quantile(samples, np.arange(1, 10) / 10, axis=0).T.tolist(), 5)


def input_record(draw: Callable[[], np.ndarray], evaluated: np.ndarray) -> dict:
    return {
        "side": INPUT_SIDE,
        "samples": SAMPLES,
        "training": deciles([measures_of(draw()) for _ in range(SAMPLES)]),
        "evaluation": rounded(measures_of(evaluated), 5),
    }


def step_batches(side: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """Levels from 0 to 255, and labels."""
    count = STEPS * STEP_BATCH
    levels = 127.5 + 60 * golden_images(count, side)
    labels = 7 * np.arange(count) % CLASSES
    return list(zip(np.split(levels, STEPS), np.split(labels, STEPS), strict=True))


def offset_and_scale(name: str, variables: Variables, last_layers: Prefixes) -> tuple[float, float]:
    """Weights on which five steps at the full rate are not chaotic, and weight decay shows.

    Batch norm undoes the size of the weights before it, so large ones have small gradients.
    Betas far from zero leave rounding few ReLUs to flip. Small features keep the logits from
    leaping, and where there is no gamma to shrink them, most are turned off.
    """
    scope, _, leaf = name.rpartition("/")
    is_last = name.startswith(last_layers)
    if leaf.endswith("weights"):
        if f"{scope}/BatchNorm/beta" in variables:
            return 0, 0.5
        return 0, round(0.3 * variables[name][..., 0].size ** -0.5, 4)
    if is_last and leaf == "beta":
        return (0.1, 0.02) if f"{scope}/gamma" in variables else (-40, 41)
    return {
        "gamma": (0.03, 0.005) if is_last else (0.7, 0.1),
        "beta": (3, 0.3),
        "biases": (0, 0.1),
        "moving_mean": (0, 0.1),
        "moving_variance": (1, 0.3),
    }[leaf]


def golden_variables(initial: Variables, last_layers: Prefixes) -> Variables:
    variables = {}
    for name, values in initial.items():
        offset, scale = offset_and_scale(name, initial, last_layers)
        numbers = offset + scale * golden(name, np.arange(values.size))
        variables[name] = numbers.astype(np.float32).reshape(values.shape)
    return variables


def variable_rows(initial: Variables, trained: Variables, last_layers: Prefixes) -> list[list]:
    """The source's first mean and deviation, the twin's start, and the change after the steps."""
    rows = []
    for name, start in golden_variables(initial, last_layers).items():
        change = (trained[name].astype(np.float64) - start).flatten()
        probe = golden(f"probe/{name}", np.arange(change.size))
        first = initial[name].astype(np.float64)
        rows.append(
            [
                name,
                *rounded([first.mean(), first.std()], 4),
                *offset_and_scale(name, initial, last_layers),
                *rounded([np.linalg.norm(change), change @ probe], 5),
            ]
        )
    return rows


def write_twin(recipe: str, side: int, clones: int, record: dict) -> None:
    steps = {"count": STEPS, "batch": STEP_BATCH, "clones": clones, "side": side}
    shared = {"classes": CLASSES, "steps": {**steps, "epoch": EPOCH_OF_STEPS}}
    write_json(FOLDER / f"{recipe}.json", {**shared, **record})
