#pragma once

#include "models/model.h"

namespace tic {

Architecture inception_v1();
Architecture inception_v2();
Architecture inception_v3();
Architecture inception_v4();
Architecture inception_resnet_v2();

Architecture nasnet_cifar();
Architecture nasnet_mobile();
Architecture nasnet_large();
Architecture pnasnet_mobile();
Architecture pnasnet_large();

enum class MobilenetForm {
  kFull,
  kMinimalistic,  // No 5x5 kernels, squeeze-and-excite or hard swish.
};

Architecture mobilenet_v1(double depth_multiplier, int min_depth = 8);
Architecture mobilenet_v2(double depth_multiplier);
// Its last layer narrows like the others, and it has the end point layer_15/expansion_output.
Architecture mobilenet_v2_for_ssd(double depth_multiplier, int min_depth);
Architecture mobilenet_v3_large(MobilenetForm form);
Architecture mobilenet_v3_small(MobilenetForm form);
Architecture mobilenet_edgetpu(double depth_multiplier);

// timm's, under its names.
Architecture mobilenetv3_large_100();
Architecture mobilenetv3_small_100();
Architecture mobilenetv4_conv_small();
Architecture mobilenetv4_conv_medium();
Architecture mobilenetv4_conv_large();

// timm names the second kind tf_: they pad as TensorFlow does, and have its batch norm's epsilon.
enum class Origin { kPyTorch, kTensorFlow };

Architecture efficientnet(int b, Origin origin);
Architecture efficientnet_v2_small();
Architecture efficientnet_v2_medium();
Architecture efficientnet_v2_large();

// These take a row of their family's table by its name.
Architecture convnext(std::string_view name);
Architecture vision_transformer(std::string_view name);
constexpr int64_t kDepthOfAnAttentionHead = 64;  // In every size.

Architecture resnet_v1(int layers);
Architecture resnet_v2(int layers);
Architecture torchvision_resnet(int layers);

Architecture vgg_a();
Architecture vgg_16();
Architecture vgg_19();
Architecture alexnet_v2();
Architecture overfeat();

Architecture cifarnet();
Architecture lenet();

}  // namespace tic
