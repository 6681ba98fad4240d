#!/usr/bin/env python3
"""Records learning rates from PyTorch and timm, into tests/fixtures/training.

Needs `pip install torch timm`. The tests themselves need neither.
"""

# The lint environment has none of these libraries, and so none of their types.
# mypy: ignore-errors

import json
from collections.abc import Callable
from pathlib import Path

import torch
from timm.scheduler import CosineLRScheduler
from torch.optim import lr_scheduler

FILE = Path(__file__).resolve().parents[2] / "tests/fixtures/training/torch_schedules.json"
RATE = 0.4
BATCH = 128
STEPS_PER_EPOCH = 3
EPOCHS = 8
STEPS = EPOCHS * STEPS_PER_EPOCH


def new_optimizer() -> torch.optim.Optimizer:
    return torch.optim.SGD([torch.zeros(1, requires_grad=True)], lr=RATE)


def torch_rates(make: Callable[..., lr_scheduler.LRScheduler], **options: object) -> list[float]:
    optimizer = new_optimizer()
    scheduler = make(optimizer, **options)
    rates = []
    for _ in range(STEPS):
        rates.append(optimizer.param_groups[0]["lr"])
        optimizer.step()
        scheduler.step()
    return rates


def timm_cosine_rates(warmup_steps: int) -> list[float]:
    optimizer = new_optimizer()
    scheduler = CosineLRScheduler(
        optimizer, t_initial=STEPS - warmup_steps, warmup_t=warmup_steps, warmup_prefix=True
    )
    rates = []
    for step in range(STEPS):
        scheduler.step(step)
        rates.append(optimizer.param_groups[0]["lr"])
    return rates


def case(decay_type: str, rates: list[float], **flags: object) -> str:
    common = {"learning_rate": RATE, "global_batch_size": BATCH, "num_epochs": EPOCHS}
    return json.dumps(
        {
            "flags": {"learning_rate_decay_type": decay_type, **common, **flags},
            "examples": BATCH * STEPS_PER_EPOCH,
            "rates": [round(rate, 12) for rate in rates],
        }
    )


if __name__ == "__main__":
    cosine = lr_scheduler.CosineAnnealingLR
    milestones = [2 * STEPS_PER_EPOCH, 5 * STEPS_PER_EPOCH]
    cases = [
        case("cosine", torch_rates(cosine, T_max=STEPS)),
        case("cosine", torch_rates(cosine, T_max=STEPS, eta_min=0.01), end_learning_rate=0.01),
        case("cosine", timm_cosine_rates(2 * STEPS_PER_EPOCH), warmup_epochs=2),
        case(
            "step", torch_rates(lr_scheduler.MultiStepLR, milestones=milestones), decay_epochs="2,5"
        ),
        case(
            "exponential",
            torch_rates(lr_scheduler.StepLR, step_size=2 * STEPS_PER_EPOCH, gamma=0.94),
        ),
        case(
            "polynomial",
            torch_rates(lr_scheduler.PolynomialLR, total_iters=STEPS),
            end_learning_rate=0,
        ),
    ]
    FILE.write_text("[\n" + ",\n".join(cases) + "\n]\n")
