#!/usr/bin/env python3
"""Records what the tests of a training step expect from PyTorch and timm, into tests/fixtures.

Needs `pip install torch timm`. The tests themselves need neither.
"""

# The lint environment has none of these libraries, and so none of their types.
# mypy: ignore-errors

import json
from pathlib import Path
from typing import Any

import numpy as np
import timm
import timm.data
import timm.loss
import timm.optim
import torch

TARGET = Path(__file__).resolve().parents[2] / "tests" / "fixtures" / "training" / "torch.json"

Flags = dict[str, Any]

RATES = [0.1, 0.05, 0.2, 0.1, 0.02]
GRADIENT_SIZES = [1e-7, 1, 0.02, 3, 0.3]  # Epsilon decides the first step, and some are clipped.
TUNED = {"adam_beta1": 0.8, "adam_beta2": 0.95, "opt_epsilon": 0.01}
OPTIMIZER_CASES = [
    {"optimizer": "adamw", "weight_decay": 0.05},
    {"optimizer": "adamw", "weight_decay": 0.3, "clip_gradient_norm": 2, **TUNED},
    {"optimizer": "lamb", "weight_decay": 0.02},
    {"optimizer": "lamb", "weight_decay": 0.3, "clip_gradient_norm": 0, **TUNED},
    {"optimizer": "lamb", "weight_decay": 0},
    {"optimizer": "momentum", "weight_decay": 0.01, "use_nesterov": True},
    {"optimizer": "momentum", "weight_decay": 0.01, "clip_gradient_norm": 0.5},
]
SLOTS = {
    "adamw": {"AdamW": "exp_avg", "AdamW_1": "exp_avg_sq"},
    "lamb": {"LAMB": "exp_avg", "LAMB_1": "exp_avg_sq"},
    "momentum": {"Momentum": "momentum_buffer"},
}

LABELS = [3, 0, 4, 4]
CLASS_WEIGHTS = [0.5, 2, 0, 1, 3]
OWN_SHARES = [0.7, 0.15]  # Of each pair.
LOSS_CASES = [
    {"loss": "softmax", "label_smoothing": 0.1},
    {"loss": "sigmoid", "label_smoothing": 0},
    {"loss": "sigmoid", "label_smoothing": 0.1},
    {"loss": "sigmoid", "label_smoothing": 0.1, "sigmoid_target_threshold": 0.2},
]

ROWS, COLUMNS = 12, 20
PAIRS = 100_000
SHARES = [0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99]
MIXING_CASES = [
    {"mixup_alpha": 0.2},
    {"mixup_alpha": 4},
    {"cutmix_alpha": 1},
    {"mixup_alpha": 0.8, "cutmix_alpha": 0.5, "mix_prob": 0.7},
]


def listed(tensor: torch.Tensor) -> list[float]:
    return [float(f"{value:.7g}") for value in tensor.flatten().tolist()]


def drawn(count: int, size: float = 1) -> torch.Tensor:
    """Random values that are exactly what `listed` makes of them."""
    return torch.tensor(listed(size * torch.randn(count)), dtype=torch.float64)


def make_optimizer(flags: Flags, variables: dict[str, torch.Tensor]) -> torch.optim.Optimizer:
    groups = [
        {"params": [tensor], "weight_decay": 0 if name == "bias" else flags["weight_decay"]}
        for name, tensor in variables.items()
    ]
    if flags["optimizer"] == "momentum":
        return torch.optim.SGD(groups, momentum=0.9, nesterov=flags.get("use_nesterov", False))
    options = {}
    if "opt_epsilon" in flags:
        options = {"betas": (flags["adam_beta1"], flags["adam_beta2"]), "eps": flags["opt_epsilon"]}
    if flags["optimizer"] == "adamw":
        return torch.optim.AdamW(groups, **options)
    if flags.get("clip_gradient_norm") == 0:
        options["max_grad_norm"] = None
    return timm.optim.Lamb(groups, **options)


def optimizer_case(
    flags: Flags, initial: dict[str, torch.Tensor], gradients: list[dict[str, torch.Tensor]]
) -> dict[str, Any]:
    variables = {name: tensor.clone().requires_grad_() for name, tensor in initial.items()}
    optimizer = make_optimizer(flags, variables)
    for rate, of_step in zip(RATES, gradients, strict=True):
        for name, tensor in variables.items():
            tensor.grad = of_step[name].clone()
        if flags.get("clip_gradient_norm"):
            torch.nn.utils.clip_grad_norm_(variables.values(), flags["clip_gradient_norm"])
        for group in optimizer.param_groups:
            group["lr"] = rate
        optimizer.step()

    final = {name: listed(tensor) for name, tensor in variables.items()}
    for name, tensor in variables.items():
        for slot, key in SLOTS[flags["optimizer"]].items():
            final[f"{name}/{slot}"] = listed(optimizer.state[tensor][key])
    return {"flags": flags, "final": final}


def optimizers() -> dict[str, Any]:
    initial = {"bias": drawn(3), "kernel": drawn(18), "zeros": drawn(4, 0)}
    gradients = [
        {name: drawn(len(tensor), size) for name, tensor in initial.items()}
        for size in GRADIENT_SIZES
    ]
    return {
        "initial": {name: listed(tensor) for name, tensor in initial.items()},
        "learning_rates": RATES,
        "gradients": [{name: listed(g) for name, g in step.items()} for step in gradients],
        "cases": [optimizer_case(flags, initial, gradients) for flags in OPTIMIZER_CASES],
    }


def loss_case(flags: Flags, values: torch.Tensor, is_weighted: bool) -> dict[str, Any]:
    logits = values.clone().requires_grad_()
    weights = torch.tensor(CLASS_WEIGHTS, dtype=torch.float64) if is_weighted else None
    smoothing = flags["label_smoothing"]
    pairs = zip(torch.tensor(LABELS).view(-1, 2), OWN_SHARES, strict=True)
    targets = torch.cat(
        [timm.data.mixup.mixup_target(pair, 5, share, smoothing) for pair, share in pairs]
    ).double()
    if flags["loss"] == "softmax":
        loss = torch.nn.functional.cross_entropy(logits, targets, weight=weights)
    else:
        threshold = flags.get("sigmoid_target_threshold")
        criterion = timm.loss.BinaryCrossEntropy(target_threshold=threshold, pos_weight=weights)
        loss = criterion(logits, targets)
    loss.backward()
    return {
        "flags": flags,
        "class_weights": CLASS_WEIGHTS if is_weighted else [],
        "loss": loss.item(),
        "gradient": listed(logits.grad),
    }


def losses() -> dict[str, Any]:
    logits = drawn(20, 3).view(4, 5)
    logits[1, 0], logits[2, 1] = -95, 95
    return {
        "logits": listed(logits),
        "labels": LABELS,
        "own_shares": OWN_SHARES,
        "cases": [
            loss_case(flags, logits, is_weighted)
            for flags in LOSS_CASES
            for is_weighted in (False, True)
        ],
    }


def mixing_case(flags: Flags) -> dict[str, Any]:
    """Mixes pictures of ones and class 1 with pictures of zeros and class 0."""
    mixup = timm.data.Mixup(
        mixup_alpha=flags.get("mixup_alpha", 0),
        cutmix_alpha=flags.get("cutmix_alpha", 0),
        prob=flags.get("mix_prob", 1),
        mode="pair",
        label_smoothing=0,
        num_classes=2,
    )
    labels = (torch.arange(2 * PAIRS) < PAIRS).long()
    images, targets = mixup(labels.float().view(-1, 1, 1, 1).repeat(1, 1, ROWS, COLUMNS), labels)
    return {
        "flags": flags,
        "share_below": [listed((targets[:PAIRS, 1] < share).float().mean())[0] for share in SHARES],
        "mean_of_rows": listed(images[:PAIRS].mean(dim=(0, 1, 3))),
        "mean_of_columns": listed(images[:PAIRS].mean(dim=(0, 1, 2))),
    }


def drop_path_rates() -> dict[str, list[float]]:
    return {
        name: [
            module.drop_prob
            for module in timm.create_model(name, drop_path_rate=0.2).modules()
            if isinstance(module, timm.layers.DropPath)
        ]
        for name in ("resnet18", "resnet50")
    }


def main() -> None:
    torch.manual_seed(0)
    np.random.seed(0)
    numbers = {
        "versions": {"torch": torch.__version__, "timm": timm.__version__},
        "optimizers": optimizers(),
        "losses": losses(),
        "mixing": {
            "size": [ROWS, COLUMNS],
            "shares": SHARES,
            "cases": [mixing_case(flags) for flags in MIXING_CASES],
        },
        "drop_path_rates": drop_path_rates(),
    }
    lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in numbers.items())
    TARGET.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
