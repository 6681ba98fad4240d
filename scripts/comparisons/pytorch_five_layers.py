#!/usr/bin/env python3
"""PyTorch's side of compare_accuracy.sh: configs/fashion_mnist_five_layers.flags, written out.

It prints the accuracy on the test set. The data stay in memory and are augmented in NumPy, which is
far quicker than a DataLoader on two cores.
"""

import argparse
import gzip
import importlib
import math
from pathlib import Path
from typing import Any, TypeAlias

# By name, so that this file's own types can be checked where these libraries are not installed.
np = importlib.import_module("numpy")
torch = importlib.import_module("torch")
nn = torch.nn
Array: TypeAlias = Any
Generator: TypeAlias = Any
Module: TypeAlias = Any
Tensor: TypeAlias = Any

SIDE = 28
BATCH = 128
RATE = 0.1
WARMUP_EPOCHS = 0.5
WEIGHT_DECAY = 0.0005
SMOOTHING = 0.1
MAX_SHIFT = 1
ERASE_PROBABILITY = 0.25


def read_split(folder: Path, prefix: str) -> tuple[Array, Tensor]:
    def read(name: str, header: int) -> Array:
        contents = gzip.decompress((folder / f"{prefix}-{name}-ubyte.gz").read_bytes())
        return np.frombuffer(contents, np.uint8, offset=header)

    labels = torch.from_numpy(read("labels-idx1", 8).astype(np.int64))
    return read("images-idx3", 16).reshape(-1, SIDE, SIDE), labels


def convolution(inputs: int, outputs: int) -> list[Module]:
    layer = nn.Conv2d(inputs, outputs, 3, padding=1, bias=False)
    nn.init.kaiming_normal_(layer.weight)
    return [layer, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)]


def five_layers() -> Module:
    logits = nn.Linear(128 * 3 * 3, 10)
    nn.init.xavier_uniform_(logits.weight)
    nn.init.zeros_(logits.bias)
    return nn.Sequential(
        *convolution(1, 32),
        nn.MaxPool2d(2),
        *convolution(32, 64),
        *convolution(64, 64),
        nn.MaxPool2d(2),
        *convolution(64, 128),
        *convolution(128, 128),
        nn.MaxPool2d(3, stride=2),
        nn.Dropout(0.2),
        nn.Flatten(),
        logits,
    ).to(memory_format=torch.channels_last)


def erase(image: Array, random: Generator) -> None:
    """As torchvision's RandomErasing, which fills with the scaled image's zero."""
    for _ in range(10):
        area = SIDE * SIDE * random.uniform(0.02, 0.33)
        ratio = math.exp(random.uniform(math.log(0.3), math.log(3.3)))
        height, width = round(math.sqrt(area * ratio)), round(math.sqrt(area / ratio))
        if height < SIDE and width < SIDE:
            top, left = random.integers(SIDE - height + 1), random.integers(SIDE - width + 1)
            image[top : top + height, left : left + width] = 128
            return


def augmented(images: Array, random: Generator) -> Array:
    padded = np.pad(images, [(0, 0), (MAX_SHIFT, MAX_SHIFT), (MAX_SHIFT, MAX_SHIFT)])
    windows = np.lib.stride_tricks.sliding_window_view(padded, (SIDE, SIDE), axis=(1, 2))
    tops, lefts = random.integers(2 * MAX_SHIFT + 1, size=(2, len(images)))
    result = windows[np.arange(len(images)), tops, lefts]
    mirrored = random.random(len(images)) < 0.5
    result[mirrored] = result[mirrored, :, ::-1]
    for row in np.flatnonzero(random.random(len(images)) < ERASE_PROBABILITY):
        erase(result[row], random)
    return result


def scaled(images: Array) -> Tensor:
    return torch.from_numpy(images[:, None].astype(np.float32) / 127.5 - 1)


def rate_at(step: int, warmup: float, steps: int) -> float:
    if step < warmup:
        return RATE * step / warmup
    return RATE * (1 + math.cos(math.pi * (step - warmup) / (steps - warmup))) / 2


def train(model: Module, images: Array, labels: Tensor, epochs: int, random: Generator) -> None:
    groups = [
        {"params": [p for p in model.parameters() if p.dim() > 1], "weight_decay": WEIGHT_DECAY},
        {"params": [p for p in model.parameters() if p.dim() == 1]},
    ]
    optimizer = torch.optim.SGD(groups, lr=RATE, momentum=0.9, nesterov=True, fused=True)
    order = np.concatenate([random.permutation(len(images)) for _ in range(epochs + 1)])
    steps = math.ceil(epochs * len(images) / BATCH)
    for step in range(steps):
        for group in optimizer.param_groups:
            group["lr"] = rate_at(step, WARMUP_EPOCHS * len(images) / BATCH, steps)
        rows = order[step * BATCH : (step + 1) * BATCH]
        logits = model(scaled(augmented(images[rows], random)))
        optimizer.zero_grad()
        nn.functional.cross_entropy(logits, labels[rows], label_smoothing=SMOOTHING).backward()
        optimizer.step()


def accuracy(model: Module, images: Array, labels: Tensor) -> float:
    model.eval()
    with torch.inference_mode():
        logits = torch.cat([model(batch) for batch in scaled(images).split(100)])
    return float((logits.argmax(1) == labels).double().mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--epochs", type=int, required=True)
    parser.add_argument("--seed", type=int, required=True)
    options = parser.parse_args()

    torch.manual_seed(options.seed)
    model = five_layers()
    images, labels = read_split(options.folder, "train")
    train(model, images, labels, options.epochs, np.random.default_rng(options.seed))
    print(accuracy(model, *read_split(options.folder, "t10k")))


if __name__ == "__main__":
    main()
