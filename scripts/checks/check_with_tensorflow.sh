#!/usr/bin/env bash
# Checks that real TensorFlow and TensorBoard read our checkpoints and events. It installs them, some
# 1.5 GB, into an environment of their own, which is why CI does not run it.
# Usage: scripts/checks/check_with_tensorflow.sh [PROGRAM]
set -euo pipefail

root=$(realpath -- "$(dirname "$0")/../..")
program=${1:-$root/build/train_image_classifier}
"$root/scripts/support/require_built.sh" "$program"

# TensorBoard 2.19 imports pkg_resources, which newer setuptools lack.
python=$("$root/scripts/support/python_with.sh" tensorflow --no-compile \
  tensorflow-cpu==2.19.0 tensorboard==2.19.0 'setuptools<81')
TF_CPP_MIN_LOG_LEVEL=2 "$python" "$root/scripts/checks/check_with_tensorflow.py" "$program"
