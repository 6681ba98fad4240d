"""Trains on two long datasets of tiny pictures, and checks starting time and memory.

Run it through check_scale.sh.
"""

import os
import random
import struct
import subprocess
import sys
import tempfile
import time
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

CLASSES = 100
SHARDS, RECORDS = 1024, 1_280_000
FILES = 500_000
SIDE = 8
BATCH_SIZE = 1000
EPOCHS = 1.1  # Every example is read, and the order is laid out again.

MOST_SECONDS = 3
MOST_INDEX_MB = 100
MOST_GROWTH_MB = 5

# Listings of folders that changed in the last two seconds are not cached.
SECONDS_TO_SETTLE = 3


def masked_crc32c(data: bytes) -> bytes:
    crc = 0xFFFFFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = (crc >> 1) ^ (0x82F63B78 * (crc & 1))
    crc ^= 0xFFFFFFFF
    return struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF)


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number: int, contents: bytes) -> bytes:
    """A length-delimited field of a protocol buffer."""
    return varint(number << 3 | 2) + varint(len(contents)) + contents


def picture(label: int) -> bytes:
    """A gray PNG of noise."""

    def chunk(kind: bytes, data: bytes) -> bytes:
        checksum = zlib.crc32(kind + data)
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", checksum)

    row = b"\0" + random.Random(label).randbytes(SIDE)
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", SIDE, SIDE, 8, 0, 0, 0, 0))
    pixels = chunk(b"IDAT", zlib.compress(row * SIDE))
    return b"\x89PNG\r\n\x1a\n" + header + pixels + chunk(b"IEND", b"")


def record(label: int) -> bytes:
    """A framed tf.train.Example with Slim's keys."""
    features = {
        b"image/encoded": field(1, field(1, picture(label))),
        b"image/class/label": field(3, field(1, varint(label))),
    }
    entries = (field(1, field(1, key) + field(2, value)) for key, value in features.items())
    example = field(1, b"".join(entries))
    length = struct.pack("<Q", len(example))
    return length + masked_crc32c(length) + example + masked_crc32c(example)


def write_shards(folder: Path, examples: int) -> None:
    records = [record(label) for label in range(CLASSES)]
    shards = SHARDS if examples >= SHARDS else 1
    for shard in range(shards):
        contents = b"".join(records[i % CLASSES] for i in range(shard, examples, shards))
        (folder / f"train-{shard:05}-of-{shards:05}").write_bytes(contents)


def write_class_folders(folder: Path, examples: int) -> None:
    """Named as ImageNet's are. No two are the same file, so that a tenth is held out."""
    for label in range(CLASSES):
        name = f"n{label:08}"
        (folder / name).mkdir()
        contents = picture(label)
        for number in range(examples // CLASSES):
            (folder / name / f"{name}_{number}.JPEG").write_bytes(contents + b"%d" % number)
    time.sleep(SECONDS_TO_SETTLE)


class Run(NamedTuple):
    seconds_to_step_1: float
    peak_mb_at_step_1: float
    resident_mb: list[float]  # At each step.


def memory_mb(process_id: int, key: str) -> float:
    """Zero for a process that has ended."""
    lines = Path(f"/proc/{process_id}/status").read_text().splitlines()
    return sum(int(line.split()[1]) * 1024 / 1e6 for line in lines if line.startswith(key))


def train(program: str, dataset: Path, steps: int, *flags: str) -> Run:
    """With a model so small that the input is most of the work."""
    with tempfile.TemporaryDirectory(dir=dataset.parent) as train_dir:
        command = [
            *(program, f"--dataset_dir={dataset}", f"--train_dir={train_dir}", "--clone_on_cpu"),
            *("--model_name=lenet", "--train_image_size=4", "--trainable_scopes=LeNet/fc4/biases"),
            *(f"--batch_size={BATCH_SIZE}", f"--max_number_of_steps={steps}"),
            *("--log_every_n_steps=1", "--save_summaries_secs=0", *flags),
        ]
        environment = os.environ | {"XDG_CACHE_HOME": str(dataset.parent / "cache")}
        start = time.monotonic()
        log, runs = [], []
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as child:
            for line in child.stderr or []:
                log.append(line)
                if "global step 1:" in line:
                    runs.append(Run(time.monotonic() - start, memory_mb(child.pid, "VmHWM"), []))
                if "global step " in line:
                    runs[0].resident_mb.append(memory_mb(child.pid, "VmRSS"))
        if child.returncode != 0:
            sys.exit("".join(log[-10:]) + f"error: training on {dataset} failed")
        return runs[0]


def check(program: str, title: str, write: Callable[[Path, int], None], examples: int) -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        short, long = Path(scratch, "short"), Path(scratch, "long")
        for folder, count in ((short, BATCH_SIZE), (long, examples)):
            folder.mkdir()
            write(folder, count)
        baseline = train(program, short, 5, "--input_cache_mb=0")
        first = train(program, long, 5)
        second = train(program, long, round(EPOCHS * examples / BATCH_SIZE))

    # All that the long set adds to the peak counts as its index, whichever start took more.
    index_mb = max(first.peak_mb_at_step_1, second.peak_mb_at_step_1) - baseline.peak_mb_at_step_1
    # The first steps touch their buffers, and the last are read while the checkpoint is saved.
    steady = second.resident_mb[5:-20]
    growth_mb = max(steady) - steady[0]
    holds = (
        second.seconds_to_step_1 <= MOST_SECONDS
        and index_mb < MOST_INDEX_MB
        and growth_mb <= MOST_GROWTH_MB
    )
    print(
        f"| {title} | {first.seconds_to_step_1:.1f} | {second.seconds_to_step_1:.1f} "
        f"| {index_mb:.0f} | {growth_mb:.1f} | {'yes' if holds else 'NO'} |",
        flush=True,
    )
    return holds


def main() -> None:
    program = sys.argv[1]
    print(
        f"| Dataset | First start, s | Second start, s | Index, MB "
        f"| Growth over {EPOCHS} epochs, MB | Holds |\n|---|---|---|---|---|---|\n"
        f"| The limit | | {MOST_SECONDS} | {MOST_INDEX_MB} | {MOST_GROWTH_MB} | |",
        flush=True,
    )
    results = [
        check(program, f"{RECORDS:,} records in {SHARDS:,} shards", write_shards, RECORDS),
        check(program, f"{FILES:,} files in {CLASSES:,} folders", write_class_folders, FILES),
    ]
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
