#!/usr/bin/env bash
# The whole check for real GPUs: their results, and then their speed beside PyTorch's. It runs from a
# built checkout, or from a bundle that scripts/make_gpu_bundle.sh made.
set -uo pipefail

usage() {
  cat <<'END'
Usage: scripts/check_gpu.sh [--only=results|speed] [--models=A,B] [--program=FILE] [--tiny]
  --only=results  Takes under ten minutes.
  --only=speed    Takes a few minutes for each model, most of them in torch.compile. The peer is the
                  Python that TIC_PEER_PYTHON names, or else python3, with torch and timm.
  --models=A,B    Those to time. By default, mobilenet_v1,mobilenet_v2,inception_v3,resnet50.
  --program=FILE  The binary to check. By default, build/train_image_classifier.
  --tiny          The smallest sizes, for a rehearsal against the tests' double.
END
}

root=$(realpath -- "$(dirname "$0")/..")
program=$root/build/train_image_classifier
compared_models=(mobilenet_v1 mobilenet_v2 inception_v3)
compared_size=(--batch_size=8 --train_image_size=139)
timed_models=(mobilenet_v1 mobilenet_v2 inception_v3 resnet50)
timed_batches=(32 256)
timed_size=()
timed_steps=30
only=""
learning_steps=8
burn_in_secs=20
for option in "$@"; do
  case "$option" in
    --program=*) program=${option#--program=} ;;
    --only=results | --only=speed) only=${option#--only=} ;;
    --models=*) IFS=, read -ra timed_models <<<"${option#--models=}" ;;
    --tiny)
      compared_models=(mobilenet_v1_025) compared_size=(--batch_size=4 --train_image_size=64)
      timed_models=(mobilenet_v1) timed_batches=(1) timed_size=(16)
      timed_steps=1 learning_steps=3 burn_in_secs=0.1
      ;;
    --help) usage && exit 0 ;;
    *) usage >&2 && exit 2 ;;
  esac
done
if [[ ! -x $program ]]; then
  echo "error: there is no program $program. Run scripts/build.sh first" >&2
  exit 2
fi

seconds_allowed=570
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT
failures=()

# A bundle brings its own small libraries. On a host with only PyTorch, NVIDIA's are in its packages.
find_libraries() {
  local folders=("$root/lib") package
  local plugin=${program%/*}/libtrain_image_classifier_cuda.so
  if [[ $(ldd "$plugin" 2>&1) =~ lib(cu|nccl)[^[:space:]]*\ =\>\ not\ found ]]; then
    while read -r package; do
      folders+=("$package"/*/lib)
    done < <(python3 -c 'import nvidia; print(*nvidia.__path__, sep="\n")' 2>/dev/null)
    folders+=(/usr/local/cuda/lib64)
  fi
  for folder in "${folders[@]}"; do
    [[ -d $folder ]] && export LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$folder
  done
}

# within SECONDS COMMAND...: for no longer than that, nor than the whole check has left.
within() {
  local left=$((seconds_allowed - SECONDS)) status
  local limit=$((left < 1 ? 1 : left < $1 ? left : $1))
  timeout --foreground --kill-after=5 "$limit" "${@:2}"
  status=$?
  ((status == 124 || status == 137)) && echo "Timed out after $limit s" >&2
  return $status
}

# check NAME COMMAND...: a failure is noted, and the other checks still run.
check() {
  printf '\n== %s\n' "$1"
  if ((SECONDS >= seconds_allowed)); then
    failures+=("$1: not run, for lack of time. Show fewer GPUs with CUDA_VISIBLE_DEVICES")
  else
    "${@:2}" || failures+=("$1")
  fi
}

# train RUN FLAGS...: shows the log only if the run fails.
train() {
  local run=$work/$1
  rm -rf "$run"
  within 120 "$program" --dataset_dir="$root/tests/data/formats/flowers" --train_dir="$run" \
    --learning_rate_decay_type=fixed "${@:2}" 2>"$run.log" && return
  cat "$run.log"
  return 1
}

# metric RUN KEY: its value at each logged step, a line each.
metric() { sed -E "s/.*\"$2\": ?([^,}]*).*/\1/" "$work/$1/metrics.jsonl"; }

run_doctor() {
  within 150 "$program" doctor --clone_on_cpu=False --burn_in_secs="$burn_in_secs" | tee "$work/doctor"
}

run_sanitizer() {
  local first_gpu=${CUDA_VISIBLE_DEVICES:-0}
  CUDA_VISIBLE_DEVICES=${first_gpu%%,*} within 90 "$sanitizer" --error-exitcode=1 \
    --launch-timeout=0 --report-api-errors=no "$@" "$program" doctor --clone_on_cpu=False | tail -n 20
}

# compare_losses STEPS TOLERANCE FIRST SECOND: reads two losses on each line.
compare_losses() {
  awk -v steps="$1" -v tolerance="$2" -v first="$3" -v second="$4" '
    { is_close = $2 > (1 - tolerance) * $1 && $2 < (1 + tolerance) * $1; good += is_close
      printf "step %d: loss %.6f %s, %.6f %s%s\n", NR, $1, first, $2, second, is_close ? "" : ": TOO FAR" }
    END { exit good != steps }'
}

# follows_the_cpu STEPS FLAGS...
follows_the_cpu() {
  local flags=(--max_number_of_steps="$1" --log_every_n_steps=1 --optimizer=momentum
    --precision=fp32 --deterministic "${@:2}")
  train cpu "${flags[@]}" --clone_on_cpu=True && train gpu "${flags[@]}" --clone_on_cpu=False &&
    train again "${flags[@]}" --clone_on_cpu=False || return
  if cmp -s "$work"/{gpu,again}/"model.ckpt-$1".data-00000-of-00001; then
    echo "Two GPU runs have the same bits"
  else
    echo "Two GPU runs DIFFER" && return 1
  fi
  paste <(metric cpu loss) <(metric gpu loss) | compare_losses "$1" 0.001 "on the CPU" "on the GPU"
}

# stays_near_float32 FLAGS...: as people run it, in the card's best precision and with timed plans.
stays_near_float32() {
  local flags=(--max_number_of_steps=3 --log_every_n_steps=1 --clone_on_cpu=False "$@")
  train exact "${flags[@]}" --precision=fp32 --deterministic && train fast "${flags[@]}" || return
  paste <(metric exact loss) <(metric fast loss) | compare_losses 3 0.02 "in fp32" "by default"
}

check_results() {
  check doctor run_doctor
  gpus=$(($(grep -c 'op checks pass' "$work/doctor") - 1)) # One is the CPU.
  if ((gpus < 1)); then
    echo "FAILED: there is no GPU that doctor could test"
    exit 1
  fi
  local clone_counts=(1)
  ((gpus > 1)) && clone_counts+=("$gpus")

  for clones in "${clone_counts[@]}"; do
    check "cifarnet on $clones GPU(s) against the CPU" follows_the_cpu "$learning_steps" \
      --model_name=cifarnet --num_clones="$clones" --batch_size=2 --learning_rate=0.01
    # Untrained networks with batch norm are chaotic, and would part at any real learning rate.
    for model in "${compared_models[@]}"; do
      check "$model on $clones GPU(s) against the CPU" follows_the_cpu 2 \
        --model_name="$model" --num_clones="$clones" "${compared_size[@]}" --learning_rate=1e-8
    done
  done
  check "cifarnet in the default precision" stays_near_float32 --model_name=cifarnet --batch_size=2

  if sanitizer=$(PATH=$PATH:/usr/local/cuda/bin command -v compute-sanitizer); then
    check "compute-sanitizer's memcheck" run_sanitizer --tool=memcheck
    # Of our own kernels alone: it is too slow for the libraries'.
    check "compute-sanitizer's racecheck" run_sanitizer --tool=racecheck --kernel-name kns=3tic
  else
    printf '\n== compute-sanitizer is not installed\n'
  fi
}

# time_alone MODEL BATCH CLONE_COUNTS
time_alone() {
  within 300 "$program" benchmark --model_name="$1" --batch_size="$2" --num_clones="$3" \
    --clone_on_cpu=False --timed_steps="$timed_steps" --noceilings \
    "${timed_size[@]/#/--train_image_size=}"
}

# time_beside_pytorch MODEL BATCH
time_beside_pytorch() {
  within 900 python3 "$root/scripts/compare_with_pytorch.py" --gpu --models "$1" --batch_size="$2" \
    --steps="$timed_steps" --program="$program" --peer_python="$peer_python" \
    "${timed_size[@]/#/--image_size=}"
}

check_speed() {
  seconds_allowed=$((SECONDS + 7200))
  peer_python=${TIC_PEER_PYTHON:-python3}
  [[ -d $root/python ]] && export PYTHONPATH=${PYTHONPATH:+$PYTHONPATH:}$root/python
  local has_peer=true
  if ! "$peer_python" -c 'import timm, torch; assert torch.cuda.is_available()' 2>/dev/null; then
    has_peer=false
    printf '\n== %s has no torch for GPUs, or no timm, so there is nothing to compare with\n' "$peer_python"
  fi
  for model in "${timed_models[@]}"; do
    for batch in "${timed_batches[@]}"; do
      if $has_peer; then
        check "$model at batch $batch beside PyTorch" time_beside_pytorch "$model" "$batch"
      else
        check "$model at batch $batch" time_alone "$model" "$batch" 1
      fi
    done
    ((gpus > 1)) && check "$model on 1 and $gpus GPUs" time_alone "$model" "$batch" "1,$gpus"
  done
}

find_libraries
gpus=$(nvidia-smi --list-gpus 2>/dev/null | wc -l)
[[ -n ${CUDA_VISIBLE_DEVICES:-} ]] && gpus=$(tr , '\n' <<<"$CUDA_VISIBLE_DEVICES" | wc -l)
[[ $only == speed ]] || check_results
[[ $only == results ]] || check_speed

echo
if ((${#failures[@]} > 0)); then
  printf 'FAILED: %s\n' "${failures[@]}"
  exit 1
fi
echo "All checks passed, in $SECONDS s."
