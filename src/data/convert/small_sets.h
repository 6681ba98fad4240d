#pragma once

#include "data/convert/collection.h"

// The sets that can be downloaded. Each is taken from --source, or else from its published files in
// --dataset_dir, or else from the web.
namespace tic {

constexpr int64_t kFlowersForTraining = 3320;
constexpr int64_t kFlowersForValidation = 350;

Collection read_flowers(const ReadContext& context);
Collection read_cifar10(const ReadContext& context);
Collection read_mnist(const ReadContext& context);
Collection read_fashion_mnist(const ReadContext& context);

}  // namespace tic
