#!/usr/bin/env bash
# Builds, and makes build/train-image-classifier_*.deb for this release of Debian or Ubuntu. Where
# CUDA is found, it also makes a package of the GPU plug-in. Arguments go to CMake.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install_packages.sh package
scripts/build.sh "$@"
(cd build && umask 022 && cpack)
