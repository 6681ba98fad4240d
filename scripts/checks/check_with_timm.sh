#!/usr/bin/env bash
# Checks that timm gives our logits from what we export for it. It installs torch and timm, several GB,
# and downloads weights, which is why CI does not run it.
# Usage: scripts/checks/check_with_timm.sh [PROGRAM]
set -euo pipefail

root=$(realpath -- "$(dirname "$0")/../..")
program=${1:-$root/build/train_image_classifier}
"$root/scripts/support/require_built.sh" "$program"

python=$("$root/scripts/support/python_with.sh" pytorch torch torchvision timm)
"$python" "$root/scripts/checks/check_with_timm.py" "$program"
