#!/usr/bin/env python3
"""Records what tests of imported weights expect from timm and transformers, into tests/fixtures.

Needs `pip install torch torchvision timm transformers`, and the network for the published weights.
"""

# The lint environment has none of these libraries, and so none of their types.
# mypy: ignore-errors

import functools
import itertools
import json
import tempfile
from collections.abc import Callable
from pathlib import Path
from unittest import mock

import numpy as np
import safetensors.torch
import timm
import torch
import transformers
from PIL import Image, ImageOps
from record_torch_numbers import CLASSES
from recording import DATA, PICTURES, golden, rounded, write_json

PICTURE = "landscape_420.jpg"
LOGITS_KEPT = 50
PIXEL_VALUES_KEPT = 60  # Roughly, and evenly spaced.
GAIN = 7  # Of the weights' variance. With much less, the picture fades out before the logits.
Classify = Callable[[Image.Image], torch.Tensor]


def fill_with_golden(state_dict: dict, gain: float, gamma_scale: float = 0.2) -> list[list]:
    """Returns a row for each module, or parameter on its own: its path, its shape, and its kind."""
    rows = []

    def fill(name: str, offset: float, scale: float) -> None:
        tensor = state_dict[name]
        values = offset + scale * golden(name, np.arange(tensor.numel()))
        tensor.copy_(torch.tensor(values).reshape(tensor.shape))

    for name, tensor in state_dict.items():
        path, _, leaf = name.rpartition(".")
        if leaf in ("bias", "running_mean"):
            fill(name, 0, 0.1)
        elif leaf == "running_var":
            fill(name, 1, 0.3)
        elif leaf == "weight" and tensor.ndim > 1:
            fill(name, 0, (gain / tensor[0].numel()) ** 0.5)
            kind = "biased" if f"{path}.bias" in state_dict else "plain"
            rows.append([path, list(tensor.shape), kind])
        elif leaf == "weight":
            fill(name, 1, gamma_scale)
            kind = "norm" if gamma_scale else "unscaled_norm"
            is_batch_norm = f"{path}.running_mean" in state_dict
            rows.append([path, list(tensor.shape), kind if is_batch_norm else "layer_norm"])
        elif leaf != "num_batches_tracked":
            fill(name, 0, 0.5)
            rows.append([name, list(tensor.shape), "parameter"])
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


def embedding_through_transformers(model: torch.nn.Module, processor: Callable) -> Classify:
    return lambda picture: model.eval()(**processor(picture, return_tensors="pt")).pooler_output


def write(name: str, record: dict) -> None:
    text = json.dumps({"picture": PICTURE} | record, separators=(",", ":"))
    (DATA / "imports" / f"{name}.json").write_text(text.replace('],["', '],\n["') + "\n")


def record(name: str, ours: str, weights: dict, folder: Path, classify: Classify) -> None:
    files = {file.name: json.loads(file.read_text()) for file in sorted(folder.glob("*.json"))}
    logits = logits_of(classify)
    mirrored = logits_of(lambda picture: classify(ImageOps.mirror(picture)))
    change = np.abs(np.subtract(logits, mirrored)).max() / np.abs(logits).max()
    print(f"{name}: mirroring the picture moves the logits by {change:.2%} of the largest")
    write(name, {"model_name": ours, "logits": logits, "files": files} | weights)


def record_timm(name: str, ours: str, side: int, gain: float = GAIN, **fill: float) -> None:
    overlay = {"input_size": (3, side, side)}
    model = timm.create_model(name, num_classes=CLASSES, pretrained_cfg_overlay=overlay)
    weights = {"gain": gain, "modules": fill_with_golden(model.state_dict(), gain, **fill)}
    with tempfile.TemporaryDirectory() as folder:
        timm.models._hub.save_config_for_hf(model, Path(folder) / "config.json")
        record(f"timm_{name.split('.')[0]}", ours, weights, Path(folder), through_timm(model))


def record_transformers(ours: str, config: object, processor: Callable, gain: float = GAIN) -> None:
    """DINOv2 is published without a head, so its class token stands in for the logits."""
    config.num_labels = CLASSES
    library, through = transformers.AutoModelForImageClassification, through_transformers
    if config.model_type == "dinov2":
        library, through = transformers.AutoModel, embedding_through_transformers
    with tempfile.TemporaryDirectory() as folder:
        # Through the file, whose names are not always those of the modules.
        library.from_config(config).save_pretrained(folder)
        processor.save_pretrained(folder)
        file = Path(folder) / "model.safetensors"
        state_dict = safetensors.torch.load(file.read_bytes())
        state_dict = {name: state_dict[name].clone() for name in sorted(state_dict)}
        weights = {"gain": gain, "modules": fill_with_golden(state_dict, gain)}
        safetensors.torch.save_file(state_dict, file, {"format": "pt"})
        classify = through(library.from_pretrained(folder), processor)
        record(f"transformers_{ours}", ours, weights, Path(folder), classify)


def slims_hard_sigmoid(x: torch.Tensor, _inplace: bool = False) -> torch.Tensor:
    return torch.nn.functional.relu6(x + 3) * 0.16667


def record_made_weights() -> None:
    record_timm("resnet18.a1_in1k", "resnet18", 64)
    for name in ("mobilenetv3_small_100", "mobilenetv4_conv_small", "mobilenetv4_conv_medium"):
        record_timm(name, name, 64)
    # These weights all come from Slim, so timm is made to compute as Slim does: it rounds the
    # gate's 1/6, has no gamma in Inception, and leaves padding out of averages.
    with mock.patch("torch.nn.functional.hardsigmoid", slims_hard_sigmoid):
        for size in ("large", "small"):
            record_timm(f"tf_mobilenetv3_{size}_100.in1k", f"mobilenet_v3_{size}", 64)
    record_timm("tf_mobilenetv3_small_minimal_100.in1k", "mobilenet_v3_small_minimalistic", 64)
    as_in_slim = functools.partial(torch.nn.functional.avg_pool2d, count_include_pad=False)
    with mock.patch("torch.nn.functional.avg_pool2d", as_in_slim):
        record_timm("inception_v3.tf_in1k", "inception_v3", 112, gamma_scale=0)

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


def record_made_backbones() -> None:
    record_timm("efficientnet_b0.ra_in1k", "efficientnet_b0", 64, gain=8)
    record_timm("tf_efficientnet_b0.in1k", "tf_efficientnet_b0", 64, gain=8)
    record_timm("convnext_atto.d2_in1k", "convnext_atto", 64, gain=3)
    record_timm("vit_tiny_patch16_224.augreg_in21k_ft_in1k", "vit_tiny", 64, gain=3)
    record_timm("vit_small_patch14_dinov2.lvd142m", "dinov2_small", 56, gain=3)

    tiny = {"hidden_size": 192, "num_attention_heads": 3, "intermediate_size": 768}
    record_transformers(
        "vit_tiny",
        transformers.ViTConfig(image_size=64, **tiny),
        transformers.ViTImageProcessorPil(size={"height": 64, "width": 64}),
        gain=3,
    )
    record_transformers(
        "convnext_atto",
        transformers.ConvNextConfig(hidden_sizes=[40, 80, 160, 320], depths=[2, 2, 6, 2]),
        transformers.ConvNextImageProcessorPil(size={"shortest_edge": 64}),
        gain=3,
    )
    # Its positions are for a larger picture than the processor's, as in the published one.
    record_transformers(
        "dinov2_small",
        transformers.Dinov2Config(hidden_size=384, num_attention_heads=6, image_size=126),
        transformers.BitImageProcessorPil(size={"shortest_edge": 64}, crop_size=56),
        gain=3,
    )


def timm_case(**settings: object) -> tuple[dict, Classify]:
    """The files of weights with these settings, and the library's transform for them."""
    settings = {"input_size": [3, 12, 12]} | settings
    transform = timm.data.create_transform(**timm.data.resolve_data_config(pretrained_cfg=settings))
    return {"config.json": {"architecture": "resnet18", "pretrained_cfg": settings}}, transform


def transformers_case(kind: str, **settings: object) -> tuple[dict, Classify]:
    """The file holds only these settings, so the processor's defaults are tested too."""
    processor = getattr(transformers, f"{kind}ImageProcessorPil").from_dict(dict(settings))
    files = {
        "config.json": {"model_type": "resnet"},
        "preprocessor_config.json": {"image_processor_type": f"{kind}ImageProcessor"} | settings,
    }
    return files, lambda picture: processor(picture, return_tensors="pt").pixel_values[0]


def record_transforms() -> None:
    own = {"mean": [0.35, 0.38, 0.5], "std": [0.09, 0.07, 0.06]}
    theirs = {"image_mean": own["mean"], "image_std": own["std"]}
    cases = [
        timm_case(**own),
        timm_case(crop_pct=1.0, interpolation="bilinear"),
        timm_case(crop_pct=1.25),
        timm_case(crop_pct=0.8, crop_mode="squash"),
        timm_case(crop_pct=1.0, crop_mode="border", **own),
        timm_case(crop_pct=0.9, crop_mode="border", input_size=[3, 15, 10]),
        timm_case(crop_pct=0.9, input_size=[3, 10, 15]),
        *(timm_case(interpolation=name) for name in ("nearest", "lanczos", "box", "hamming")),
        transformers_case("ConvNext", size=12, crop_pct=0.8, **theirs),
        transformers_case("ConvNext", size={"shortest_edge": 384}),
        transformers_case("MobileNetV1"),
        transformers_case("MobileNetV2", size=29, crop_size=14, do_normalize=False),
        transformers_case("MobileNetV2", size=10, crop_size=13, resample=3),
        # Not wide: Pillow 12 and 13 squash a tall picture's two axes in opposite orders.
        transformers_case("MobileNetV1", size={"height": 14, "width": 9}, do_center_crop=False),
        transformers_case("ViT", size=12, rescale_factor=1 / 127.5, image_mean=1.0, image_std=1.0),
        transformers_case("ViT", size=12, do_rescale=False, image_mean=120.0, image_std=58.0),
        transformers_case("DeiT", size=15, crop_size=12),
        transformers_case("Bit", size=15, crop_size=12),
        transformers_case("CLIP"),
    ]
    rows = []
    for files, transform in cases:
        for name in (PICTURE, "portrait_444.jpg"):
            pixels = transform(Image.open(PICTURES / name).convert("RGB")).permute(1, 2, 0)
            stride = pixels.numel() // PIXEL_VALUES_KEPT // 3 * 3 + 1  # Through all channels.
            values = rounded(pixels.flatten()[::stride].tolist(), 6)
            shape = list(pixels.shape)
            rows.append(
                {
                    "files": files,
                    "picture": name,
                    "shape": shape,
                    "stride": stride,
                    "values": values,
                }
            )
    lines = ",\n".join(json.dumps(row, separators=(",", ":")) for row in rows)
    (DATA / "imports" / "transforms.json").write_text(f"[{lines}]\n")


def record_positions() -> None:
    """Golden positions of 5 x 7 patches and two channels, made smaller and larger."""
    positions = (
        torch.tensor(golden("positions", np.arange(70))).view(1, 5, 7, 2).permute(0, 3, 1, 2)
    )
    cases = []
    for grid, antialias in itertools.product([(2, 3), (8, 4)], [False, True]):
        resized = torch.nn.functional.interpolate(
            positions, grid, mode="bicubic", antialias=antialias
        )
        values = rounded(resized.permute(0, 2, 3, 1).flatten().tolist(), 7)
        cases.append({"grid": grid, "antialias": antialias, "values": values})
    write_json(DATA / "imports" / "positions.json", {"cases": cases})


def record_published_weights() -> None:
    logits = {}
    for name in (
        "timm/resnet18.a1_in1k",
        "timm/resnet50.a1_in1k",
        "timm/mobilenetv3_small_100.lamb_in1k",
        "timm/mobilenetv4_conv_small.e2400_r224_in1k",
        "timm/efficientnet_b0.ra_in1k",
        "timm/tf_efficientnetv2_s.in21k_ft_in1k",
        "timm/convnext_tiny.fb_in1k",
        "timm/vit_small_patch16_224.augreg_in21k_ft_in1k",
    ):
        logits[name] = logits_of(through_timm(timm.create_model(f"hf_hub:{name}", pretrained=True)))
    for name, kind in (("microsoft/resnet-50", "ConvNext"), ("google/vit-base-patch16-224", "ViT")):
        model = transformers.AutoModelForImageClassification.from_pretrained(name)
        processor = getattr(transformers, f"{kind}ImageProcessorPil").from_pretrained(name)
        logits[name] = logits_of(through_transformers(model, processor))

    name = "facebook/dinov2-small"
    model = transformers.AutoModel.from_pretrained(name)
    embeddings = {}
    for side in (224, 112):
        sizes = {"size": {"shortest_edge": side * 256 // 224}, "crop_size": side}
        processor = transformers.BitImageProcessorPil.from_pretrained(name, **sizes)
        embeddings[side] = logits_of(embedding_through_transformers(model, processor))
    write("published", {"logits": logits, "dinov2_embeddings": embeddings})


if __name__ == "__main__":
    (DATA / "imports").mkdir(exist_ok=True)
    record_made_weights()
    record_made_backbones()
    record_transforms()
    record_positions()
    record_published_weights()
