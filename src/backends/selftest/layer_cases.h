#pragma once

#include <optional>

#include "backends/selftest/case_list.h"
#include "graph/ops/normalization.h"

// Each adds the cases of one kind of layer, forwards and backwards, at the size that it is given.
namespace tic {

void add_conv(CaseList& cases, const Window& window, const Shape& images, int64_t depth);
void add_depthwise(CaseList& cases, const Window& window, const Shape& images);
void add_dense(CaseList& cases, const Shape& images, int64_t depth);
void add_pooling(CaseList& cases, const Window& window, const Shape& images);
void add_pooled_conv(CaseList& cases, const Shape& images, int64_t depth);
void add_normalization(CaseList& cases, const Shape& shape);
void add_layer_norm(CaseList& cases, const Shape& shape);
void add_attention(CaseList& cases, int64_t batch, int64_t tokens, int64_t heads,
                   int64_t head_depth);

struct BlockOptions {
  Activation before = kRelu6;
  std::optional<Activation> after{};  // Drawn, if there is none.
  bool adds = false;                  // To the gradient of the convolution's input.
};

// A depthwise convolution between two batch norms, with a residual: all that gets fused.
void add_fused_block(CaseList& cases, const Window& window, const Shape& images,
                     BlockOptions options = {});

// How a dense convolution's input came about.
enum class ConvInput {
  kPicture,     // It needs no gradient.
  kBatchNorm,   // With `before`.
  kResidualSum  // Of a batch norm's result and another image, through `before`, which is a clamp.
};

// A dense convolution before a batch norm, with all that gets fused into it.
void add_fused_conv(CaseList& cases, const Window& window, const Shape& images, int64_t depth,
                    ConvInput source, BlockOptions options);

// A residual sum whose result is read twice, or once.
void add_fused_residual(CaseList& cases, const Shape& shape, Activation clamp, bool is_read_twice);

}  // namespace tic
