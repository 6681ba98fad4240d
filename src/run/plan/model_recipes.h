#pragma once

#include "run/flags/settings.h"
#include "run/options/options.h"

// How a recipe that starts from pretrained weights adapts to another model than its own.
namespace tic {

// If the user names a model and only the recipe names weights, those published for that model take
// their place, in the options and in `given`.
void take_weights_of_named_model(const Settings& resolved, TrainOptions& options, Settings& given);

// For --recipe=finetune: the file in configs/finetune whose name is a part of the trunk's. Its
// flags win over the recipe's, and lose to all others. It cannot set those of CommonOptions.
void add_flags_of_family(const CommonOptions& options, Settings& given);

}  // namespace tic
