#!/usr/bin/env bash
# For other scripts: fails, and says what to do, unless the program has been built.
# Usage: scripts/support/require_built.sh PROGRAM
if [[ ! -x $1 ]]; then
  echo "error: there is no program at $1. Build it first, with scripts/test.sh" >&2
  exit 1
fi
