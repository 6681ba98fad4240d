#!/usr/bin/env python3
"""Has SciPy write tests/fixtures/convert/meta.mat: the layout of ImageNet's, with made-up classes.

Needs `pip install scipy`. tests/data/convert/imagenet_test.cc knows the same classes.
"""

# The lint environment has neither library, and so none of their types.
# mypy: ignore-errors

from pathlib import Path

import numpy as np
import scipy.io

CLASSES = 1000
FIELDS = [
    "ILSVRC2012_ID",
    "WNID",
    "words",
    "gloss",
    "num_children",
    "children",
    "wordnet_height",
    "num_train_images",
]


def leaf(devkit_id: int) -> tuple[object, ...]:
    """As in the devkit, the ids are not in the order of the WordNet ids."""
    rank = devkit_id * 337 % CLASSES
    wnid = f"n{1000000 + rank:08}"
    return (float(devkit_id), wnid, f"thing {rank}, object", "A gloss", 0.0, np.zeros((0, 0)), 0, 2)


def main() -> None:
    entries = [leaf(devkit_id) for devkit_id in range(1, CLASSES + 1)]
    children = np.arange(1.0, CLASSES + 1)
    entries.append((CLASSES + 1.0, "n00001740", "entity", "All", float(CLASSES), children, 1, 0))
    synsets = np.array(entries, dtype=[(field, object) for field in FIELDS]).reshape(-1, 1)
    file = Path(__file__).resolve().parents[2] / "tests/fixtures/convert/meta.mat"
    file.parent.mkdir(exist_ok=True)
    scipy.io.savemat(file, {"cost": np.eye(3), "synsets": synsets}, do_compression=True)


if __name__ == "__main__":
    main()
