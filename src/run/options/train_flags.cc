#include "base/text.h"
#include "run/options/shared_flags.h"
#include "run/options/worker_flags.h"

namespace tic {
namespace {

constexpr Bounds kEpochs{.low = 0, .high = 1e9};

FlagGroup run_flags(TrainOptions& o) {
  return {
      "Run",
      {per_job({"train_dir", path(o.train_dir),
                "Where checkpoints and metrics go. A run that is there already is resumed, with "
                "its own flags where none are given. Unset: a new folder, runs/<model>-<n>."}),
       {"max_number_of_steps", number(o.max_number_of_steps, kZeroOrMore),
        "The global step to stop at. Unset: where --num_epochs ends, or else never."},
       {"num_epochs", number(o.num_epochs, {.low = 0, .high = 1e9, .excludes_low = true}),
        "The run's length, in passes over the data. It also turns validation on, if there is such "
        "a split."},
       {"min_number_of_steps", number(o.min_number_of_steps, kZeroOrMore),
        "Lengthens a run, and its schedule, whose --num_epochs would be fewer steps. Unset: none."},
       {"global_batch_size", number(o.global_batch_size, {.low = 1, .high = 1 << 20}),
        "The examples of one update, on any number of devices. Each clone adds up the gradients of "
        "as many batches as that takes. Unset: one batch for each clone."},
       per_job({"max_train_secs", number(o.max_train_secs, kAboveZero),
                "Saves and exits with status 0 once the program has run for so long. Set it a "
                "little below a scheduler's limit. Unset: never."}),
       {"log_every_n_steps", number(o.log_every_n_steps, kZeroOrMore),
        "How often a step is logged. 0: never."},
       {"save_interval_secs", number(o.save_interval_secs, kZeroOrMore),
        "How often a checkpoint is saved. 0: not by the clock."},
       {"save_interval_steps", number(o.save_interval_steps, kZeroOrMore),
        "Also saves at each multiple of this step. 0: at none."},
       {"max_to_keep", number(o.max_to_keep, kZeroOrMore),
        "How many of the latest checkpoints are kept. 0: all."},
       {"save_summaries_secs", number(o.save_summaries_secs, kZeroOrMore),
        "How often TensorBoard gets histograms. It gets scalars at every logged step. 0: no events "
        "at all."},
       {"seed", number(o.seed),
        "Decides the first weights, the order of examples, augmentation and dropout."}}};
}

FlagGroup initialization_flags(InitializationOptions& o) {
  return {"First weights",
          {{"init_stddev", number(o.stddev, kAboveZero),
            "Draws all weights from a truncated normal with this deviation. Unset: as the model "
            "says."},
           {"zero_init_residual", boolean(o.zero_residual),
            "Starts the gamma that ends each residual branch at 0, so that each block starts as "
            "its shortcut."}}};
}

FlagGroup schedule_flags(ScheduleOptions& o) {
  return {
      "Learning rate",
      {{"learning_rate", number(o.learning_rate, kZeroOrMore), "The rate before any decay."},
       {"learning_rate_decay_type", choice(o.decay_type, decay_type_names()),
        join(decay_type_names(), ", ") + "."},
       {"learning_rate_decay_factor", number(o.decay_factor, kZeroOrMore),
        "What a decay multiplies the rate by. Unset: 0.94 for exponential, and 0.1 for step."},
       {"end_learning_rate", number(o.end_learning_rate, kZeroOrMore),
        "Where the rate ends. Unset: 0.0001 for polynomial, a straight line, and 0 for cosine."},
       {"num_epochs_per_decay", number(o.epochs_per_decay, kEpochs),
        "The period of exponential decay, or the length of polynomial or cosine decay. Unset: 2, "
        "though cosine spans the run, and so does polynomial with --num_epochs. Without that flag "
        "or --global_batch_size, an epoch here is examples / batch_size steps, as in Slim, however "
        "many clones there are."},
       {"steps_per_decay", number(o.steps_per_decay, kOneOrMore),
        "The same, in steps. Unset: by epochs."},
       {"rates_from_steps", text(o.rates_from_steps, "N:RATE,..."),
        "For manual decay: each step at which the rate changes, and what it becomes."},
       {"decay_epochs", text(o.decay_epochs, "N,M"),
        "The epochs, counted likewise, after which step decay lowers the rate."},
       {"warmup_epochs", number(o.warmup_epochs, kEpochs),
        "The epochs, counted likewise, over which the rate rises."},
       {"warmup_steps", number(o.warmup_steps, kZeroOrMore), "The same, in steps."},
       {"warmup_learning_rate", number(o.warmup_learning_rate, kZeroOrMore),
        "The rate from which it rises."},
       {"warmup_staircase", text(o.warmup_staircase, "X,Y"),
        "Another warm-up: for each of the first epochs, the share of --learning_rate that it "
        "takes. The decay runs from step 0 behind it."}}};
}

FlagGroup validation_flags(ValidationOptions& o) {
  return {"Validation",
          {{"eval_every_n_steps", number(o.every_n_steps, kZeroOrMore),
            "Scores the validation split at each multiple of this step and at the end, and keeps "
            "the best checkpoint in TRAIN_DIR/best. 0: never. Unset: by epochs."},
           {"eval_every_n_epochs", number(o.every_n_epochs, kEpochs),
            "The same, by passes over the data. Unset: 1 with --num_epochs or any flag of this "
            "group, and otherwise never."},
           {"eval_split_name", text(o.split), "The split to score. Unset: validation."},
           {"early_stopping_patience", number(o.patience, kOneOrMore),
            "Finishes after so many validations in a row with no new best. Unset: never."}}};
}

FlagGroup fine_tuning_flags(TrainOptions& o) {
  return {"Fine-tuning",
          {{"checkpoint_path", path_or_url(o.fine_tuning.checkpoint_path),
            "Where the first weights come from: a checkpoint, or a folder, archive, URL or "
            "hf://owner/name."},
           {"checkpoint_exclude_scopes", text(o.fine_tuning.exclude_scopes, "A,B"),
            "Prefixes of the variables not to take from it."},
           {"ignore_missing_vars", boolean(o.fine_tuning.ignore_missing_vars),
            "Starts the variables that it lacks afresh, with a warning."},
           {"trainable_scopes", text(o.trainable_scopes, "A,B"),
            "Regular expressions for how the names of the variables to train start. Unset: all."},
           {"keep_frozen_statistics", boolean(o.step.keep_frozen_statistics),
            "Batch norms that are not trained use their moving statistics, and leave them as they "
            "are."},
           {"layer_decay", number(o.step.layer_decay, {.low = 0, .high = 1, .excludes_low = true}),
            "The heads take the whole learning rate, and each block before them this share of the "
            "next one's."},
           {"cache_features", boolean(o.cache_features),
            "Trains only the heads, on features that the frozen trunk computes once for each "
            "picture, with no augmentation."}}};
}

FlagGroup quantization_flags(StepOptions& o) {
  return {"Quantization",
          {{"quantize_delay", number(o.quantize_delay, {.low = -1}),
            "From this step on, rounds weights and activations as an int8 export does. Validation, "
            "eval, predict and export then use the learned ranges. -1: never."}}};
}

std::vector<Flag> idle_training_flags() {
  return {{"num_readers", ignored("N"), "No effect: each preprocessing thread reads for itself."}};
}

}  // namespace

Flags train_flags(TrainOptions& options) {
  const Flag clones{"num_clones", number(options.common.devices.clones, kCloneCounts),
                    "The replicas that train side by side and average their gradients."};
  const Flag devices{"devices_per_clone",
                     number(options.common.devices.devices_per_clone, {.low = 1, .high = 64}),
                     "The devices that each clone's network is split across."};
  const Flag placement{"placement", text(options.placement, "SCOPE=N,..."),
                       "Puts scopes on a clone's other devices, as in InceptionV3/AuxLogits=1. The "
                       "rest is on device 0."};
  const Flag cache =
      per_job({"input_cache_mb", number(options.input_cache_mb, {.low = 0, .high = 1e9}),
               "The MiB of memory for keeping decoded pictures. 0: none. Unset: a small set is "
               "kept whole, in at most 4 GiB and a quarter of the free memory."});
  const Flag hold_out{"hold_out_if_needed", boolean(options.common.dataset.holds_out_if_needed),
                      "Holds a tenth of train out of any dataset that has no validation split, "
                      "unless --validation_fraction or --eval_split_name is given."};
  return {run_flags(options),
          data_flags(options.common) + std::vector{hold_out, cache},
          model_flags(options.common, "train_image_size"),
          device_flags(options.common) + std::vector{clones, devices, placement},
          initialization_flags(options.initialization),
          optimizer_flags(options.optimizer),
          schedule_flags(options.schedule),
          validation_flags(options.validation),
          regularization_flags(options),
          augmentation_flags(options),
          fine_tuning_flags(options),
          quantization_flags(options.step),
          idle_slim_flags() + replica_flags(options.replicas) + idle_training_flags()};
}

}  // namespace tic
