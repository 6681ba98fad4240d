#pragma once

#include "graph/graph.h"

namespace tic {

// The share of the weights whose gradients may be still to come after each bucket but the last.
// Late layers have most of the weights and early ones most of the work, and nothing hides the last
// all-reduce, so the buckets shrink.
constexpr double kSharesLeftAfterBuckets[] = {1.0 / 2, 1.0 / 8, 1.0 / 32};

// An average pool before a 1 x 1 convolution moves behind it, if there are fewer channels there, as
// in Inception's blocks. Both are linear, so only the rounding changes. This comes before fusion.
Graph delay_pools(const Graph& graph);

// Rewrites a fused graph with the ops of ops/lowered.h and ops/argmax_pooling.h, by the passes
// below. The result is pruned.
Graph lower(const Graph& fused);

// One op packs all weights at the start, and one for each bucket unpacks their gradients. Images in
// bfloat16 with few channels are padded once, which the library would do in each direction.
Graph pack_convolutions(const Graph& graph);

// A packed convolution adds its input's gradient to an earlier term of the sum that it goes into.
Graph accumulate_input_gradients(const Graph& graph);

// A max pool keeps where its maxima were, so that its gradient need not read the images again.
Graph keep_argmax(const Graph& graph);

// Makes a Constant of each Fill that is not assigned to a variable.
Graph hoist_constants(const Graph& graph);

}  // namespace tic
