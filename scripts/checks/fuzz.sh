#!/usr/bin/env bash
# Fuzzes our readers with libFuzzer, under ASan and UBSan.
set -euo pipefail

all_targets=(records checkpoints idx safetensors flag_files label_files pictures model_files
  file_lists tar_shards)

usage() {
  cat <<END
Usage: scripts/checks/fuzz.sh [--seconds=N] [--jobs=N] [TARGET ...]
  --seconds=N  How long each target runs. Default: 300.
  --jobs=N     How many compilers or targets run at once. Default: one for each core.
  TARGET       Default: all of ${all_targets[*]}.
Logs, the growing corpora and the inputs that fail are kept in build-fuzz/runs/.
END
}

seconds=300
jobs=$(nproc)
targets=()
for option in "$@"; do
  if [[ $option =~ ^--seconds=([1-9][0-9]*)$ ]]; then
    seconds=${BASH_REMATCH[1]}
  elif [[ $option =~ ^--jobs=([1-9][0-9]*)$ ]]; then
    jobs=${BASH_REMATCH[1]}
  elif [[ " ${all_targets[*]} " == *" $option "* ]]; then
    targets+=("$option")
  elif [[ $option == --help ]]; then
    usage && exit 0
  else
    usage >&2 && exit 2
  fi
done
((${#targets[@]} > 0)) || targets=("${all_targets[@]}")

cd "$(dirname "$0")/../.."
scripts/install_packages.sh tests fuzz
# The parts that are left out are other people's code, or read no file.
cmake -S . -B build-fuzz -G Ninja --log-level=WARNING -DTIC_BUILD_TESTS=ON \
  -DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22 \
  -DTIC_SANITIZE=address,undefined,fuzzer-no-link \
  -DTIC_WITH_CUDA=OFF -DTIC_WITH_DOWNLOADS=OFF -DTIC_WITH_OPENCV=OFF -DTIC_WITH_HEIF=OFF
cmake --build build-fuzz --target fuzzer --parallel "$jobs"

# Each input is written to files, which is far quicker in memory.
[[ -w /dev/shm ]] && export TMPDIR=/dev/shm
TMPDIR=$(mktemp -d)
trap 'rm -rf "$TMPDIR"' EXIT
export TMPDIR XDG_CACHE_HOME=$TMPDIR/cache UBSAN_OPTIONS=print_stacktrace=1

# A hang, or a large allocation for a small input, is a fault too.
fuzz() {
  local target=$1 seconds=$2 folder=build-fuzz/runs/$1
  mkdir -p "$folder/corpus"
  if build-fuzz/tests/fuzz/fuzzer --target="$target" --write_seeds="$folder/corpus" \
    -max_total_time="$seconds" -max_len=8192 -timeout=30 -malloc_limit_mb=256 \
    -artifact_prefix="$folder/" "$folder/corpus" >"$folder/log" 2>&1; then
    echo "$target: clean. $(grep -a -o -m1 'DONE.*corp: [0-9]*' "$folder/log"). $(tail -n1 "$folder/log")"
  else
    tail -n 60 "$folder/log"
    echo "$target: FAILED. To repeat it: build-fuzz/tests/fuzz/fuzzer --target=$target FILE"
    return 1
  fi
}
export -f fuzz

printf '%s\n' "${targets[@]}" | xargs -P "$jobs" -I{} bash -c "fuzz {} $seconds" || exit 1
