#!/usr/bin/env bash
# Prints what the hot GPU kernels cost on an H100, from their machine code, and fails if one misses
# its limits. It needs no GPU. docs/performance.md gives the method. If cuobjdump or nvdisasm is not
# on the PATH, it installs NVIDIA's packages of them into the cache.
# Usage: scripts/check_machine_code.sh [PLUGIN_OR_CUBIN...]
set -euo pipefail

root=$(realpath -- "$(dirname "$0")/..")
if (($# == 0)); then
  set -- "$root/build/libtrain_image_classifier_cuda.so"
  "$root/scripts/support/require_built.sh" "$1"
fi

if ! hash cuobjdump nvdisasm 2>/dev/null; then
  python=$("$root/scripts/support/python_with.sh" cuda_tools nvidia-cuda-cuobjdump==13.4.92 \
    nvidia-cuda-nvdisasm==13.4.92)
  PATH=$("$python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')/nvidia/cu13/bin:$PATH
fi
python3 "$root/scripts/checks/check_machine_code.py" "$@"
