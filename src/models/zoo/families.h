#pragma once

#include "models/model.h"

namespace tic {

Heads inception_v1(const Scope& root, Value images, int classes);
Heads inception_v2(const Scope& root, Value images, int classes);
Heads inception_v3(const Scope& root, Value images, int classes);
Heads inception_v4(const Scope& root, Value images, int classes);
Heads inception_resnet_v2(const Scope& root, Value images, int classes);

enum class MobilenetForm {
  kFull,
  kMinimalistic,  // No 5x5 kernels, squeeze-and-excite or hard swish.
};

BuildModel mobilenet_v1(double depth_multiplier);
BuildModel mobilenet_v2(double depth_multiplier);
BuildModel mobilenet_v3_large(MobilenetForm form);
BuildModel mobilenet_v3_small(MobilenetForm form);
BuildModel mobilenet_edgetpu(double depth_multiplier);

BuildModel resnet_v1(int layers);
BuildModel resnet_v2(int layers);
Heads resnet18(const Scope& root, Value images, int classes);
Heads resnet50(const Scope& root, Value images, int classes);

Heads vgg_a(const Scope& root, Value images, int classes);
Heads vgg_16(const Scope& root, Value images, int classes);
Heads vgg_19(const Scope& root, Value images, int classes);
Heads alexnet_v2(const Scope& root, Value images, int classes);
Heads overfeat(const Scope& root, Value images, int classes);

Heads cifarnet(const Scope& root, Value images, int classes);
Heads lenet(const Scope& root, Value images, int classes);

}  // namespace tic
