#!/usr/bin/env bash
# Checks the format of all code and lints it, tests too. Run scripts/test.sh first: clang-tidy reads
# the build's compile commands and generated headers.
set -euo pipefail
cd "$(dirname "$0")/.."

files() { git ls-files -z --cached --others --exclude-standard -- "$@"; }

scripts/install_packages.sh lint
cache="${XDG_CACHE_HOME:-$HOME/.cache}/train_image_classifier"
python=$(scripts/support/python_with.sh lint_tools ruff==0.8.4 mypy==1.14.0)

echo "clang-format"
files '*.cc' '*.h' '*.cu' '*.cuh' | xargs -0 clang-format-19 --dry-run --Werror
echo "shellcheck"
files '*.sh' .ci/run | xargs -0 shellcheck
echo "ruff and mypy"
files '*.py' | xargs -0 "$python" -m ruff check --no-cache
files '*.py' | xargs -0 "$python" -m ruff format --no-cache --check
files 'scripts/*.py' | xargs -0 "$python" -m mypy --strict --cache-dir="$cache/mypy"
echo "include order"
"$python" scripts/lint/check_include_order.py
echo "private names"
"$python" scripts/lint/check_private_names.py --build=build
echo "clang-tidy"
"$python" scripts/lint/run_clang_tidy.py --build=build --cache="$cache/clang_tidy"
