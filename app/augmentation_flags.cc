#include "app/command_flags.h"

namespace tic {

FlagGroup augmentation_flags(TrainOptions& /*options*/) { return {"Augmentation", {}}; }

}  // namespace tic
