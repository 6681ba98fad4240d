# shellcheck shell=bash
# The commands that the manual's examples call. They run $PROGRAM with all of an example's flags, and
# then with those that make it small. The test has made the checkpoints under stand_ins/.

flags_that_shrink_training() {
  echo --clone_on_cpu --batch_size=2
  case "$*" in
    *inception_v3*) echo --batch_size=1 ;; # Its auxiliary head needs the full size.
    *--recipe=imagenet*) echo --train_image_size=64 ;; # Any smaller, it diverges at its rate.
    *raccoons*) echo --train_image_size=48 ;;
    *) echo --train_image_size=32 ;;
  esac
  case "$*" in
    *--model_name=vit_small*) echo --checkpoint_path=stand_ins/vit_small ;;
    *--recipe=linear_probe*) echo --checkpoint_path=stand_ins/vit_tiny ;;
    *--recipe=detect*) echo --checkpoint_path= ;;
    *--recipe=finetune*) echo --checkpoint_path=stand_ins/resnet18 ;;
    *--recipe=imagenet*) echo --global_batch_size=16 ;;
    *--recipe=fashion_mnist*) echo --global_batch_size=2 --dataset_dir=mnist ;;
  esac
}

train_image_classifier() {
  local small=""
  case "$*" in
    *--plan_only=*) set -- "${@/--plan_only=*/--plan_only}" --clone_on_cpu ;; # Naming a GPU needs CUDA.
    benchmark*) small="$(flags_that_shrink_training "$@") --timed_steps=1 --noceilings" ;;
    eval* | predict*) small="--clone_on_cpu --batch_size=4" ;;
    convert*=flowers\ *) small="--source=photos --allow_subset" ;;
    convert*) small="--allow_subset" ;;
    inspect\ --recipe=detect*) small="--checkpoint_path=" ;;
    doctor*) small="--clone_on_cpu" ;;
    cross_validate\ --recipe* | --*) small="$(flags_that_shrink_training "$@") --max_number_of_steps=2" ;;
  esac
  # shellcheck disable=SC2086 # It is a list of words.
  "$PROGRAM" "$@" $small
}

# There is one machine, so one worker.
mpirun() {
  while [[ $1 != train_image_classifier ]]; do shift; done
  "$@"
}

srun() { mpirun "$@"; }
