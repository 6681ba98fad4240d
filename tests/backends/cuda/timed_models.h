#pragma once

#include <gmock/gmock.h>

#include <string>

#include "run/plan/choices.h"
#include "step/step_settings.h"

namespace tic {

// The models that the hardware check times.
inline auto timed_models() {
  return testing::Values("mobilenet_v1", "mobilenet_v2", "inception_v3", "resnet50");
}

// With Slim's defaults, on ImageNet's classes.
inline StepSettings default_step_of(const std::string& model, int batch_size, Precision precision) {
  const CommonOptions options =
      with_choices_made({.model_name = model, .batch_size = batch_size}, "train_image_size");
  ModelSpec spec = training_spec_for(options, stand_in_dataset());
  spec.image_type = image_type_of(precision);
  return step_for(spec);
}

}  // namespace tic
