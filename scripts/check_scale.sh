#!/usr/bin/env bash
# Checks starting time and memory on datasets of ImageNet's length: 1.28 million small records in
# 1,024 shards, and 500,000 files in class folders. It makes both in a temporary folder, which takes
# about 2.2 GB (set TMPDIR to try another disk), and uses a cache of its own.
# Usage: scripts/check_scale.sh [PROGRAM]
set -euo pipefail

root=$(realpath -- "$(dirname "$0")/..")
program=${1:-$root/build/train_image_classifier}
"$root/scripts/support/require_built.sh" "$program"

ulimit -n 64 # Far fewer than there are shards.
python3 "$root/scripts/checks/check_scale.py" "$program"
