#!/usr/bin/env bash
# Kills training with SIGKILL at 500 seeded moments, saves included, and checks that each run ends
# with the checkpoint and the metrics of an unbroken one. See docs/reliability.md.
# Usage: scripts/check_resume.sh [BUILD_FOLDER]
set -euo pipefail

root=$(realpath -- "$(dirname "$0")/..")
tests=${1:-$root/build}/tests/training/training_test
"$root/scripts/support/require_built.sh" "$tests"

"$tests" --gtest_filter='Killing.SlowFiveHundredTimes*'
