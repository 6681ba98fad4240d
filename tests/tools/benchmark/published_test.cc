#include "tools/benchmark/published.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <map>

#include "base/named.h"
#include "models/zoo/catalogue.h"

namespace tic {
namespace {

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

// As the driver names it, with the peak TFLOPS of NVIDIA's data sheets, without sparsity.
struct CardPeaks {
  const char* name;
  std::map<std::string_view, double> teraflops;
};

std::vector<CardPeaks> cards_with_figures() {
  return {{"GeForce GTX TITAN X", {{"fp32", 6.7}}},
          {"NVIDIA GeForce GTX 1080 Ti", {{"fp32", 11.3}}},
          {"NVIDIA TITAN Xp", {{"fp32", 12.1}}},
          {"Tesla P100-PCIE-16GB", {{"fp32", 9.3}}},
          {"Tesla V100-SXM2-16GB", {{"fp32", 15.7}, {"mixed precision", 125}}},
          {"NVIDIA A100-SXM4-40GB", {{"TF32", 156}, {"mixed precision", 312}}},
          {"NVIDIA GeForce RTX 3090", {{"mixed precision", 71}}},
          {"NVIDIA H100 80GB HBM3", {{"mixed precision", 989}}}};
}

TEST(Published, FindsCardsByTheDriversNames) {
  for (const CardPeaks& card : cards_with_figures()) {
    EXPECT_EQ(figures(card.name).size(), card.teraflops.size()) << card.name;
    EXPECT_EQ(figures(card.name, "resnet_v1_50"), figures(card.name)) << card.name;
  }
}

// A lost or added digit, or a figure under the wrong precision, would mislead the verdict. Training
// reaches a quarter to three quarters of a card's plain peak, and less of its tensor cores'.
TEST(Published, FiguresAreWithinWhatTheCardsCanCompute) {
  // Of one forward pass, as the models' authors give them.
  const std::map<std::string, double> multiply_adds = {{"resnet50", 4.1e9},
                                                       {"inception_v3", 5.7e9},
                                                       {"mobilenet_v1", 569e6},
                                                       {"mobilenet_v2", 300e6}};
  for (const CardPeaks& card : cards_with_figures()) {
    for (const std::string& model : names_of(all_models())) {
      if (model == "resnet_v1_50") continue;  // It has resnet50's figures.
      for (const PublishedFigure& figure :
           published_figures({.model_name = model, .device = card.name})) {
        SCOPED_TRACE(fmt::format("{} on {} in {}", model, card.name, figure.precision));
        // Two operations in a multiply-add, and the backward pass has twice the forward's.
        const double flops = figure.images_per_sec * multiply_adds.at(model) * 2 * 3;
        const double share = flops / (card.teraflops.at(figure.precision) * 1e12);
        const bool has_tensor_cores = !figure.is_comparable_with(Precision::kFloat32);
        EXPECT_GT(share, has_tensor_cores ? 0.05 : 0.25);
        EXPECT_LT(share, has_tensor_cores ? 0.5 : 0.75);
      }
    }
  }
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
