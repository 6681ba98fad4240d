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
turns=3
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

# images_per_sec WORKERS. The first logged stretch holds the slow first step, and is left out.
images_per_sec() {
  rm -rf "$folder/run"
  mpirun --allow-run-as-root -np "$1" --use-hwthread-cpus --map-by core --bind-to hwthread \
    --mca pml ob1 --mca btl tcp,self --mca btl_tcp_if_include lo --mca oob_tcp_if_include lo \
    "$program" --model_name=mobilenet_v1 --batch_size=32 --clone_on_cpu --input_cache_mb=0 \
    --dataset_dir="$dataset" --train_dir="$folder/run" --max_number_of_steps=10 \
    --log_every_n_steps=2 --save_summaries_secs=0 "${flags[@]}" </dev/null 2>"$folder/log" ||
    { cat "$folder/log" >&2 && exit 1; }
  sed -nE '2,$ s/.*"images_per_sec":([^,}]+).*/\1/p' "$folder/run/metrics.jsonl" |
    awk '{ seconds += 1 / $1 } END { printf "%.2f", NR / seconds }'
}

for ((turn = 1; turn <= turns; turn++)); do
  one=$(images_per_sec 1)
  two=$(images_per_sec 2)
  efficiency=$(awk -v one="$one" -v two="$two" 'BEGIN { printf "%.1f", 50 * two / one }')
  echo "One worker: $one images/sec. Two: $two, $(grep -oE '[0-9]+% communicating' "$folder/log" |
    tail -1). Efficiency: $efficiency%"
  echo "$efficiency" >>"$folder/efficiencies"
done
echo "Median efficiency: $(sort -n "$folder/efficiencies" | sed -n "$(((turns + 1) / 2))p")%"
