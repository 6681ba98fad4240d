#!/usr/bin/env bash
# The whole check for real GPUs. It runs from a built checkout, or from the archive that
# scripts/make_gpu_bundle.sh makes. docs/gpu.md describes it.
# Its functions are called by name, through `check` and `run_part`.
# shellcheck disable=SC2317
set -uo pipefail

usage() {
  cat <<'END'
Usage: scripts/check_gpu.sh [--only=PART,...] [--models=A,B] [--batch_sizes=M,N] [--output_dir=FOLDER]
Each part ends within eight minutes, and leaves PART.log and PART.json. By default all run.
  --only=results       Ops, cuDNN's engines and whole models' gradients against the CPU, and training.
  --only=sanitizers    Our kernels under compute-sanitizer's memcheck and racecheck.
  --only=speed         Our speed and profile alone.
  --only=pytorch       Our speed beside PyTorch's, as one part for each model. The peer is the Python
                       that TIC_PEER_PYTHON names, or else python3, with torch and timm.
  --models=A,B         By default mobilenet_v2,inception_v3,resnet50, to time also mobilenet_v1,
                       and to check also efficientnet_b0,convnext_tiny,vit_small.
  --batch_sizes=M,N    By default 32, and to time also 256.
  --output_dir=FOLDER  By default runs/gpu_check.
  --nocuda_streams     Runs kernels one after another, but for --only=pytorch. A fault that then
                       goes away lies in the streams, and not in a kernel.
  --part_secs=N        Another limit for each part.
  --program=FILE       The binary to check. By default, build/train_image_classifier.
  --tiny               The smallest sizes, for a rehearsal against the tests' double.
END
}

refuse() {
  echo "error: $1" >&2
  exit 2
}

root=$(realpath -- "$(dirname "$0")/..")
program=$root/build/train_image_classifier
output_dir=runs/gpu_check
part_secs=470 # And a few more for a program that ignores the first signal.
parts=() models=() batch_sizes=()
streams=--cuda_streams
tiny=false
for option in "$@"; do
  case "$option" in
    --only=?*) IFS=, read -ra parts <<<"${option#*=}" ;;
    --models=?*) IFS=, read -ra models <<<"${option#*=}" ;;
    --batch_sizes=?*) IFS=, read -ra batch_sizes <<<"${option#*=}" ;;
    --output_dir=?*) output_dir=${option#*=} ;;
    --part_secs=?*) part_secs=${option#*=} ;;
    --program=?*) program=${option#*=} ;;
    --cuda_streams | --nocuda_streams) streams=$option ;;
    --tiny) tiny=true ;;
    --help) usage && exit 0 ;;
    *) usage >&2 && exit 2 ;;
  esac
done
for part in "${parts[@]}"; do
  [[ $part =~ ^(results|sanitizers|speed|pytorch)$ ]] ||
    refuse "'$part' is no part. Give --only some of results,sanitizers,speed,pytorch"
done
for model in "${models[@]}"; do
  [[ $model =~ ^[a-z0-9_]+$ ]] || refuse "'$model' is no model's name. Write --models=resnet50,inception_v3"
done
for number in "${batch_sizes[@]}" "$part_secs"; do
  [[ $number =~ ^[1-9][0-9]*$ ]] || refuse "'$number' is not a whole number from 1 up"
done
[[ -x $program ]] || refuse "there is no program $program. Run scripts/build.sh first"
mkdir -p -- "$output_dir" || refuse "give an --output_dir that can be made"

if $tiny; then
  checked_models=(mobilenet_v2_035) checked_batches=(8) checked_size=(--train_image_size=64)
  timed_models=(mobilenet_v1) timed_batches=(1) timed_size=(16) timed_steps=1
  doctor_flags=(--quick --burn_in_secs=0.1) benchmark_flags=(--noceilings)
  learning_flags=(--model_name=mobilenet_v1_025 --train_image_size=32 --batch_size=15
    --preprocessing_name=lenet --max_number_of_steps=40)
  repeated_models=(mobilenet_v1_025) repeated_size=(--batch_size=4 --train_image_size=64)
  cifarnet_steps=3 detector=tiny
else
  checked_models=(mobilenet_v2 inception_v3 resnet50 efficientnet_b0 convnext_tiny vit_small)
  checked_batches=(32) checked_size=()
  timed_models=(mobilenet_v1 mobilenet_v2 inception_v3 resnet50) timed_batches=(32 256)
  timed_size=() timed_steps=30
  doctor_flags=(--burn_in_secs=10) benchmark_flags=()
  learning_flags=(--model_name=mobilenet_v2 --train_image_size=96 --max_number_of_steps=400)
  repeated_models=(mobilenet_v2 inception_v3) repeated_size=(--batch_size=8 --train_image_size=139)
  cifarnet_steps=8 detector=ssd_mobilenet_v1
fi
((${#models[@]} > 0)) && checked_models=("${models[@]}") timed_models=("${models[@]}")
((${#batch_sizes[@]} > 0)) && checked_batches=("${batch_sizes[@]}") timed_batches=("${batch_sizes[@]}")

work=$(mktemp -d)
# shellcheck source=scripts/checks/check_gpu_parts.sh
source "$root/scripts/checks/check_gpu_parts.sh"
trap 'rm -rf "$work"' EXIT
trap 'stop_on_signal 130' INT
trap 'stop_on_signal 143' TERM

# With a cache of its own, so that plans are really timed.
tic=(env XDG_CACHE_HOME="$work/cache" "$program")
first_gpu=${CUDA_VISIBLE_DEVICES:-0}
on_first_gpu=(env CUDA_VISIBLE_DEVICES="${first_gpu%%,*}")
pictures=$root/tests/fixtures/formats/flowers

# On a host with only PyTorch, NVIDIA's libraries are in its packages.
find_libraries() {
  local folders=() package folder
  local plugin=${program%/*}/libtrain_image_classifier_cuda.so
  [[ $(ldd "$plugin" 2>&1) =~ lib(cu|nccl)[^[:space:]]*\ =\>\ not\ found ]] || return 0
  while read -r package; do
    folders+=("$package"/*/lib)
  done < <(python3 -c 'import nvidia; print(*nvidia.__path__, sep="\n")' 2>/dev/null)
  for folder in "${folders[@]}" /usr/local/cuda/lib64; do
    [[ -d $folder ]] && export LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$folder
  done
}

open_a_gpu() {
  within 90 "${tic[@]}" benchmark --plan_only --model_name=lenet --clone_on_cpu=False --json >"$figures" &&
    show device precision available_memory_mb
}

# A part begins with this, and ends if it fails.
has_a_gpu() { check "a GPU for $part" open_a_gpu; }

## Results

# run_doctor SECONDS COMMAND...
run_doctor() {
  within "$@" --clone_on_cpu=False "$streams" --json >"$figures"
  local status=$?
  show name checks checks_passed worst_error cause cure
  return $status
}

# train RUN FLAGS...: its lines go to the log alone, but for an error.
train() {
  local run=$work/$1
  rm -rf "$run"
  within 120 "${tic[@]}" --dataset_dir="$pictures" --train_dir="$run" "$streams" "${@:2}" \
    2>"$run.log"
  local status=$?
  cat "$run.log" >>"$log"
  ((status == 0)) || tail -n 2 "$run.log"
  return $status
}

# value KEY FILE: the first on each of its lines.
value() { sed -nE "s/\"$1\": ?([^,}]*)/\n\1\n/; s/.*\n(.*)\n.*/\1/p" "$2"; }

# A default run must learn the few pictures by heart. The CPU scores them, so that the GPU is not its
# own judge, and with the moving statistics, which nothing else checks.
learns() {
  train learning "${learning_flags[@]}" --clone_on_cpu=False --optimizer=adam --opt_epsilon=1e-8 \
    --learning_rate=0.003 --learning_rate_decay_type=cosine --batch_norm_decay=0.8 || return
  within 60 "${tic[@]}" eval --checkpoint_path="$work/learning" --dataset_split_name=train \
    --batch_size=15 --clone_on_cpu=True --json >"$work/score" 2>>"$log" || return
  local accuracy
  accuracy=$(value accuracy "$work/score")
  printf '{"accuracy":%s,"losses":[%s]}' "$accuracy" \
    "$(value loss "$work/learning/metrics.jsonl" | paste -sd,)" >"$figures"
  echo "Accuracy $accuracy, where 0.2 is chance and 0.9 is needed"
  awk -v accuracy="$accuracy" 'BEGIN { exit !(accuracy >= 0.9) }'
}

# follows_the_cpu STEPS FLAGS...: in its losses, and a second run, on one stream, has the very same
# bits.
follows_the_cpu() {
  local flags=(--max_number_of_steps="$1" --log_every_n_steps=1 --optimizer=momentum
    --learning_rate_decay_type=fixed --precision=fp32 --deterministic "${@:2}")
  train cpu "${flags[@]}" --clone_on_cpu=True && train gpu "${flags[@]}" --clone_on_cpu=False &&
    streams=--nocuda_streams train again "${flags[@]}" --clone_on_cpu=False || return
  local cpu gpu repeats=false
  cpu=$(value loss "$work/cpu/metrics.jsonl")
  gpu=$(value loss "$work/gpu/metrics.jsonl")
  cmp -s "$work"/{gpu,again}/"model.ckpt-$1".data-00000-of-00001 && repeats=true
  printf '{"repeats":%s,"cpu_losses":[%s],"gpu_losses":[%s]}' "$repeats" "${cpu//$'\n'/,}" \
    "${gpu//$'\n'/,}" >"$figures"
  echo "A second GPU run, on one stream, has the same bits: $repeats"
  paste <(echo "$cpu") <(echo "$gpu") | awk -v steps="$1" '
    { is_close = $2 > 0.999 * $1 && $2 < 1.001 * $1; good += is_close
      printf "step %d: loss %.6f on the CPU, %.6f on the GPU%s\n", NR, $1, $2, is_close ? "" : ": TOO FAR" }
    END { exit good != steps }' && $repeats
}

# In YOLO's layout, with made-up boxes of one class.
write_boxes() {
  mkdir -p "$work/boxes/train"
  local k=2 picture
  for picture in "$root"/tests/fixtures/preprocessing/*.png; do
    cp "$picture" "$work/boxes/train/$k.png"
    printf '0 0.%d 0.5 0.3 0.6\n0 0.6 0.%d 0.2 0.2\n' $k $k >"$work/boxes/train/$k.txt"
    k=$((k + 1))
  done
}

check_results() {
  has_a_gpu || return
  write_boxes
  check doctor run_doctor 180 "${tic[@]}" doctor "${doctor_flags[@]}"
  local gpus clone_counts=(1) clones model batch
  gpus=$(grep -o '"kind":"gpu"' "$figures" | wc -l)
  ((gpus > 1)) && clone_counts+=("$gpus")

  check "a default run learns" learns
  for batch in "${checked_batches[@]}"; do
    for model in "${checked_models[@]}"; do
      check "the step of $model at batch $batch" run_doctor "$part_secs" "${on_first_gpu[@]}" \
        "${tic[@]}" doctor --model_name="$model" --batch_size="$batch" "${checked_size[@]}"
    done
  done
  for clones in "${clone_counts[@]}"; do
    check "cifarnet on $clones GPU(s) against the CPU" follows_the_cpu "$cifarnet_steps" \
      --model_name=cifarnet --num_clones="$clones" --batch_size=2 --learning_rate=0.01
    # Untrained networks with batch norm are chaotic, and would part at any real learning rate.
    for model in "${repeated_models[@]}"; do
      check "$model on $clones GPU(s) repeats" follows_the_cpu 2 \
        --model_name="$model" --num_clones="$clones" "${repeated_size[@]}" --learning_rate=1e-8
    done
    check "a detector on $clones GPU(s) against the CPU" follows_the_cpu 2 \
      --pipeline_config_path="$root/tests/fixtures/detection/configs/$detector.config" \
      --dataset_dir="$work/boxes" --num_clones="$clones" --batch_size=4 --learning_rate=1e-8
  done
}

## Sanitizers

find_sanitizer() {
  sanitizer=$(PATH=$PATH:/usr/local/cuda/bin command -v compute-sanitizer) && return
  echo "compute-sanitizer is not installed. It comes with the CUDA toolkit"
  return 1
}

# Of our own kernels alone: it is slow on the libraries', and has misreported some of Hopper's.
run_sanitizer() {
  within $((part_secs / 2)) "${on_first_gpu[@]}" "$sanitizer" --tool="$1" --kernel-name kns=3tic \
    --error-exitcode=1 --launch-timeout=0 --report-api-errors=no \
    "$program" doctor --quick --clone_on_cpu=False "$streams" >"$work/sanitizer" 2>&1
  local status=$?
  cat "$work/sanitizer"
  printf '{"exit_status":%d,"reports":%d}' $status \
    "$(grep -cE '^=+ (Invalid|Error:|Warning:)' "$work/sanitizer")" >"$figures"
  return $status
}

check_sanitizers() {
  has_a_gpu && check "compute-sanitizer is installed" find_sanitizer || return
  check memcheck run_sanitizer memcheck
  check racecheck run_sanitizer racecheck
}

## Speed

# time_alone MODEL BATCH FLAGS...: the engines and the kernels go to the log alone.
time_alone() {
  within 150 "${tic[@]}" benchmark --model_name="$1" --batch_size="$2" --clone_on_cpu=False \
    --timed_steps="$timed_steps" "${timed_size[@]/#/--train_image_size=}" "${benchmark_flags[@]}" \
    "$streams" --json "${@:3}" >"$figures" 2>"$work/benchmark"
  local status=$?
  cat "$work/benchmark" >>"$log"
  ((status == 0)) || tail -n 2 "$work/benchmark"
  show images_per_sec | head -n 1
  show convolutions_without_tensor_cores efficiency
  return $status
}

check_speed() {
  has_a_gpu || return
  local gpus model batch
  gpus=$(nvidia-smi --list-gpus 2>/dev/null | wc -l)
  [[ -n ${CUDA_VISIBLE_DEVICES:-} ]] && gpus=$(tr , '\n' <<<"$CUDA_VISIBLE_DEVICES" | wc -l)
  for model in "${timed_models[@]}"; do
    for batch in "${timed_batches[@]}"; do
      check "$model at batch $batch" time_alone "$model" "$batch" --profile --log_device_placement
    done
  done
  if [[ $streams == --cuda_streams ]]; then
    for model in "${timed_models[@]}"; do
      streams=--nocuda_streams check "$model at batch ${timed_batches[0]} on one stream" \
        time_alone "$model" "${timed_batches[0]}" --noceilings
    done
  fi
  ((gpus > 1)) || return
  for model in "${timed_models[@]}"; do
    check "$model on 1 and $gpus GPUs" time_alone "$model" "${timed_batches[-1]}" --num_clones="1,$gpus"
  done
}

## Beside PyTorch

peer_python=${TIC_PEER_PYTHON:-python3}

find_peer() {
  within 90 "$peer_python" -c 'import timm, torch; assert torch.cuda.is_available()' && return
  echo "$peer_python has no torch for GPUs, or no timm. Name another in TIC_PEER_PYTHON"
  return 1
}

# time_beside_pytorch MODEL BATCH
time_beside_pytorch() {
  within "$part_secs" python3 "$root/scripts/comparisons/compare_with_pytorch.py" \
    --gpu --models "$1" \
    --batch_size="$2" --steps="$timed_steps" --program="$program" --peer_python="$peer_python" \
    "${timed_size[@]/#/--image_size=}" --json_file="$figures"
}

check_beside_pytorch() {
  has_a_gpu && check "PyTorch is installed" find_peer || return
  local batch
  for batch in "${timed_batches[@]}"; do
    check "$1 at batch $batch beside PyTorch" time_beside_pytorch "$1" "$batch"
  done
}

# A part that is asked for by name fails without its tool. Otherwise it is left out.
if ((${#parts[@]} == 0)); then
  parts=(results)
  if find_sanitizer; then parts+=(sanitizers); else echo "Leaving out --only=sanitizers"; fi
  parts+=(speed)
  if "$peer_python" -c 'import timm, torch' 2>/dev/null; then
    parts+=(pytorch)
  else
    echo "Leaving out --only=pytorch, as $peer_python has no torch or no timm"
  fi
fi

find_libraries
for name in "${parts[@]}"; do
  if [[ $name == pytorch ]]; then
    for model in "${timed_models[@]}"; do run_part "pytorch_$model" check_beside_pytorch "$model"; done
  else
    run_part "$name" "check_$name"
  fi
done

echo
if ((${#failures[@]} > 0)); then
  printf 'FAILED: %s\n' "${failures[@]}"
  echo "The logs and the figures are in $output_dir"
  exit 1
fi
echo "All checks passed, in $SECONDS s. The logs and the figures are in $output_dir"
