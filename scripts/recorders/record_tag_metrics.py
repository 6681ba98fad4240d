#!/usr/bin/env python3
"""Records scikit-learn's multi-label metrics, into tests/fixtures/training.

Needs `pip install scikit-learn`. The tests themselves do not.
"""

# The lint environment has none of these libraries, and so none of their types.
# mypy: ignore-errors

import json
from pathlib import Path

import numpy as np
from sklearn import metrics

FILE = Path(__file__).resolve().parents[2] / "tests/fixtures/training/tag_metrics.json"
EXAMPLES = 40
SHARES_OF_TAGS = [0.5, 0.3, 0.1, 0.8, 1.0]


def case(random: np.random.Generator, decimals: int) -> dict[str, object]:
    """With no decimals, most logits are tied."""
    truth = random.random((EXAMPLES, len(SHARES_OF_TAGS))) < SHARES_OF_TAGS
    logits = np.round(2 * truth - 1 + 1.5 * random.standard_normal(truth.shape), decimals)
    per_tag = metrics.precision_recall_fscore_support(truth, logits > 0)
    micro = metrics.precision_recall_fscore_support(truth, logits > 0, average="micro")
    names = ("precision", "recall", "f1")
    return {
        "logits": logits.tolist(),
        "tags": [np.flatnonzero(row).tolist() for row in truth],
        "metrics": {
            "mean_average_precision": metrics.average_precision_score(truth, logits),
            **dict(zip(names, micro[:3], strict=True)),
            "loss": metrics.log_loss(truth.ravel(), 1 / (1 + np.exp(-logits.ravel()))),
        },
        "per_tag": {
            "average_precision": list(metrics.average_precision_score(truth, logits, average=None)),
            **{name: values.tolist() for name, values in zip(names, per_tag[:3], strict=True)},
        },
    }


def main() -> None:
    random = np.random.default_rng(0)
    FILE.write_text(json.dumps({"cases": [case(random, 0), case(random, 2)]}) + "\n")


if __name__ == "__main__":
    main()
