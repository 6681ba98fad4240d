#!/usr/bin/env bash
# Times the training step beside PyTorch's, and prints the table of docs/performance.md. It installs
# torch and timm, several GB, into an environment of their own. To use a Python that has them
# already, name it in TIC_PEER_PYTHON.
# Usage: scripts/compare_with_pytorch.sh [OPTION ...]   --help lists the options.
set -euo pipefail

root=$(realpath -- "$(dirname "$0")/..")
compare=(python3 "$root/scripts/comparisons/compare_with_pytorch.py")
for option in "$@"; do
  if [[ "$option" == --help || "$option" == -h ]]; then exec "${compare[@]}" --help; fi
done
# A mistake in the options should not cost the installation.
"${compare[@]}" --only_check_options "$@"

cache="${XDG_CACHE_HOME:-$HOME/.cache}/train_image_classifier"
# With no versions: the peer to beat is the one that people install today. The table names it.
python=${TIC_PEER_PYTHON:-$("$root/scripts/support/python_with.sh" pytorch torch torchvision timm)}

# torch.compile takes minutes for each model, and by default keeps the result under /tmp.
export TORCHINDUCTOR_CACHE_DIR="${TORCHINDUCTOR_CACHE_DIR:-$cache/inductor}"
exec "${compare[@]}" --peer_python="$python" "$@"
