// ViT, arXiv:2010.11929, and DINOv2, arXiv:2304.07193, as timm builds them.

#include "base/named.h"
#include "models/layers/tokens.h"
#include "models/zoo/families.h"
#include "models/zoo/transformer_parts.h"

namespace tic {
namespace {

using namespace transformer;

struct TransformerSize {
  std::string_view name;
  int patch;
  int64_t depth;
  int blocks;
  std::optional<float> layer_scale{};
};

// clang-format off

// The first paper's table 1, with DeiT's two smaller sizes. DINOv2 adds only the layer scale.
constexpr TransformerSize kSizes[] = {
    {"vit_tiny",          16,  192, 12},
    {"vit_small",         16,  384, 12},
    {"vit_base",          16,  768, 12},
    {"vit_large",         16, 1024, 24},
    {"vit_small_patch32", 32,  384, 12},
    {"vit_base_patch32",  32,  768, 12},
    {"dinov2_small",      14,  384, 12, 1e-5F},
    {"dinov2_base",       14,  768, 12, 1e-5F},
    {"dinov2_large",      14, 1024, 24, 1e-5F}};

// The right of its figure 1.
Layers encoder_block(const TransformerSize& size) {
  return {with_shortcut({layer_norm("norm1"),
                         conv("attn/qkv", 3 * size.depth, {1, 1}),
                         attention(size.depth / kDepthOfAnAttentionHead),
                         conv("attn/proj", size.depth, {1, 1}, {.layer_scale = size.layer_scale})}),
          with_shortcut({layer_norm("norm2"),
                         mlp(size.depth, size.layer_scale)})};
}

// clang-format on

}  // namespace

Architecture vision_transformer(std::string_view name) {
  const TransformerSize& size = find_named(kSizes, name, "model_name");
  Trunk trunk;
  trunk.stages.emplace_back(
      "pos_embed", Layers{patch_conv(kPatchEmbedding, size.depth, size.patch), as_tokens()});
  for (int index = 0; index < size.blocks; ++index) {
    trunk.stages.emplace_back(
        fmt::format("blocks_{}", index),
        Layers{in_scope(fmt::format("blocks/{}", index), encoder_block(size))});
  }
  trunk.stages.emplace_back("class_token", Layers{class_token(), layer_norm("norm")});
  return {std::string(name), kDefaults, trunk, {linear_head("head")}};
}

}  // namespace tic
