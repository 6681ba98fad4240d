#pragma once

#include "models/model_spec.h"
#include "models/pretrained/pretrained.h"
#include "models/scopes.h"
#include "step/restore.h"

namespace tic {

// The variables whose shapes depend on a head's number of classes.
Names head_variables(ModelSpec spec, size_t head);

// The model's variables that come from --checkpoint_path. Left out are those that are excluded, a
// head for another number of classes, and a model file's own layers if the checkpoint lacks them.
// Any other mismatch fails, with advice.
NamedTensors take_pretrained(const ModelSpec& spec, const Pretrained& pretrained,
                             const FineTuningOptions& options);

}  // namespace tic
