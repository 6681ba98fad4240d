"""Times our training input beside its peers', and prints a table of the median ratios.

Each side turns JPEG files into batches of scaled floats. The clock is the CPU time of its whole
process, so the rates are for one core, however busy the machine is. Its speed still drifts, so the
sides take turns, and each ratio is of neighbouring turns. Run it through compare_input.sh.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import NamedTuple

PEERS = Path(__file__).resolve().parent / "input_peers.py"
WARM_UP_IMAGES = 64

# Without the tunables, the peers lose much of their time to page faults.
PEER_SETTINGS = {
    "GLIBC_TUNABLES": "glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold=68719476736",
    "OMP_NUM_THREADS": "1",
    "TF_CPP_MIN_LOG_LEVEL": "2",
    "CUDA_VISIBLE_DEVICES": "",
}


class Contest(NamedTuple):
    preprocessing: str  # Ours.
    peer: str  # As input_peers.py names it.
    description: str


CONTESTS = [
    Contest("inception", "slim", "Slim's `inception`"),
    Contest("inception", "torchvision_colour", "Tensors, with `ColorJitter`"),
    Contest("inception", "pillow_colour", "Pillow, with `ColorJitter`"),
    Contest("torchvision", "torchvision", "Tensors, with no colour distortion"),
]


class Side:
    """A program that makes as many images as it is told to, and says what they cost."""

    def __init__(self, process: "subprocess.Popen[str]") -> None:
        self.process = process
        self.version = ""

    def images_per_second(self, images: int) -> float:
        assert self.process.stdin is not None and self.process.stdout is not None
        print(images, file=self.process.stdin, flush=True)
        line = self.process.stdout.readline()
        if not line:
            sys.exit(f"error: {self.process.args!r} stopped. Its own message is above")
        result = json.loads(line)
        self.version = result.get("version", "")
        return float(result["images"] / result["cpu_seconds"])


@contextmanager
def started(command: list[str], settings: dict[str, str]) -> Iterator[Side]:
    pipe = subprocess.PIPE
    environment = os.environ | settings
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=environment) as process:
        side = Side(process)
        side.images_per_second(WARM_UP_IMAGES)
        yield side


def link_as_class_folders(photos: Path, dataset: Path) -> None:
    files = sorted(path for path in photos.rglob("*") if path.suffix.lower() in (".jpg", ".jpeg"))
    if len(files) < 2:
        sys.exit(f"error: {photos} has {len(files)} JPEG files. Give a folder with two or more")
    for number, file in enumerate(files):
        link = dataset / f"class_{number % 2}" / f"{number}.jpg"
        link.parent.mkdir(exist_ok=True)
        link.symlink_to(file.resolve())
    kilobytes = sum(file.stat().st_size for file in files) / len(files) / 1000
    print(f"{len(files)} photos, of {kilobytes:.0f} KB on average\n")


def compare(contest: Contest, dataset: str, options: argparse.Namespace) -> str:
    size = str(options.image_size)
    python = options.tensorflow_python if contest.peer == "slim" else options.pytorch_python
    with (
        started([options.ours, dataset, contest.preprocessing, size], {}) as us,
        started([python, str(PEERS), dataset, contest.peer, size], PEER_SETTINGS) as peer,
    ):
        turns = [
            (us.images_per_second(options.images), peer.images_per_second(options.images))
            for _ in range(options.rounds)
        ]
    ratios = [ours / theirs for ours, theirs in turns]
    rates = " / ".join(f"{median(side):.0f}" for side in zip(*turns, strict=True))
    return (
        f"| `{contest.preprocessing}` | {contest.description} ({peer.version}) "
        f"| {median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f}) | {rates} |"
    )


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not 1 or more")
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="a folder with JPEGs, at any depth")
    parser.add_argument("--ours", required=True, help="the input_benchmark program")
    parser.add_argument("--tensorflow_python", required=True)
    parser.add_argument("--pytorch_python", required=True)
    parser.add_argument("--image_size", type=positive, default=224)
    parser.add_argument("--images", type=positive, default=320, help="in each turn")
    parser.add_argument("--rounds", type=positive, default=7)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as dataset:
        link_as_class_folders(options.photos, Path(dataset))
        print("| Ours | Peer | Speed ratio (range) | Images/s on a core, ours / peer |")
        print("|---|---|---|---|")
        for contest in CONTESTS:
            print(compare(contest, dataset, options), flush=True)


if __name__ == "__main__":
    main()
