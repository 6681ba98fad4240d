#pragma once

#include <gtest/gtest.h>

#include "models/layers/layers.h"
#include "step/restore.h"
#include "step/trainer.h"
#include "tasks/classification/classification.h"
#include "tests/support/tensors.h"
#include "tools/benchmark/synthetic_batch.h"

// A few steps of a tiny network with batch norm, a residual block and dropout, on any devices.
namespace tic {

inline Architecture tiny_network() {
  const Layer residual_block = [](const Scope& s, Value x) {
    return drop_path(s, chain(s, x, {conv("block", 8, {3, 3})})) + x;
  };
  const auto logits = [](int classes) -> Layers {
    return {global_avg_pool(), dropout("dropout", 0.8), logits_conv("logits", classes)};
  };
  return {.defaults = {.batch_norm = BatchNorm{.decay = 0.9, .epsilon = 0.001F}},
          .trunk = {{conv("stem", 8, {3, 3}, {.stride = 2}), residual_block}},
          .heads = {Head{logits}}};
}

// With two devices, the block is on the second.
inline StepSettings tiny_settings(const StepOptions& options, const OptimizerOptions& optimizer,
                                  int devices = 1) {
  static const Model model{"tiny", tiny_network(), "inception", 8};
  StepSettings settings =
      step_for({&model, &find_preprocessing("inception"), {5}, 4, 8}, options, optimizer);
  settings.placement =
      parse_placement(devices > 1 ? "block=1" : "", devices, variables_of(settings.spec));
  return settings;
}

// With all that a step can be given.
inline StepSettings with_every_regularizer(StepSettings settings) {
  settings.options.weight_decay = 0.01;
  settings.options.drop_path_rate = 0.3;
  settings.task = make_classification(
      {.loss = "sigmoid", .label_smoothing = 0.1, .mixing = {.mixup_alpha = 1, .cutmix_alpha = 1}},
      /*class_weights=*/{1, 2, 0.5, 0, 3});
  return settings;
}

// Its gradients are always clipped, and its epsilon is too large to magnify their roundings.
inline OptimizerOptions clipped_lamb() {
  return {.name = "lamb", .epsilon = 0.01, .clip_gradient_norm = 0.01};
}

struct TinyRun {
  std::vector<float> losses;  // Of each step: the total, and that of the first batch.
  NamedTensors state;
};

// Batch number k of the run is the same, however the batches are shared out.
inline TinyRun run_tiny(const StepSettings& settings, std::vector<CloneSite> sites, int steps = 3) {
  std::vector<Batch> batches(sites.size() * settings.options.micro_batches);
  Trainer trainer(settings, std::move(sites));
  trainer.load(start_afresh(variables_of(settings.spec), trainer.stored_types(), {}, 0).tensors);
  TinyRun run;
  for (int step = 0, position = 0; step < steps; ++step) {
    for (Batch& batch : batches) batch = synthetic_batch(settings, position++);
    trainer.start_step(batches, step, 0.05);
    run.losses.push_back(trainer.record().loss);
    run.losses.push_back(static_cast<float>(trainer.loss_parts().heads.at(0)));
  }
  run.state = trainer.download();
  return run;
}

inline void expect_same_to_rounding(const TinyRun& actual, const TinyRun& expected) {
  expect_close(actual.losses, expected.losses, {.relative = 1e-5});
  expect_close(actual.state, expected.state, 1e-4);
}

}  // namespace tic
