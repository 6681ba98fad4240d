#!/usr/bin/env bash
# Installs what is missing and builds build/train_image_classifier. It says what it found of CUDA,
# and what to install for GPUs. Arguments go to CMake: scripts/build.sh -DTIC_WITH_OPENCV=OFF
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install_packages.sh
cmake -S . -B build -G Ninja --log-level=NOTICE -DTIC_BUILD_TESTS=OFF \
  -DTIC_ONE_ARCHITECTURE=OFF "$@"
cmake --build build
