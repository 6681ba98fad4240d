#!/usr/bin/env bash
# Makes build-bundle/gpu_check.tar.xz, to unpack on a bare GPU host, where its scripts/check_gpu.sh
# runs. The host needs NVIDIA's libraries, and a C library no older than here.
# Usage: scripts/make_gpu_bundle.sh [ARCHITECTURE]   Such as 86; by default 90, an H100.
set -euo pipefail
cd "$(dirname "$0")/.."

most_bytes=16000000
build="build-bundle"
bundle=$build/gpu_check
archive=$bundle.tar.xz
rm -rf $bundle $archive

scripts/install_packages.sh bundle
# An RPATH, unlike a RUNPATH, also serves the libraries' own needs. So no variable need be set, which
# would reach PyTorch too.
# shellcheck disable=SC2016
cmake -S . -B $build -G Ninja --log-level=NOTICE -DTIC_BUILD_TESTS=OFF -DTIC_WITH_OPENCV=OFF \
  -DTIC_WITH_HEIF=OFF -DTIC_WITH_DOWNLOADS=OFF -DTIC_WITH_MPI=OFF -DTIC_WITH_ONNX=OFF \
  -DTIC_WITH_TFLITE=OFF \
  -DCMAKE_CUDA_ARCHITECTURES="${1:-90}" -DCMAKE_BUILD_WITH_INSTALL_RPATH=ON \
  -DCMAKE_INSTALL_RPATH='$ORIGIN/../lib' -DCMAKE_EXE_LINKER_FLAGS=-Wl,--disable-new-dtags \
  -DCMAKE_SKIP_RPATH=OFF
cmake --build $build --target train_image_classifier train_image_classifier_cuda

mkdir -p $bundle/{build,lib}
cp --parents -r scripts/check_gpu.sh scripts/checks/check_gpu_parts.sh \
  scripts/comparisons/{compare_with_pytorch,pytorch_peer}.py tests/fixtures/formats/flowers \
  tests/fixtures/detection/configs tests/fixtures/preprocessing/*.png $bundle
for file in train_image_classifier libtrain_image_classifier_cuda.so; do
  strip -o $bundle/build/$file $build/$file
done
ldd $bundle/build/* | awk '$2 == "=>" && $3 ~ /^\// { print $3 }' | sort -u |
  grep -vE '/lib(c|m|dl|rt|pthread|stdc\+\+|gcc_s|z)\.so|/lib(cu|nccl|nv)[^/]*$' |
  xargs cp --dereference --target-directory=$bundle/lib

# ICU's data would add 7.5 MB, and the program reads none of it: UTF-8, UTF-16, NFC and case folding
# are in libicuuc. So the bundle gets a data library with no items, made by ICU's own tools.
icu_data=$(basename $bundle/lib/libicudata.so.*)
icu_name=icudt${icu_data##*.}
icupkg new "$build/${icu_name}l.dat"
genccode --quiet --assembly gcc --entrypoint "$icu_name" --destdir $build "$build/${icu_name}l.dat"
cc -shared -fPIC -Wl,-soname,"$icu_data" -o "$bundle/lib/$icu_data" "$build/${icu_name}l_dat.S"
$bundle/build/train_image_classifier --version # It fails if a library does not load.

tar --create --directory=$build --owner=0 --group=0 gpu_check | xz --x86 --lzma2=preset=9 >$archive
bytes=$(stat --format=%s $archive)
if ((bytes > most_bytes)); then
  rm $archive
  echo "error: the archive has $bytes bytes, and may have $most_bytes. See what is large in $bundle" >&2
  exit 1
fi
echo "$archive has $bytes bytes. On the GPU host: tar -xf gpu_check.tar.xz && gpu_check/scripts/check_gpu.sh"
