#!/usr/bin/env python3
"""Records what tests of imported weights expect from timm and transformers, into tests/fixtures.

Needs `pip install torch torchvision timm transformers`, and the network for the published weights.
"""

# The lint environment has none of these libraries, and so none of their types.
# mypy: ignore-errors

import functools
import json
import tempfile
from collections.abc import Callable
from pathlib import Path
from unittest import mock

import numpy as np
import timm
import torch
import transformers
from PIL import Image, ImageOps
from record_torch_numbers import CLASSES, DATA, PICTURES, golden, rounded

PICTURE = "landscape_420.jpg"
LOGITS_KEPT = 50
GAIN = 7  # Of the weights' variance. With much less, the picture fades out before the logits.
Classify = Callable[[Image.Image], torch.Tensor]


def fill_with_golden(model: torch.nn.Module, gamma_scale: float) -> list[list]:
    """Returns a row for each module: its path, its weight's shape, and its kind."""
    rows = []

    def fill(name: str, tensor: torch.Tensor, offset: float, scale: float) -> None:
        values = offset + scale * golden(name, np.arange(tensor.numel()))
        tensor.data.copy_(torch.tensor(values).reshape(tensor.shape))

    for path, module in model.named_modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            kind = "norm" if gamma_scale else "unscaled_norm"
            fill(f"{path}.weight", module.weight, 1, gamma_scale)
            fill(f"{path}.running_mean", module.running_mean, 0, 0.1)
            fill(f"{path}.running_var", module.running_var, 1, 0.3)
        elif isinstance(module, torch.nn.Conv2d | torch.nn.Linear):
            kind = "plain" if module.bias is None else "biased"
            fill(f"{path}.weight", module.weight, 0, (GAIN / module.weight[0].numel()) ** 0.5)
        else:
            continue
        if module.bias is not None:
            fill(f"{path}.bias", module.bias, 0, 0.1)
        rows.append([path, list(module.weight.shape), kind])
    return rows


def logits_of(classify: Classify) -> list[float]:
    with torch.no_grad():
        logits = classify(Image.open(PICTURES / PICTURE).convert("RGB"))
    return rounded(logits[0, :LOGITS_KEPT].tolist(), 7)


def through_timm(model: torch.nn.Module) -> Classify:
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
    return lambda picture: model.eval()(transform(picture)[None])


def through_transformers(model: torch.nn.Module, processor: Callable) -> Classify:
    return lambda picture: model.eval()(**processor(picture, return_tensors="pt")).logits


def write(name: str, record: dict) -> None:
    text = json.dumps({"picture": PICTURE} | record, separators=(",", ":"))
    (DATA / "imports" / f"{name}.json").write_text(text.replace('],["', '],\n["') + "\n")


def record(name: str, ours: str, modules: list, folder: Path, classify: Classify) -> None:
    files = {file.name: json.loads(file.read_text()) for file in sorted(folder.glob("*.json"))}
    logits = logits_of(classify)
    mirrored = logits_of(lambda picture: classify(ImageOps.mirror(picture)))
    change = np.abs(np.subtract(logits, mirrored)).max() / np.abs(logits).max()
    print(f"{name}: mirroring the picture moves the logits by {change:.2%} of the largest")
    write(name, {"model_name": ours, "logits": logits, "files": files, "modules": modules})


def record_timm(name: str, ours: str, side: int, gamma_scale: float = 0.2) -> None:
    overlay = {"input_size": (3, side, side)}
    model = timm.create_model(name, num_classes=CLASSES, pretrained_cfg_overlay=overlay)
    modules = fill_with_golden(model, gamma_scale)
    with tempfile.TemporaryDirectory() as folder:
        timm.models._hub.save_config_for_hf(model, Path(folder) / "config.json")
        record(f"timm_{name.split('.')[0]}", ours, modules, Path(folder), through_timm(model))


def record_transformers(ours: str, config: object, processor: Callable) -> None:
    config.num_labels = CLASSES
    model = transformers.AutoModelForImageClassification.from_config(config)
    modules = fill_with_golden(model, gamma_scale=0.2)
    with tempfile.TemporaryDirectory() as folder:
        config.save_pretrained(folder)
        processor.save_pretrained(folder)
        classify = through_transformers(model, processor)
        record(f"transformers_{ours}", ours, modules, Path(folder), classify)


def slims_hard_sigmoid(x: torch.Tensor, _inplace: bool = False) -> torch.Tensor:
    return torch.nn.functional.relu6(x + 3) * 0.16667


def record_made_weights() -> None:
    record_timm("resnet18.a1_in1k", "resnet18", 64)
    # These weights all come from Slim, so timm is made to compute as Slim does: it rounds the
    # gate's 1/6, has no gamma in Inception, and leaves padding out of averages.
    with mock.patch("torch.nn.functional.hardsigmoid", slims_hard_sigmoid):
        for size in ("large", "small"):
            record_timm(f"tf_mobilenetv3_{size}_100.in1k", f"mobilenet_v3_{size}", 64)
    record_timm("tf_mobilenetv3_small_minimal_100.in1k", "mobilenet_v3_small_minimalistic", 64)
    as_in_slim = functools.partial(torch.nn.functional.avg_pool2d, count_include_pad=False)
    with mock.patch("torch.nn.functional.avg_pool2d", as_in_slim):
        record_timm("inception_v3.tf_in1k", "inception_v3", 112, gamma_scale=0)

    # Where the crop's offset ends in a half, transformers rounds it down, and we to even as timm
    # does. At these sizes the two agree.
    sizes = {"size": {"shortest_edge": 72}, "crop_size": {"height": 63, "width": 63}}
    record_transformers(
        "mobilenet_v1_025",
        transformers.MobileNetV1Config(depth_multiplier=0.25),
        transformers.MobileNetV1ImageProcessorPil(**sizes),
    )
    record_transformers(
        "mobilenet_v2",
        transformers.MobileNetV2Config(),
        transformers.MobileNetV2ImageProcessorPil(**sizes),
    )


def record_published_weights() -> None:
    logits = {}
    for name in ("timm/resnet18.a1_in1k", "timm/resnet50.a1_in1k"):
        logits[name] = logits_of(through_timm(timm.create_model(f"hf_hub:{name}", pretrained=True)))
    name = "microsoft/resnet-50"
    model = transformers.AutoModelForImageClassification.from_pretrained(name)
    processor = transformers.ConvNextImageProcessorPil.from_pretrained(name)
    logits[name] = logits_of(through_transformers(model, processor))
    write("published", {"logits": logits})


if __name__ == "__main__":
    (DATA / "imports").mkdir(exist_ok=True)
    record_made_weights()
    record_published_weights()
