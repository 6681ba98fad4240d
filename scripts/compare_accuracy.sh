#!/usr/bin/env bash
# Trains a short form of --recipe=fashion_mnist_five_layers with three seeds, here and in PyTorch by
# turns, and prints each accuracy and time. It installs torch, unless TIC_PEER_PYTHON has it.
# Usage: scripts/compare_accuracy.sh [EPOCHS [BUILD_FOLDER]]
set -euo pipefail

root=$(realpath -- "$(dirname "$0")/..")
epochs=${1:-2}
program=${2:-$root/build}/train_image_classifier
data=/usr/share/datasets/fashion-mnist
"$root/scripts/install_packages.sh" fashion_mnist
python=${TIC_PEER_PYTHON:-$("$root/scripts/support/python_with.sh" pytorch torch torchvision timm)}
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

ours() {
  local run=$folder/$1
  {
    "$program" --recipe=fashion_mnist_five_layers --clone_on_cpu --num_epochs="$epochs" \
      --seed="$1" --train_dir="$run" &&
      "$program" eval --clone_on_cpu --checkpoint_path="$run"
  } 2>"$run.log" | sed -nE 's/^eval\/Accuracy\[(.*)\]/\1/p' || { cat "$run.log" >&2 && exit 1; }
}

pytorch() {
  # The allocator keeps its memory, as in compare_with_pytorch.py.
  GLIBC_TUNABLES=glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold=68719476736 \
    "$python" "$root/scripts/comparisons/pytorch_five_layers.py" "$data" \
      --epochs="$epochs" --seed="$1"
}

for seed in 0 1 2; do
  for side in ours pytorch; do
    SECONDS=0
    if [[ $side == ours ]]; then accuracy=$(ours $seed); else accuracy=$(pytorch $seed); fi
    echo "$side seed $seed: $accuracy in $SECONDS s" | tee -a "$folder/results"
  done
done
awk '{ accuracy[$1] += $4 / 3; seconds[$1] += $6 / 3 }
     END { for (side in seconds) printf "%s on average: %.4f in %.0f s\n", side, accuracy[side], seconds[side] }' \
  "$folder/results"
