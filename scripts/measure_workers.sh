#!/usr/bin/env bash
# Measures the efficiency of two one-core workers against one, over TCP on the loopback interface.
# Run it on an idle machine. See docs/distributed.md.
# Usage: scripts/measure_workers.sh DATASET_DIR [BUILD_FOLDER [FLAG...]]
set -euo pipefail

if (($# == 0)); then
  echo "Usage: scripts/measure_workers.sh DATASET_DIR [BUILD_FOLDER [FLAG...]]" >&2
  exit 2
fi
dataset=$1
program=${2:-$(dirname "$0")/../build}/train_image_classifier
flags=("${@:3}")
turns=7
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

# images_per_sec NAME CORES, with a worker on each of the cores. The first logged stretch holds the
# slow first step, and is left out.
images_per_sec() {
  local run=$folder/$1 cores
  IFS=, read -ra cores <<<"$2"
  rm -rf "$run"
  mkdir -p "$run.mpi"
  TMPDIR=$run.mpi mpirun --allow-run-as-root -np "${#cores[@]}" --use-hwthread-cpus \
    --cpu-list "$2" --bind-to cpu-list:ordered \
    --mca pml ob1 --mca btl tcp,self --mca btl_tcp_if_include lo --mca oob_tcp_if_include lo \
    "$program" --model_name=mobilenet_v1 --batch_size=32 --clone_on_cpu --input_cache_mb=0 \
    --dataset_dir="$dataset" --train_dir="$run" --max_number_of_steps=10 \
    --log_every_n_steps=2 --save_summaries_secs=0 "${flags[@]}" </dev/null 2>"$run.log" ||
    { cat "$run.log" >&2 && exit 1; }
  sed -nE '2,$ s/.*"images_per_sec":([^,}]+).*/\1/p' "$run/metrics.jsonl" |
    awk '{ seconds += 1 / $1 } END { printf "%.2f", NR / seconds }'
}

# percent PART WHOLE
percent() { awk -v part="$1" -v whole="$2" 'BEGIN { printf "%.1f\n", 100 * part / whole }'; }
sum() { awk -v a="$1" -v b="$2" 'BEGIN { print a + b }'; }
median() { sort -n "$1" | sed -n "$(((turns + 1) / 2))p"; }

for ((turn = 1; turn <= turns; turn++)); do
  one=$(images_per_sec one 0)
  two=$(images_per_sec two 0,1)
  # Two jobs that never talk show what the cores cost each other.
  images_per_sec first 0 >"$folder/first.rate" &
  second=$(images_per_sec second 1)
  wait $!
  apart=$(sum "$(<"$folder/first.rate")" "$second")
  echo "Images/sec of one worker: $one. Of two: $two," \
    "$(grep -oE '[0-9]+% communicating' "$folder/two.log" | tail -1). Of two separate jobs: $apart"
  percent "$two" "$(sum "$one" "$one")" >>"$folder/workers"
  percent "$apart" "$(sum "$one" "$one")" >>"$folder/apart"
done
echo "Median efficiency: $(median "$folder/workers")%. Of separate jobs: $(median "$folder/apart")%"
