#!/usr/bin/env bash
# Makes build-bundle/gpu_check/, a small folder to copy to a bare GPU host, where its
# scripts/check_gpu.sh runs. The host needs NVIDIA's libraries, and a C library no older than here.
# Usage: scripts/make_gpu_bundle.sh [ARCHITECTURE]   Such as 86; by default 90, an H100.
set -euo pipefail
cd "$(dirname "$0")/.."

build="build-bundle"
bundle=$build/gpu_check
scripts/install_packages.sh
cmake -S . -B $build -G Ninja --log-level=NOTICE -DTIC_BUILD_TESTS=OFF -DTIC_WITH_OPENCV=OFF \
  -DTIC_WITH_DOWNLOADS=OFF -DTIC_WITH_MPI=OFF -DTIC_WITH_ONNX=OFF \
  -DCMAKE_CUDA_ARCHITECTURES="${1:-90}" -DCMAKE_SKIP_RPATH=ON
cmake --build $build --target train_image_classifier train_image_classifier_cuda

rm -rf $bundle
mkdir -p $bundle/{build,lib}
cp --parents -r scripts/{check_gpu.sh,compare_with_pytorch.py,pytorch_peer.py} \
  tests/data/formats/flowers $bundle
# Hosts that come with PyTorch seldom have timm.
python3 -m pip install --quiet --no-deps --no-compile --target=$bundle/python timm ||
  echo "warning: the bundle has no timm. The host needs its own to compare speeds" >&2
for file in train_image_classifier libtrain_image_classifier_cuda.so; do
  strip -o $bundle/build/$file $build/$file
done
ldd $bundle/build/* | awk '$2 == "=>" && $3 ~ /^\// { print $3 }' | sort -u |
  grep -vE '/lib(c|m|dl|rt|pthread|stdc\+\+|gcc_s|z)\.so|/lib(cu|nccl|nv)[^/]*$' |
  xargs cp --dereference --target-directory=$bundle/lib

megabytes=$(du -s --block-size=1MB $bundle | cut -f1)
if ((megabytes >= 50)); then
  echo "warning: the bundle is meant to be under 50 MB. See what is large in $bundle/lib" >&2
fi
echo "$bundle has $megabytes MB. On the GPU host, run its scripts/check_gpu.sh"
