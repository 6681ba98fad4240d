#!/usr/bin/env bash
# Times our training input beside Slim's and torchvision's, in images per second of one core. It
# installs both, several GB, into environments of their own, unless TIC_TENSORFLOW_PYTHON or
# TIC_PEER_PYTHON (for torchvision) names a Python that has them. Run scripts/test.sh first, which
# builds our side.
# Usage: scripts/compare_input.sh FOLDER_OF_JPEGS [--rounds=N] [--images=N] [--image_size=N]
set -euo pipefail

root=$(realpath -- "$(dirname "$0")/..")
program=$root/build/tests/support/input_benchmark
if [[ ! -d "${1:-}" ]]; then
  echo "error: the first argument must be a folder of JPEGs, such as some of ImageNet's" >&2
  exit 2
fi
"$root/scripts/support/require_built.sh" "$program"

python_with=$root/scripts/support/python_with.sh
tensorflow=${TIC_TENSORFLOW_PYTHON:-$("$python_with" tensorflow tensorflow-cpu==2.19.0)}
pytorch=${TIC_PEER_PYTHON:-$("$python_with" pytorch torch torchvision)}
python3 "$root/scripts/comparisons/compare_input.py" --ours="$program" \
  --tensorflow_python="$tensorflow" --pytorch_python="$pytorch" "$@"
