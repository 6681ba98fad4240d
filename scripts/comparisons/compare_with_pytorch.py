#!/usr/bin/env python3
"""Times the training step beside PyTorch's on the same device, and prints a table of the ratios.

A machine's speed drifts, so the programs take turns. Each of our turns is held against the peer's
turns just before and after it, and the table has the median of those ratios. Run this through
compare_with_pytorch.sh, which installs the peer. TIC_PEER_PYTHON names a Python to use instead.
"""

import argparse
import json
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass, field
from itertools import pairwise
from pathlib import Path
from statistics import mean, median
from typing import Any

HERE = Path(__file__).resolve().parent

# By default glibc gives each large tensor back to the kernel, and page faults then halve PyTorch's
# speed. These keep the memory, in huge pages.
TUNED_ALLOCATOR = {"mmap_max": 0, "trim_threshold": 1 << 36, "hugetlb": 1}


@dataclass(frozen=True)
class Model:
    timm_name: str
    image_size: int
    batch_size: int
    least_speed_ratio: float
    least_speed_ratio_with_bfloat16: float
    most_memory_ratio: float
    rounds: int = 15  # Short steps feel the drift more, and more of them cost little.
    has_auxiliary_head: bool = False


MODELS = {
    "mobilenet_v1": Model("mobilenetv1_100", 224, 16, 1.7, 2.4, 1 / 2),
    "mobilenet_v2": Model("mobilenetv2_100", 224, 16, 2.0, 2.5, 1 / 2),
    "mobilenet_v3_large": Model("mobilenetv3_large_100", 224, 16, 2.0, 2.5, 1 / 2),
    "inception_v3": Model(
        "inception_v3", 299, 8, 1.7, 1.5, 2 / 3, rounds=5, has_auxiliary_head=True
    ),
    "resnet50": Model("resnet50", 224, 16, 1.5, 1.5, 2 / 3, rounds=5),
    "efficientnet_b0": Model("efficientnet_b0", 224, 16, 2.0, 2.0, 2 / 3),
    "convnext_tiny": Model("convnext_tiny", 224, 16, 1.5, 1.5, 1, rounds=5),
    "vit_small": Model("vit_small_patch16_224", 224, 16, 1.2, 1.2, 1, rounds=5),
}

# The same at any batch size. The other models have none.
GPU_SPEED_RATIOS = {
    "mobilenet_v1": 2.0,
    "mobilenet_v2": 2.0,
    "mobilenet_v3_large": 2.0,
    "inception_v3": 1.5,
}
GPU_ROUNDS = 2

COLUMNS = (
    "Model",
    "Batch",
    "Rounds",
    "Speed over PyTorch (range)",
    "Target",
    "Images/s, ours / PyTorch's modes",
    "Peak MiB, ours / PyTorch",
    "Memory ratio",
    "Target",
    "Less PyTorch's imports: MiB, ratio",
)


@dataclass
class Record:
    """What one program did on one model."""

    description: str = ""
    mode: str = ""
    step_secs: list[float] = field(default_factory=list)  # The median of each turn.
    peak_mib: float = 0
    imports_mib: float = 0


@dataclass(frozen=True)
class Mode:
    """Of PyTorch. On a GPU, the peer itself takes bfloat16 if it can."""

    compiled: bool
    bfloat16: bool = False


def takes_bfloat16_on_cpu(options: argparse.Namespace) -> bool:
    """Without those instructions PyTorch emulates them, and is slower than in fp32."""
    if options.gpu or options.fp32_only:
        return False
    features = Path("/proc/cpuinfo").read_text().split()
    return not {"avx512_bf16", "amx_bf16", "bf16"}.isdisjoint(features)


def modes_to_try(options: argparse.Namespace) -> list[Mode]:
    precisions = [False, True] if takes_bfloat16_on_cpu(options) else [False]
    compilations = [False] if options.eager_only else [False, True]
    return [Mode(compiled, bfloat16) for bfloat16 in precisions for compiled in compilations]


def optimizer_for(options: argparse.Namespace) -> str:
    """Slim's default is RMSProp, but on a GPU launches count, and PyTorch cannot fuse that one."""
    return "momentum" if options.gpu else "rmsprop"


class Ours:
    """Started anew for each turn, which takes about a second."""

    def __init__(self, name: str, batch_size: int, options: argparse.Namespace) -> None:
        self.record = Record()
        self.command = [
            str(options.program),
            "benchmark",
            f"--model_name={name}",
            f"--train_image_size={options.image_size or MODELS[name].image_size}",
            f"--batch_size={batch_size}",
            f"--num_threads={options.threads}",
            f"--timed_steps={options.steps}",
            f"--optimizer={optimizer_for(options)}",
            f"--clone_on_cpu={not options.gpu}",
            f"--precision={'fp32' if options.fp32_only else 'auto'}",
            "--noceilings",
            "--json",
        ]

    def take_turn(self) -> None:
        run = subprocess.run(self.command, capture_output=True, text=True, check=False)
        if run.returncode != 0:
            sys.exit(f"error: {' '.join(self.command)} failed:\n{run.stderr}")
        result = json.loads(run.stdout)
        self.record.description = f"{result['device']} in {result['precision']}"
        self.record.step_secs.append(result["step_secs"]["median"])
        peak_mib = result["gpu_memory_mb"] or result["peak_memory_mb"]
        self.record.peak_mib = max(self.record.peak_mib, peak_mib)


class Peer:
    """A pytorch_peer.py that lives through all turns, and is stopped in between."""

    def __init__(self, process: subprocess.Popen[str], steps: int) -> None:
        self.process = process
        self.steps = steps
        greeting = self.answer()
        self.record = Record(
            greeting["versions"], greeting["mode"], imports_mib=greeting["imports_mib"]
        )

    def answer(self) -> dict[str, Any]:
        assert self.process.stdout is not None
        line = self.process.stdout.readline()
        if not line:
            sys.exit(
                f"error: the peer ended with status {self.process.wait()}. It needs torch and "
                "timm, and memory for a copy of the model in each mode; torch.compile also needs "
                "g++ and Python's headers. --eager_only leaves that out"
            )
        # OpenMP's threads spin for a while after their work. A stopped process takes no core.
        self.process.send_signal(signal.SIGSTOP)
        answer: dict[str, Any] = json.loads(line)
        return answer

    def take_turn(self) -> None:
        self.process.send_signal(signal.SIGCONT)
        with suppress(BrokenPipeError):  # The missing answer reports it.
            print(self.steps, file=self.process.stdin, flush=True)
        answer = self.answer()
        self.record.step_secs.append(median(answer["step_secs"]))
        self.record.peak_mib = answer["peak_mib"]


def peer_environment(threads: int) -> dict[str, str]:
    tunables = ":".join(f"glibc.malloc.{name}={value}" for name, value in TUNED_ALLOCATOR.items())
    return os.environ | {"GLIBC_TUNABLES": tunables, "OMP_NUM_THREADS": str(threads)}


@contextmanager
def start_peer(
    model: Model, batch_size: int, options: argparse.Namespace, mode: Mode
) -> Iterator[Peer]:
    command = [
        options.peer_python,
        str(HERE / "pytorch_peer.py"),
        f"--model={model.timm_name}",
        f"--image_size={options.image_size or model.image_size}",
        f"--batch_size={batch_size}",
        f"--threads={options.threads}",
        f"--optimizer={optimizer_for(options)}",
    ]
    if model.has_auxiliary_head:
        command.append("--auxiliary_head")
    if options.gpu:
        command.append("--gpu")
    if mode.compiled:
        command.append("--compile")
    if mode.bfloat16:
        command.append("--bfloat16")
    environment = peer_environment(options.threads)
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment
    ) as process:
        try:
            yield Peer(process, options.steps)
        except BaseException:
            process.kill()
            assert process.stdin is not None
            with suppress(BrokenPipeError):  # A request that it never read would hide the error.
                process.stdin.close()
            raise
        # It ends when its input closes, and takes the compiler's workers with it.
        process.send_signal(signal.SIGCONT)


def log(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def measure(name: str, batch_size: int, options: argparse.Namespace) -> tuple[Record, list[Record]]:
    """Ours, and the peers'. They have a turn before and after each of ours."""
    ours = Ours(name, batch_size, options)
    rounds = options.rounds or (GPU_ROUNDS if options.gpu else MODELS[name].rounds)
    with ExitStack() as running:
        peers = []
        for mode in modes_to_try(options):
            kind = "torch.compile, which can take minutes" if mode.compiled else "eager PyTorch"
            log(f"{name}: starting {kind}{' in bf16' if mode.bfloat16 else ''}")
            peers.append(running.enter_context(start_peer(MODELS[name], batch_size, options, mode)))
        for turn in range(rounds + 1):
            if turn > 0:
                log(f"{name}: round {turn} of {rounds}")
                ours.take_turn()
            # Reversed each time, so that no peer is always the nearest to our turn.
            for peer in peers if turn % 2 == 0 else reversed(peers):
                peer.take_turn()
    return ours.record, [peer.record for peer in peers]


def speed_ratios(ours: Record, peer: Record) -> list[float]:
    around = (mean(pair) for pair in pairwise(peer.step_secs))
    return [theirs / own for theirs, own in zip(around, ours.step_secs, strict=True)]


def ratios_over_fastest_peer(ours: Record, peers: list[Record]) -> list[float]:
    return min((speed_ratios(ours, peer) for peer in peers), key=median)


def figures_of(batch_size: int, ours: Record, peers: list[Record]) -> dict[str, Any]:
    def side(record: Record) -> dict[str, Any]:
        return asdict(record) | {"images_per_sec": batch_size / median(record.step_secs)}

    return {
        "batch_size": batch_size,
        "speed_ratio": median(ratios_over_fastest_peer(ours, peers)),
        "ours": side(ours),
        "pytorch": [side(peer) for peer in peers],
    }


def table_row(
    name: str, batch_size: int, ours: Record, peers: list[Record], options: argparse.Namespace
) -> list[str]:
    """Speed is held against the fastest peer, and memory against the smallest."""
    model = MODELS[name]
    ratios = ratios_over_fastest_peer(ours, peers)
    rates = [f"{batch_size / median(record.step_secs):.1f}" for record in (ours, *peers)]
    peak_mib = min(peer.peak_mib for peer in peers)
    beyond_imports_mib = min(peer.peak_mib - peer.imports_mib for peer in peers)
    memory_ratio = ours.peak_mib / peak_mib

    least_speed: float | None = model.least_speed_ratio
    if options.gpu:
        least_speed = GPU_SPEED_RATIOS.get(name)
    elif takes_bfloat16_on_cpu(options):
        least_speed = model.least_speed_ratio_with_bfloat16
    most_memory = None if options.gpu else model.most_memory_ratio

    def target(value: float | None, is_met: Callable[[float], bool]) -> str:
        if value is None:
            return "none"
        if not options.gpu and batch_size != model.batch_size:
            return f"{value:.2f} at batch {model.batch_size}"
        return f"{value:.2f}, {'met' if is_met(value) else 'missed'}"

    return [
        f"`{name}`",
        str(batch_size),
        str(len(ratios)),
        f"{median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})",
        target(least_speed, lambda least: median(ratios) >= least),
        " / ".join(rates),
        f"{ours.peak_mib:.0f} / {peak_mib:.0f}",
        f"{memory_ratio:.2f}",
        target(most_memory, lambda most: memory_ratio <= most),
        f"{beyond_imports_mib:.0f}, {ours.peak_mib / beyond_imports_mib:.2f}",
    ]


def table_line(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f'"{text}" is not a whole number from 1 up')
    return int(text)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="compare_with_pytorch.sh", description=__doc__)
    add = parser.add_argument
    add("--models", nargs="+", choices=MODELS, default=list(MODELS), help="default: all")
    add(
        "--rounds",
        type=count,
        help="our turns (default: 15 for MobileNets, 5 for others, 2 on a GPU)",
    )
    add("--steps", type=count, help="timed steps in a turn (default: 3, and 30 on a GPU)")
    where = parser.add_mutually_exclusive_group().add_argument
    where("--gpu", action="store_true", help="on the first GPU, in bfloat16 if it has that")
    where("--fp32_only", action="store_true", help="on the CPU, as if it had no bfloat16")
    add("--image_size", type=count, help="default: the model's own")
    add("--eager_only", action="store_true", help="leave out torch.compile")
    add("--batch_size", type=count, help="default: 16, and 8 for inception_v3")
    add("--threads", type=count, default=len(os.sched_getaffinity(0)), help="default: all cores")
    add("--json_file", type=Path, help="also writes the figures there, by model")
    add("--program", type=Path, default=HERE.parents[1] / "build/train_image_classifier")
    add("--peer_python", default=sys.executable, help=argparse.SUPPRESS)
    add("--only_check_options", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()

    options.steps = options.steps or (30 if options.gpu else 3)
    options.program = options.program.absolute()
    if shutil.which(options.program) is None:
        parser.error(f"there is no program at {options.program}. Build it with scripts/build.sh")
    if shutil.which(options.peer_python) is None:
        parser.error(f"there is no Python at {options.peer_python}. Check TIC_PEER_PYTHON")
    return options


def main() -> None:
    options = parse_options()
    if options.only_check_options:
        return
    # So that the peers, which may be stopped, are not left behind.
    signal.signal(signal.SIGTERM, lambda number, _frame: sys.exit(128 + number))

    lines = [table_line(list(COLUMNS)), "|" + "---|" * len(COLUMNS)]
    figures = {}
    for name in options.models:
        batch_size = options.batch_size or MODELS[name].batch_size
        ours, peers = measure(name, batch_size, options)
        lines.append(table_line(table_row(name, batch_size, ours, peers, options)))
        log(lines[-1])
        figures[name] = figures_of(batch_size, ours, peers)
        if options.json_file:
            options.json_file.write_text(json.dumps(figures))
    print("\n".join(lines))
    print(
        f"\n{ours.description}, against {peers[0].description} "
        f"({'; '.join(peer.mode for peer in peers)}). "
        f"Steps in a turn: {options.steps}."
    )


if __name__ == "__main__":
    main()
