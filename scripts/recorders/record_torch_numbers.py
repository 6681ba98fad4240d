#!/usr/bin/env python3
"""Records what the tests expect from torchvision, timm and Pillow, into tests/fixtures.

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
from recording import DATA, golden, golden_images, rounded, write_json

PICTURES = DATA / "preprocessing"

CLASSES = 10
LABELS = [1, 4, 7, 0]
SMOOTHING = 0.1
WEIGHT_DECAY = 0.001

# Those of Slim's resnet_v1_50, at the same size.
GRADIENT_FLOOR = 0.005
TRAINING_TOLERANCE = {
    "logits": 2e-4,
    "loss": 2e-5,
    "gradient_worst": 0.1,
    "gradient_median": 0.02,
    "moving": 1e-3,
}


def golden_batch(batch: int, side: int) -> torch.Tensor:
    return torch.tensor(golden_images(batch, side)).permute(0, 3, 1, 2).contiguous()


def in_our_layout(tensor: torch.Tensor) -> torch.Tensor:
    """A view, with weights as [height, width, in, out], or a depthwise kernel's with 1 last."""
    if tensor.ndim == 4 and tensor.shape[1] == 1:
        return tensor.permute(2, 3, 0, 1)
    if tensor.ndim == 2:
        tensor = tensor[:, :, None, None]
    return tensor.permute(2, 3, 1, 0) if tensor.ndim == 4 else tensor


def variables_of(name: str, model: torch.nn.Module, gain: float) -> list[tuple[list, torch.Tensor]]:
    """Each tensor, with its row in the recorded table."""
    variables = []

    def add(leaf: str, tensor: torch.Tensor, initializer: str, offset: float, scale: float) -> None:
        shape = list(in_our_layout(tensor).shape)
        trainable, decayed = int(tensor.requires_grad), int(leaf.endswith("weights"))
        row = [f"{scope}/{leaf}", shape, trainable, initializer, decayed, offset, scale]
        variables.append((row, tensor))

    for path, module in model.named_modules():
        if isinstance(module, torch.nn.Conv2d):
            scope = f"{name}/{path.replace('.', '/')}"
            scale = round((gain / module.weight[0].numel()) ** 0.5, 3)
            leaf = "depthwise_weights" if module.groups > 1 else "weights"
            add(leaf, module.weight, "kaiming_fan_out", 0, scale)
            if module.bias is not None:
                add("biases", module.bias, "constant:0", 0, 0.1)
        elif isinstance(module, torch.nn.BatchNorm2d):
            # With full-size branches, so many blocks would magnify float32's rounding in training.
            damping = 0.25 if name in ("resnet101", "resnet152") and path.endswith("bn3") else 1
            add("BatchNorm/gamma", module.weight, "constant:1", damping, 0.2 * damping)
            add("BatchNorm/beta", module.bias, "constant:0", 0, 0.2)
            add("BatchNorm/moving_mean", module.running_mean, "constant:0", 0, 0.1)
            add("BatchNorm/moving_variance", module.running_var, "constant:1", 1, 0.3)
        elif isinstance(module, torch.nn.Linear):
            scope = f"{name}/{path}"
            is_resnet = name.startswith("resnet")
            fan = module.in_features if is_resnet else module.out_features
            initializer = f"uniform:{np.float32(fan**-0.5):.7g}"
            add("weights", module.weight, initializer, 0, 0.03)
            add("biases", module.bias, initializer if is_resnet else "constant:0", 0, 0.1)
    return variables


def norm_and_dot(name: str, tensor: torch.Tensor) -> list[float]:
    values = in_our_layout(tensor).flatten().numpy()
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


def training_case(model: torch.nn.Module, variables: list, side: int) -> dict:
    before = [tensor.detach().clone() for _, tensor in variables]
    logits = model.train()(golden_batch(len(LABELS), side).double())
    loss = torch.nn.CrossEntropyLoss(label_smoothing=SMOOTHING)(logits, torch.tensor(LABELS))
    penalty = WEIGHT_DECAY / 2 * sum(t.square().sum() for row, t in variables if row[4])
    (loss + penalty).backward()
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
            norm_and_dot(row[0], tensor.grad if tensor.requires_grad else tensor - old)
            for (row, tensor), old in zip(variables, before, strict=True)
        ],
        "gradient_floor": GRADIENT_FLOOR,
        "tolerance": TRAINING_TOLERANCE,
    }


def record_model(name: str, default_size: int = 224, gain: float = 3) -> None:
    """`gain` is of the weights' variance. It must let the picture reach the logits, near size 1."""
    create = torchvision.models.get_model if name.startswith("resnet") else timm.create_model
    model = create(name, num_classes=CLASSES).double()
    variables = variables_of(name, model, gain)
    for (variable, shape, *_, offset, scale), tensor in variables:
        values = offset + scale * golden(variable, np.arange(tensor.numel()))
        in_our_layout(tensor.data).copy_(torch.tensor(values).float().reshape(shape))

    # In this order, since training moves the statistics.
    cases = {
        "inference": inference_case(model, 224),
        "inference_small": inference_case(model, 97),
        "training": training_case(model, variables, 112),
    }
    record = {
        "default_image_size": default_size,
        "channels": 3,
        "num_classes": CLASSES,
        "keep_probs": [],
        "variables": [row for row, _ in variables],
        "cases": cases,
    }
    write_json(DATA / "models" / f"{name}.json", record)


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
    for layers in (18, 34, 50, 101, 152):
        record_model(f"resnet{layers}")
    record_model("mobilenetv3_large_100", gain=5.25)
    record_model("mobilenetv3_small_100", gain=6.75)
    record_model("mobilenetv4_conv_small", gain=3.5)
    record_model("mobilenetv4_conv_medium", 256)
    record_model("mobilenetv4_conv_large", 384)
    record_preprocessing()
