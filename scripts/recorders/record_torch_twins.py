#!/usr/bin/env python3
"""Runs the PyTorch source of a recipe, and records its numbers into tests/fixtures/recipes.

Usage: record_torch_twins.py RECIPE FOLDER

FOLDER has the source's train.py: references/classification of pytorch/vision for
imagenet_resnet50, and the top of huggingface/pytorch-image-models for imagenet_resnet50_a1. Its
own main() goes through all epochs, and is given batches in one of them. Needs `pip install torch
torchvision timm`.
"""

# The lint environment has none of these libraries, and so none of their types.
# mypy: ignore-errors

import importlib
import random
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import numpy as np
import timm.data
import timm.layers
import torch
import twins
from PIL import Image
from recording import rounded
from timm.data.distributed_sampler import RepeatAugSampler
from torch_variables import variables_of

SIDE = 64
LAST_LAYERS = tuple(
    f"resnet50/layer4/{layer}" for layer in ("0/downsample", "0/conv3", "1/conv3", "2/conv3")
)

# The paper's table 2, and the rest as in the command that circulates for its procedures.
A1_REPLICAS = 4
A1 = """--model resnet50 --batch-size 512 --epochs 600 --opt lamb --lr 5e-3 --weight-decay 0.01
    --sched cosine --warmup-epochs 5 --warmup-lr 1e-4 --smoothing 0.1 --drop-path 0.05 --bce-loss
    --bce-target-thresh 0.2 --aa rand-m7-mstd0.5-inc1 --mixup 0.2 --cutmix 1.0 --crop-pct 0.95"""
A1_REPEATS = 3  # --aug-repeats, which train.py takes only with several processes.

# What we draw for each step's key: the share of a blend, or a box as top, left, bottom and right.
MIXES = [
    [1, 15, 0, 59, 35],
    [1, 2, 6, 52, 56],
    [0.99996793, 0, 0, 0, 0],
    [0.90734273, 0, 0, 0, 0],
    [1, 27, 0, 64, 44],
]


class Epochs:
    """Takes the place of a source's function for one epoch."""

    def __init__(self) -> None:
        self.rates = []
        self.rows = []

    def run(
        self, model: torch.nn.Module, optimizer: torch.optim.Optimizer, steps: Callable
    ) -> None:
        if len(self.rates) == twins.EPOCH_OF_STEPS:
            variables = variables_of("resnet50", model, gain=3)
            tensors = {v.name: v.view(v.tensor.detach()) for v in variables}
            initial = {name: tensor.numpy().copy() for name, tensor in tensors.items()}
            for name, values in twins.golden_variables(initial, LAST_LAYERS).items():
                tensors[name].copy_(torch.tensor(values))
            steps()
            trained = {name: tensor.numpy() for name, tensor in tensors.items()}
            self.rows = twins.variable_rows(initial, trained, LAST_LAYERS)
        self.rates.append(optimizer.param_groups[0]["lr"])

    def record(self, group: int, replicas: int) -> dict:
        return {
            "group": group,
            "global_batch": group * replicas,
            "epochs": len(self.rates),
            "rates": rounded(self.rates, 6),
            "variables": self.rows,
        }


@contextmanager
def dataset() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as root:
        for split in ("train", "val"):
            for number in range(twins.CLASSES):
                folder = Path(root, split, str(number))
                folder.mkdir(parents=True)
                shutil.copy(twins.picture(), folder)
        yield root


def batches(order: list[int]) -> list[tuple[torch.Tensor, torch.Tensor]]:
    mean = np.float32(timm.data.IMAGENET_DEFAULT_MEAN)
    deviation = np.float32(timm.data.IMAGENET_DEFAULT_STD)
    return [
        (
            torch.tensor((levels[order] / 255 - mean) / deviation).permute(0, 3, 1, 2).contiguous(),
            torch.tensor(labels[order]),
        )
        for levels, labels in twins.step_batches(SIDE)
    ]


def record_input(training: Callable, evaluation: Callable) -> dict:
    picture = Image.open(twins.picture())
    return twins.input_record(
        lambda: training(picture).permute(1, 2, 0).numpy(),
        evaluation(picture).permute(1, 2, 0).numpy(),
    )


def resnet50(root: str) -> dict:
    """The reference's defaults, which its README says were run on eight GPUs."""
    script = importlib.import_module("train")
    train_one_epoch = script.train_one_epoch
    epochs = Epochs()
    loaders = SimpleNamespace()

    def one_epoch(model, criterion, optimizer, loader, *others) -> None:  # noqa: ANN001, ANN002
        loaders.training = loader
        ours = batches(list(range(twins.STEP_BATCH)))
        epochs.run(
            model, optimizer, lambda: train_one_epoch(model, criterion, optimizer, ours, *others)
        )

    parser = script.get_args_parser()
    shrunk = twins.INPUT_SIDE / parser.get_default("val_crop_size")
    sizes = ["--train-crop-size", "--val-crop-size", "--val-resize-size"]
    sides = [int(parser.get_default(flag[2:].replace("-", "_")) * shrunk) for flag in sizes]
    arguments = parser.parse_args(
        ["--model=resnet50", "--device=cpu", "--output-dir=", f"--data-path={root}"]
        + [f"{flag}={side}" for flag, side in zip(sizes, sides, strict=True)]
    )
    script.train_one_epoch = one_epoch
    with mock.patch.object(script, "evaluate") as evaluate:
        script.main(arguments)
    evaluation = evaluate.call_args.args[2].dataset.transform
    return {
        **epochs.record(arguments.batch_size, 8),
        "drop_rates": [],
        "average_decay": arguments.model_ema_decay if arguments.model_ema else 0,
        "input": record_input(loaders.training.dataset.transform, evaluation),
    }


@contextmanager
def given_mixes(mixup: timm.data.Mixup) -> Iterator[None]:
    """In place of those that timm would draw."""
    is_box = [bottom > top for _, top, _, bottom, _ in MIXES]
    draws = [(0.5 if cut else mix[0], cut) for mix, cut in zip(MIXES, is_box, strict=True)]
    boxes = [(top, bottom, left, right) for _, top, left, bottom, right in MIXES if bottom > top]
    with (
        mock.patch.object(mixup, "_params_per_batch", side_effect=draws),
        mock.patch("timm.data.mixup.rand_bbox", side_effect=boxes),
    ):
        yield


def record_mixing(mixup: timm.data.Mixup) -> dict:
    """Of batches whose first half is ones of class 1, and whose second is zeros of class 0."""
    labels = torch.tensor([1, 1, 0, 0])
    side = twins.INPUT_SIDE
    shares, blends, alike = [], 0, 0
    for _ in range(twins.SAMPLES):
        images, _ = mixup(labels.float().view(-1, 1, 1, 1).repeat(1, 1, side, side), labels)
        shares.append(images[0].mean().item())
        blends += bool(0 < images[0].min() < 1)
        alike += torch.equal(images[0], images[1])
    return {
        "own_share": twins.deciles(shares),
        "blended": blends / twins.SAMPLES,
        "pairs_alike": alike / twins.SAMPLES,
    }


def record_repeats(group: int) -> dict:
    """Means over the steps of an epoch, and how two epochs overlap."""
    examples = 64 * A1_REPLICAS * group
    epochs = []
    for epoch in range(2):
        samplers = [
            RepeatAugSampler(range(examples), A1_REPLICAS, rank, num_repeats=A1_REPEATS)
            for rank in range(A1_REPLICAS)
        ]
        for sampler in samplers:
            sampler.set_epoch(epoch)
        epochs.append(np.array([list(s) for s in samplers]).reshape(A1_REPLICAS, -1, group))
    steps = epochs[0].swapaxes(0, 1)
    return {
        "examples": examples,
        "in_group": np.mean([len(set(rows)) for step in steps for rows in step]),
        "in_step": np.mean([len(set(step.flat)) for step in steps]),
        "in_epoch": len(set(epochs[0].flat)),
        "in_two_epochs": len({*epochs[0].flat, *epochs[1].flat}),
    }


def resnet50_a1(root: str) -> dict:
    script = importlib.import_module("train")
    train_one_epoch = script.train_one_epoch
    epochs = Epochs()
    seen = SimpleNamespace()

    def one_epoch(epoch, model, loader, optimizer, arguments, **others) -> dict:  # noqa: ANN001, ANN003
        seen.arguments, seen.mixup, seen.training = arguments, others["mixup_fn"], loader

        def steps() -> None:
            paths = [m for m in model.modules() if isinstance(m, timm.layers.DropPath)]
            seen.drop_rates = [path.drop_prob for path in paths]
            for path in paths:
                path.drop_prob = 0
            # timm mixes a batch with its reverse, and we mix neighbours.
            ours = batches([*range(0, twins.STEP_BATCH, 2), *range(twins.STEP_BATCH - 1, 0, -2)])
            with given_mixes(seen.mixup):
                train_one_epoch(epoch, model, ours, optimizer, arguments, **others)

        epochs.run(model, optimizer, steps)
        return {"loss": 0}

    ours = f"""--data-dir {root} --val-split val --num-classes {twins.CLASSES} --device cpu
        --img-size {twins.INPUT_SIDE} --no-prefetcher --output {root} --val-interval 600"""
    sys.argv = ["train.py", *A1.split(), *ours.split()]
    script.train_one_epoch = one_epoch
    with mock.patch.object(script, "validate", return_value={"top1": 0}) as validate:
        script.main()
    evaluation = validate.call_args.args[1].dataset.transform
    group = seen.arguments.batch_size
    return {
        **epochs.record(group, A1_REPLICAS),
        "drop_rates": rounded(seen.drop_rates, 6),
        "average_decay": seen.arguments.model_ema_decay if seen.arguments.model_ema else 0,
        "mixes": MIXES,
        "input": record_input(seen.training.dataset.transform, evaluation),
        "mixing": record_mixing(seen.mixup),
        "repeats": record_repeats(group),
    }


RECIPES = {"imagenet_resnet50": resnet50, "imagenet_resnet50_a1": resnet50_a1}


def main(recipe: str, folder: str) -> None:
    sys.path.append(folder)
    random.seed(0)
    torch.manual_seed(0)
    with dataset() as root:
        twins.write_twin(recipe, SIDE, 1, RECIPES[recipe](root))


if __name__ == "__main__":
    main(*sys.argv[1:])
