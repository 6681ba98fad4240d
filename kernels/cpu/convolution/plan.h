#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>

#include "kernels/cpu/convolution/arithmetic.h"
#include "kernels/cpu/convolution/onednn_products.h"
#include "kernels/cpu/convolution/pass.h"
#include "kernels/cpu/convolution/product.h"
#include "kernels/cpu/convolution/winograd_matrices.h"

namespace tic::kernels::cpu {

// Which of a pass's two products are wanted.
struct Products {
  bool results;
  bool dweights;
};

// Winograd's algorithm for each axis.
struct Tiling {
  const winograd::Algorithm* down;
  const winograd::Algorithm* across;
};

// How a pass is done. Its results are cut into cells: pixels, or Winograd's tiles. Each cell is a
// row of one matrix product, or of one for each of Winograd's points.
struct Plan {
  Pass pass;
  Products products;
  Arithmetic arithmetic = Arithmetic::kFloats;
  std::optional<Tiling> tiling;

  // A job takes one group of the cells and one of the results' channels.
  int64_t cell_groups = 1;
  int64_t channel_groups = 1;
  int64_t block = 1;  // The most cells that a job has in cache at once.

  // With that arithmetic, by a job's channels in whole cache lines.
  std::map<int64_t, std::shared_ptr<const OneDnnProducts>> onednn;

  int64_t cell_height() const { return tiling ? tiling->down->outputs : 1; }
  int64_t cell_width() const { return tiling ? tiling->across->outputs : 1; }
  int64_t cells_down() const { return divide_up(pass.sweep.rows.output, cell_height()); }
  int64_t cells_across() const { return divide_up(pass.sweep.columns.output, cell_width()); }
  int64_t cells() const { return pass.sweep.batch * cells_down() * cells_across(); }

  int64_t points() const { return tiling ? tiling->down->points() * tiling->across->points() : 1; }
  int64_t inner() const { return (tiling ? 1 : pass.taps()) * pass.sweep.channels; }

  int64_t jobs() const { return cell_groups * channel_groups; }
  formulas::Range cells_of(int64_t job) const;
  formulas::Range channels_of(int64_t job) const;
  int64_t max_channels() const;  // Of any job.
};

// The plan that should take the least time. It comes from counting and never from timing, so that
// runs repeat. It takes floats or the arithmetic that is `allowed`.
Plan choose_plan(const Pass& pass, Products products, Arithmetic allowed, int workers);

}  // namespace tic::kernels::cpu
