#pragma once

#include "kernels/cuda/launch.h"
#include "kernels/formulas/sweep.h"

// A few values of a convolution's result, by the definition, to hold a library's against.
namespace tic::kernels::cuda {

// Which of the three tensors is computed from the other two. In the order of kEngineDirections.
enum class Direction : int64_t { kForward, kInputGrad, kWeightGrad };

// Each tensor may be a gradient. The weights are [depth, rows, columns, channels].
struct Spots {
  Direction direction;
  formulas::Sweep sweep;
  int64_t depth;
  ImageIn x;
  ImageIn weights;
  ImageIn y;
  int64_t count = 0;  // Their places in the result are drawn, and the same each time.
  int64_t parts = 1;  // So many threads share the products of each.

  ImageIn result() const {
    if (direction == Direction::kWeightGrad) return weights;
    return direction == Direction::kForward ? y : x;
  }

  TIC_FORMULA int64_t taps() const { return sweep.rows.window * sweep.columns.window; }
  TIC_FORMULA int64_t outputs() const {
    return sweep.batch * sweep.rows.output * sweep.columns.output;
  }

  TIC_FORMULA int64_t values_in_result() const {
    if (direction == Direction::kForward) return outputs() * depth;
    if (direction == Direction::kWeightGrad) return depth * taps() * sweep.channels;
    return sweep.batch * sweep.rows.input * sweep.columns.input * sweep.channels;
  }
  TIC_FORMULA int64_t products_for_each() const {
    if (direction == Direction::kWeightGrad) return outputs();
    return taps() * (direction == Direction::kForward ? sweep.channels : depth);
  }
};

struct SumOfProducts {
  double sum;
  double squares;
};

void compute_spots(const Spots& spots, SumOfProducts* parts, Stream stream);  // [spot, part]
void read_spots(const Spots& spots, float* values, Stream stream);            // From the result.

}  // namespace tic::kernels::cuda
