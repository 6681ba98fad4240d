#include <gtest/gtest.h>

#include "models/zoo/catalogue.h"

namespace tic {
namespace {

TEST(Preprocessing, IsFoundByTheNameOfAModel) {
  for (const char* name :
       {"inception", "inception_resnet_v2", "mobilenet_v1_025", "nasnet_cifar", "pnasnet_mobile"}) {
    EXPECT_EQ(preprocessing_named(name).name, "inception");
  }
  for (const char* name : {"vgg", "vgg_16", "resnet_v2_50", "alexnet_v2", "overfeat"}) {
    EXPECT_EQ(preprocessing_named(name).name, "vgg");
  }
  EXPECT_EQ(preprocessing_named("resnet50").name, "torchvision");
  EXPECT_EQ(preprocessing_named("vit_small").name, "timm_tf_bicubic");
}

}  // namespace
}  // namespace tic
