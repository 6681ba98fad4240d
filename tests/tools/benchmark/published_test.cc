#include "tools/benchmark/published.h"

#include <gmock/gmock.h>

namespace tic {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::vector<double> figures(const std::string& card, const std::string& model = "resnet50",
                            bool is_as_published = true) {
  const Subject subject{
      .model_name = model, .device = "GPU 0 (" + card + ")", .is_as_published = is_as_published};
  std::vector<double> speeds;
  for (const PublishedFigure& figure : published_figures(subject)) {
    speeds.push_back(figure.images_per_sec);
  }
  return speeds;
}

TEST(Published, FindsCardsByTheDriversNames) {
  EXPECT_THAT(figures("NVIDIA GeForce GTX 1080 Ti", "inception_v3"), ElementsAre(136));
  EXPECT_THAT(figures("GeForce GTX TITAN X", "resnet_v1_50"), ElementsAre(94));
  EXPECT_THAT(figures("Tesla P100-PCIE-16GB"), ElementsAre(239));
  EXPECT_THAT(figures("Tesla V100-SXM2-16GB"), ElementsAre(405, 1200));
  EXPECT_THAT(figures("NVIDIA H100 80GB HBM3"), ElementsAre(2790));
}

TEST(Published, TakesNoCardForAnotherOfALikeName) {
  for (const char* card :
       {"NVIDIA RTX A1000", "Quadro P1000", "GeForce GTX 1080", "TITAN X (Pascal)",
        "NVIDIA GeForce RTX 3090 Ti", "NVIDIA H100 PCIe", "NVIDIA A100-SXM4-40GB MIG 1g.5gb"}) {
    EXPECT_THAT(figures(card), IsEmpty()) << card;
  }
}

TEST(Published, HasNothingForAnotherOrAChangedModel) {
  EXPECT_THAT(figures("NVIDIA GeForce GTX 1080 Ti", "mobilenet_v1_025"), IsEmpty());
  EXPECT_THAT(figures("NVIDIA GeForce GTX 1080 Ti", "resnet50", /*is_as_published=*/false),
              IsEmpty());
}

}  // namespace
}  // namespace tic
