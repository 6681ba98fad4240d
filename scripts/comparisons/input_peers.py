"""Other people's training input, on one thread, for compare_input.py.

Usage: input_peers.py DATASET_DIR PEER IMAGE_SIZE. For each number on standard input it makes so
many images, and prints one JSON line.
"""

import importlib
import itertools
import json
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

BATCH_SIZE = 16

# The libraries are imported by name, since no environment has both, and mypy's has neither.
Tensor = Any
Batches = Iterator[Tensor]


def slim(files: list[Path], side: int) -> Batches:
    """The ops of Slim's inception preprocessing in its default, fast mode, on TFRecords.

    They run in tf.data, which costs less than the queue runners of Slim's own script.
    """
    tf = importlib.import_module("tensorflow")
    tf.config.threading.set_intra_op_parallelism_threads(1)
    tf.config.threading.set_inter_op_parallelism_threads(1)

    def preprocess(record: Tensor) -> Tensor:
        keys = {"image/encoded": tf.io.FixedLenFeature((), tf.string)}
        encoded = tf.io.parse_single_example(record, keys)["image/encoded"]
        image = tf.image.convert_image_dtype(tf.io.decode_jpeg(encoded, channels=3), tf.float32)
        corner, size, _ = tf.image.sample_distorted_bounding_box(
            tf.shape(image),
            bounding_boxes=[[[0.0, 0.0, 1.0, 1.0]]],
            min_object_covered=0.1,
            aspect_ratio_range=(0.75, 1.33),
            area_range=(0.05, 1.0),
            max_attempts=100,
        )
        image = tf.ensure_shape(tf.slice(image, corner, size), [None, None, 3])
        image = tf.compat.v1.image.resize_images(image, [side, side])
        image = tf.image.random_flip_left_right(image)
        image = tf.image.random_brightness(image, max_delta=32 / 255)
        image = tf.image.random_saturation(image, lower=0.5, upper=1.5)
        return (tf.clip_by_value(image, 0.0, 1.0) - 0.5) * 2.0

    with tempfile.NamedTemporaryFile() as shard:
        with tf.io.TFRecordWriter(shard.name) as writer:
            for file in files:
                example = tf.train.Example()
                example.features.feature["image/encoded"].bytes_list.value.append(file.read_bytes())
                writer.write(example.SerializeToString())
        # With nothing made ahead, all the work falls within the turn that asks for it.
        options = tf.data.Options()
        options.autotune.enabled = False
        options.experimental_optimization.inject_prefetch = False
        records = tf.data.TFRecordDataset(shard.name).repeat()
        yield from records.map(preprocess).batch(BATCH_SIZE).with_options(options)


def torchvision(files: list[Path], side: int, *, colour: bool, pillow: bool = False) -> Batches:
    """torchvision's usual training transform, on bytes until the end, as its documents advise."""
    torch = importlib.import_module("torch")
    io = importlib.import_module("torchvision.io")
    v2 = importlib.import_module("torchvision.transforms.v2")
    pillow_image = importlib.import_module("PIL.Image")
    torch.set_num_threads(1)

    def decode(file: Path) -> Tensor:
        if pillow:
            return pillow_image.open(file).convert("RGB")
        return io.decode_jpeg(io.read_file(str(file)), mode=io.ImageReadMode.RGB)

    steps = [v2.RandomResizedCrop(side), v2.RandomHorizontalFlip()]
    if colour:
        steps.append(v2.ColorJitter(brightness=32 / 255, saturation=0.5))
    if pillow:
        steps.append(v2.PILToTensor())
    steps.append(v2.ToDtype(torch.float32, scale=True))
    steps.append(v2.Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225], inplace=True))
    transform = v2.Compose(steps)

    stream = itertools.cycle(files)
    while True:
        yield torch.stack([transform(decode(next(stream))) for _ in range(BATCH_SIZE)])


PEERS: dict[str, Callable[[list[Path], int], Batches]] = {
    "slim": slim,
    "torchvision": partial(torchvision, colour=False),
    "torchvision_colour": partial(torchvision, colour=True),
    "pillow_colour": partial(torchvision, colour=True, pillow=True),
}


def main() -> None:
    dataset, peer, side = sys.argv[1:]
    batches = PEERS[peer](sorted(Path(dataset).glob("*/*")), int(side))
    for line in sys.stdin:
        start = time.process_time()
        images = 0
        while images < int(line):
            images += len(next(batches))
        seconds = time.process_time() - start
        library = sys.modules["tensorflow" if peer == "slim" else "torchvision"]
        version = f"{library.__name__} {library.__version__}"
        print(
            json.dumps({"images": images, "cpu_seconds": seconds, "version": version}), flush=True
        )


if __name__ == "__main__":
    main()
