#!/usr/bin/env python3
"""Records the logits and gradients of torchvision's and timm's models, into tests/fixtures/models.

Needs `pip install torch torchvision timm`. The tests themselves need none of them.
"""

# The lint environment has none of these libraries, and so none of their types.
# mypy: ignore-errors

import numpy as np
import timm
import torch
import torchvision
from recording import DATA, golden, golden_images, rounded, write_json
from torch_variables import Variable, fill_with_golden, variables_of

CLASSES = 10
LABELS = [1, 4, 7, 0]
SMOOTHING = 0.1
WEIGHT_DECAY = 0.001
OTHER_SIZES_SIDE = 70

# Those of Slim's resnet_v1_50, at the same size.
GRADIENT_FLOOR = 0.005
TRAINING_TOLERANCE = {
    "logits": 2e-4,
    "loss": 2e-5,
    "gradient_worst": 0.1,
    "gradient_median": 0.02,
    "moving": 1e-3,
}
# Without ReLUs, rounding flips no gate.
SMOOTH_TOLERANCE = TRAINING_TOLERANCE | {"gradient_worst": 2e-3, "gradient_median": 2e-4}


def golden_batch(batch: int, side: int) -> torch.Tensor:
    return torch.tensor(golden_images(batch, side)).permute(0, 3, 1, 2).contiguous()


def norm_and_dot(name: str, tensor: torch.Tensor) -> list[float]:
    values = tensor.flatten().numpy()
    probe = golden(f"probe/{name}", np.arange(values.size))
    return rounded([np.linalg.norm(values), values @ probe], 5)


def inference_case(model: torch.nn.Module, side: int) -> dict:
    with torch.no_grad():
        logits = model.eval()(golden_batch(2, side).double())
    return {
        "batch": 2,
        "image_size": side,
        "logits": rounded(logits.tolist(), 7),
        "tolerance": {"logits": 1e-4},
    }


def training_case(model: torch.nn.Module, variables: list[Variable], side: int) -> dict:
    before = [variable.tensor.detach().clone() for variable in variables]
    logits = model.train()(golden_batch(len(LABELS), side).double())
    loss = torch.nn.CrossEntropyLoss(label_smoothing=SMOOTHING)(logits, torch.tensor(LABELS))
    penalty = WEIGHT_DECAY / 2 * sum(v.tensor.square().sum() for v in variables if v.is_decayed)
    (loss + penalty).backward()
    has_relus = any(isinstance(module, torch.nn.ReLU) for module in model.modules())
    return {
        "batch": len(LABELS),
        "image_size": side,
        "labels": LABELS,
        "label_smoothing": SMOOTHING,
        "weight_decay": WEIGHT_DECAY,
        "logits": rounded(logits.tolist(), 7),
        "cross_entropy": loss.item(),
        "regularization_loss": penalty.item(),
        "total_loss": (loss + penalty).item(),
        "variable_norm_dot": [
            norm_and_dot(v.name, v.view(v.tensor.grad if v.is_trainable else v.tensor - old))
            for v, old in zip(variables, before, strict=True)
        ],
        "gradient_floor": GRADIENT_FLOOR,
        "tolerance": TRAINING_TOLERANCE if has_relus else SMOOTH_TOLERANCE,
    }


def timms_name(name: str) -> str:
    """Ours leave out the usual patch and image size."""
    family, size, *patch = name.split("_")
    if family == "dinov2":
        return f"vit_{size}_patch14_dinov2"
    return f"vit_{size}_{patch[0] if patch else 'patch16'}_224" if family == "vit" else name


def is_transformer(name: str) -> bool:
    return name.startswith(("vit", "dinov2"))


def golden_model(name: str, gain: float, side: int) -> tuple[torch.nn.Module, list[Variable]]:
    """`gain` is of the weights' variance. It must let the picture reach the logits, near size 1."""
    if name.startswith("resnet"):
        model = torchvision.models.get_model(name, num_classes=CLASSES)
    else:
        options = {"img_size": side} if is_transformer(name) else {}
        model = timm.create_model(timms_name(name), num_classes=CLASSES, **options)
    variables = variables_of(name, model.double(), gain)
    fill_with_golden(variables)
    return model, variables


def record_model(name: str, default_size: int = 224, gain: float = 3) -> None:
    model, variables = golden_model(name, gain, default_size)

    # In this order, since training moves the statistics. A transformer's positions fit one size.
    cases = {"inference": inference_case(model, 224)}
    if not is_transformer(name):
        cases["inference_small"] = inference_case(model, 97)
    cases["training"] = training_case(model, variables, 224 if is_transformer(name) else 112)
    record = {
        "default_image_size": default_size,
        "channels": 3,
        "num_classes": CLASSES,
        "keep_probs": [],
        "variables": [variable.row() for variable in variables],
        "cases": cases,
    }
    write_json(DATA / "models" / f"{name}.json", record)


def record_other_sizes() -> None:
    """Without their tables, which take megabytes. The test repeats `variables_of`'s scales."""
    names = [
        *(f"efficientnet_b{b}" for b in range(1, 5)),
        *(f"tf_efficientnet_b{b}" for b in range(8)),
        *(f"tf_efficientnetv2_{size}" for size in "ml"),
        *(f"convnext_{size}" for size in "femto pico nano tiny small base large".split()),
        *(f"vit_{size}" for size in "small base large small_patch32 base_patch32".split()),
        *(f"dinov2_{size}" for size in ("base", "large")),
    ]
    record = {}
    for name in names:
        model, _ = golden_model(name, gain=3, side=OTHER_SIZES_SIDE)
        # The batch's own statistics keep so many layers from fading out or blowing up.
        with torch.no_grad():
            logits = model.train()(golden_batch(len(LABELS), OTHER_SIZES_SIDE).double())
        side = model.pretrained_cfg["input_size"][1]
        record[name] = {
            "default_image_size": 224 if is_transformer(name) else side,
            "parameters": sum(parameter.numel() for parameter in model.parameters()),
            "batch": len(LABELS),
            "image_size": OTHER_SIZES_SIDE,
            "logits": rounded(logits.tolist(), 7),
        }
    write_json(DATA / "models" / "other_sizes.json", record)


if __name__ == "__main__":
    for layers in (18, 34, 50, 101, 152):
        record_model(f"resnet{layers}")
    record_model("mobilenetv3_large_100", gain=5.25)
    record_model("mobilenetv3_small_100", gain=6.75)
    record_model("mobilenetv4_conv_small", gain=3.5)
    record_model("mobilenetv4_conv_medium", 256)
    record_model("mobilenetv4_conv_large", 384)
    record_model("efficientnet_b0", gain=8)
    record_model("tf_efficientnetv2_s", 300, gain=4)
    for name in ("convnext_atto", "vit_tiny", "dinov2_small"):
        record_model(name)
    record_other_sizes()
