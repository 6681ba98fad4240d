#!/usr/bin/env python3
"""PyTorch's side of compare_with_pytorch.py: a whole training step, as fast as PyTorch makes it.

It warms up, and prints a line of JSON. Then for each number on standard input it runs so many steps
and prints another. In between it sleeps, so it need not import and compile again for each turn.
"""

import argparse
import importlib
import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

# By name, so that this file's own types can be checked where these libraries are not installed.
torch = importlib.import_module("torch")
timm = importlib.import_module("timm")

CLASSES = 1001
HEAD_WEIGHTS = (1.0, 0.4)  # The second is for Inception's auxiliary head.
WARM_UP_STEPS = 2
GPU_WARM_UP_STEPS = 5
STEPS_IN_A_BURST = 10
STEPS_TO_CHOOSE_BY = 30


class Trainer:
    def __init__(self, options: argparse.Namespace) -> None:
        self.on_gpu: bool = options.gpu
        device = "cuda" if self.on_gpu else "cpu"
        if self.on_gpu:
            # The default stream cannot be captured, and autograd keeps to the stream it began on.
            torch.cuda.set_stream(torch.cuda.Stream())
        self.in_bfloat16: bool = options.bfloat16 or (
            self.on_gpu and torch.cuda.get_device_capability() >= (8, 0)
        )

        heads = {"aux_logits": True} if options.auxiliary_head else {}
        self.network = timm.create_model(options.model, num_classes=CLASSES, **heads)
        self.network.train().to(device, memory_format=torch.channels_last)
        self.optimizer = make_optimizer(options.optimizer, self.network.parameters())

        shape = (options.batch_size, 3, options.image_size, options.image_size)
        self.images = torch.randn(shape, device=device).contiguous(
            memory_format=torch.channels_last
        )
        self.labels = torch.randint(CLASSES, (options.batch_size,), device=device)

        self.loss = compiled(self.plain_loss, self.on_gpu) if options.compile else self.plain_loss
        self.step: Callable[[], None] = self.plain_step
        self.mode = "compiled" if options.compile else "eager"
        self.mode += " in bf16" if self.in_bfloat16 else " in fp32"

    def plain_loss(self, images: object, labels: object) -> Any:  # noqa: ANN401
        heads = self.network(images)
        if torch.is_tensor(heads):
            heads = [heads]
        losses = [torch.nn.functional.cross_entropy(logits, labels) for logits in heads]
        return sum(HEAD_WEIGHTS[index] * loss for index, loss in enumerate(losses))

    def plain_step(self) -> None:
        self.optimizer.zero_grad()
        # A graph cannot hold autocast's cache, and each weight is cast only once anyway.
        with torch.autocast(
            self.images.device.type, torch.bfloat16, enabled=self.in_bfloat16, cache_enabled=False
        ):
            loss = self.loss(self.images, self.labels)
        loss.backward()
        self.optimizer.step()

    def use_cuda_graph_if_faster(self) -> None:
        """The graph holds the whole step: the loss, the backward pass and the optimizer."""
        plain_secs = median(self.time_steps(STEPS_TO_CHOOSE_BY))
        self.optimizer.zero_grad()
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, stream=torch.cuda.current_stream()):
            self.plain_step()
        self.step = graph.replay
        if median(self.time_steps(STEPS_TO_CHOOSE_BY)) < plain_secs:
            self.mode += ", as a CUDA graph"
        else:
            self.step = self.plain_step
            self.optimizer.zero_grad()
            graph.reset()
        torch.cuda.empty_cache()
        torch.cuda.reset_peak_memory_stats()

    def time_steps(self, count: int) -> list[float]:
        """Like our benchmark, it waits for a GPU only after each burst, and gives their means."""
        burst = min(count, STEPS_IN_A_BURST) if self.on_gpu else 1
        seconds = []
        for _ in range(0, count, burst):
            start = time.perf_counter()
            for _ in range(burst):
                self.step()
            if self.on_gpu:
                torch.cuda.synchronize()
            seconds.append((time.perf_counter() - start) / burst)
        return seconds

    def peak_mib(self) -> float:
        return torch.cuda.max_memory_reserved() / 2**20 if self.on_gpu else memory_mib("VmHWM")


def make_optimizer(name: str, parameters: object) -> Any:  # noqa: ANN401
    """With Slim's defaults."""
    common = {"lr": 0.01, "momentum": 0.9, "weight_decay": 0.00004}
    if name == "momentum":
        return torch.optim.SGD(parameters, **common, fused=True)
    return torch.optim.RMSprop(parameters, **common, alpha=0.9, eps=1.0, foreach=True)


def compiled(function: object, on_gpu: bool) -> Any:  # noqa: ANN401
    if not on_gpu:
        # Some builds fail Inductor's own test for SIMD, and would then get scalar code in silence.
        importlib.import_module("torch._inductor.config").cpp.vec_isa_ok = True
    return torch.compile(function)


def memory_mib(field: str) -> float:
    lines = Path("/proc/self/status").read_text().splitlines()
    kibibytes = next(line.split()[1] for line in lines if line.startswith(f"{field}:"))
    return int(kibibytes) / 1024


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", required=True, help="timm's name for it")
    parser.add_argument("--auxiliary_head", action="store_true")
    parser.add_argument("--image_size", type=int, required=True)
    parser.add_argument("--batch_size", type=int, required=True)
    parser.add_argument("--threads", type=int, required=True)
    parser.add_argument("--optimizer", choices=["rmsprop", "momentum"], required=True)
    parser.add_argument("--compile", action="store_true")
    parser.add_argument("--bfloat16", action="store_true", help="on the CPU too")
    parser.add_argument("--gpu", action="store_true")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    imports_mib = 0 if options.gpu else memory_mib("VmRSS")
    # Whatever a library prints must not be taken for an answer.
    answers, sys.stdout = sys.stdout, sys.stderr

    # Before the first op, since threads inherit the mode when they start.
    torch.set_flush_denormal(True)
    torch.set_num_threads(options.threads)
    torch.backends.cudnn.benchmark = True
    torch.manual_seed(0)
    trainer = Trainer(options)
    trainer.time_steps(GPU_WARM_UP_STEPS if options.gpu else WARM_UP_STEPS)
    if options.gpu:
        trainer.use_cuda_graph_if_faster()
    elif options.compile:
        # The compiler's own peak is no part of training. This sets the peak to the present size.
        Path("/proc/self/clear_refs").write_text("5")

    versions = f"PyTorch {torch.__version__} with timm {timm.__version__}"
    greeting = {"versions": versions, "mode": trainer.mode, "imports_mib": imports_mib}
    print(json.dumps(greeting), file=answers, flush=True)
    for request in sys.stdin:
        answer = {"step_secs": trainer.time_steps(int(request)), "peak_mib": trainer.peak_mib()}
        print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    main()
