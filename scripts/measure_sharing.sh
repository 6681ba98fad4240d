#!/usr/bin/env bash
# Times several jobs at once against the same jobs one after the other, each with its default
# threads. A ratio of 1 means that they lose nothing by sharing the machine.
# Usage: scripts/measure_sharing.sh [FLAG ...]   The flags replace those of the job.
set -euo pipefail

program=$(realpath -m -- "$(dirname "$0")/../build/train_image_classifier")
"$(dirname "$0")/support/require_built.sh" "$program"
flags=(--model_name=mobilenet_v2 --batch_size=16 --timed_steps=30 "$@")
rounds=3

job() { "$program" benchmark --clone_on_cpu --noceilings "${flags[@]}" >/dev/null; }

one_after_the_other() { for ((k = 0; k < $1; ++k)); do job || return; done; }

at_once() {
  local jobs=()
  for ((k = 0; k < $1; ++k)); do
    job &
    jobs+=($!)
  done
  for id in "${jobs[@]}"; do wait "$id" || return; done
}

milliseconds() {
  local start log
  start=$(date +%s%3N)
  log=$("$@" 2>&1) || { echo "$log" >&2 && return 1; }
  echo $(($(date +%s%3N) - start))
}

for count in 2 4; do
  ratios=()
  for ((round = 0; round < rounds; ++round)); do
    apart=$(milliseconds one_after_the_other "$count")
    together=$(milliseconds at_once "$count")
    ratios+=("$(awk "BEGIN { printf \"%.2f\", $together / $apart }")")
  done
  median=$(printf '%s\n' "${ratios[@]}" | sort -n | sed -n "$((rounds / 2 + 1))p")
  echo "$count jobs at once take $median times as long as one after the other (${ratios[*]})"
done
