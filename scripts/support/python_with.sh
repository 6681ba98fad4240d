#!/usr/bin/env bash
# Prints the interpreter of a cached Python environment, once it has the packages.
# Usage: scripts/support/python_with.sh NAME PACKAGE...
set -euo pipefail

environment="${XDG_CACHE_HOME:-$HOME/.cache}/train_image_classifier/$1"
[[ -x "$environment/bin/pip" ]] || python3 -m venv "$environment" >&2
"$environment/bin/pip" install --quiet --disable-pip-version-check "${@:2}" >&2
echo "$environment/bin/python"
