#include <algorithm>

#include "kernels/cuda/loops.cuh"
#include "kernels/cuda/packing.h"

namespace tic::kernels::cuda {
namespace {

constexpr int kTile = 32;
constexpr int kTileStride = kTile + 1;  // So that a column lies in different banks.
constexpr int kTileRowsAtATime = 4;

// A filter is a matrix to transpose. A row is one packed channel of one tap.
struct FilterShape {
  int first_block;
  int rows;
  int depth;
  int channels;
  int packed_channels;
  bool is_bfloat16;
};

struct FilterShapes {
  int count;
  FilterShape of[kFiltersPerLaunch];
};

struct FilterAddresses {
  float* plain[kFiltersPerLaunch];
  void* packed[kFiltersPerLaunch];
};

static_assert(sizeof(FilterShapes) + sizeof(FilterAddresses) <= 4096);

// The row in the plain layout, or -1 for padding.
__device__ int plain_row(const FilterShape& shape, int row) {
  if (shape.channels == shape.packed_channels) return row;
  const int channel = row % shape.packed_channels;
  return channel < shape.channels ? row / shape.packed_channels * shape.channels + channel : -1;
}

// A block moves one tile of one filter through shared memory, so that both its reads and its
// writes are in order.
template <bool kPacks>
__global__ void __launch_bounds__(kBlockThreads, kMinBlocksPerSm)
    filters_kernel(FilterShapes shapes, FilterAddresses addresses) {
  wait_for_inputs();
  const int block = blockIdx.x;
  int filter = 0;
  for (int end = shapes.count; end - filter > 1;) {
    const int middle = (filter + end) / 2;
    const bool is_reached = shapes.of[middle].first_block <= block;
    filter = is_reached ? middle : filter;
    end = is_reached ? end : middle;
  }
  const FilterShape shape = shapes.of[filter];
  float* plain = addresses.plain[filter];
  const ImageOut packed{addresses.packed[filter],
                        shape.is_bfloat16 ? Storage::kBfloat16 : Storage::kFloat32};

  const int tiles_across = (shape.depth + kTile - 1) / kTile;
  const int top = (block - shape.first_block) / tiles_across * kTile;
  const int left = (block - shape.first_block) % tiles_across * kTile;
  auto* tile = shared_memory<float>();
  const int x = threadIdx.x;

  const auto move_plain_side = [&] {
    TIC_UNROLL
    for (int k = 0; k < kTile; k += kTileRowsAtATime) {
      const int y = k + threadIdx.y;
      if (top + y >= shape.rows || left + x >= shape.depth) continue;
      const int64_t row = plain_row(shape, top + y);
      float& cell = tile[y * kTileStride + x];
      if constexpr (kPacks) {
        cell = row >= 0 ? plain[row * shape.depth + left + x] : 0;
      } else if (row >= 0) {
        plain[row * shape.depth + left + x] = cell;
      }
    }
  };
  const auto move_packed_side = [&] {
    TIC_UNROLL
    for (int k = 0; k < kTile; k += kTileRowsAtATime) {
      const int y = k + threadIdx.y;
      if (left + y >= shape.depth || top + x >= shape.rows) continue;
      const int64_t index = int64_t{left + y} * shape.rows + top + x;
      float& cell = tile[x * kTileStride + y];
      if constexpr (kPacks) {
        set_value(packed, index, cell);
      } else {
        cell = value_at(packed, index);
      }
    }
  };
  kPacks ? move_plain_side() : move_packed_side();
  __syncthreads();
  kPacks ? move_packed_side() : move_plain_side();
}

template <bool kPacks>
void move_filters(const std::vector<Filter>& filters, Stream stream) {
  for (size_t first = 0; first < filters.size(); first += kFiltersPerLaunch) {
    FilterShapes shapes{};
    FilterAddresses addresses{};
    shapes.count = static_cast<int>(std::min<size_t>(kFiltersPerLaunch, filters.size() - first));
    int64_t blocks = 0;
    for (int k = 0; k < shapes.count; ++k) {
      const Filter& filter = filters[first + k];
      const int64_t rows = filter.taps * filter.packed_channels;
      shapes.of[k] = {.first_block = static_cast<int>(blocks),
                      .rows = static_cast<int>(rows),
                      .depth = static_cast<int>(filter.depth),
                      .channels = static_cast<int>(filter.channels),
                      .packed_channels = static_cast<int>(filter.packed_channels),
                      .is_bfloat16 = filter.storage == Storage::kBfloat16};
      addresses.plain[k] = static_cast<float*>(filter.plain);
      addresses.packed[k] = filter.packed;
      blocks += divide_up(rows, kTile) * divide_up(filter.depth, kTile);
    }
    const Grid grid{dim3(blocks), dim3(kTile, kTileRowsAtATime),
                    kTile * kTileStride * sizeof(float)};
    launch(filters_kernel<kPacks>, grid, stream, shapes, addresses);
  }
}

constexpr int kPaddedChannels = EightBfloats::kLanes;

}  // namespace

void pack_filters(const std::vector<Filter>& filters, Stream stream) {
  move_filters<true>(filters, stream);
}

void unpack_filters(const std::vector<Filter>& filters, Stream stream) {
  move_filters<false>(filters, stream);
}

void pad_for_tensor_cores(Pixels pixels, ImageIn x, ImageOut padded, Stream stream) {
  for_each_index(pixels.count, stream, [=] __device__(int64_t pixel) {
    Lanes<kPaddedChannels> values{};
    TIC_UNROLL
    for (int c = 0; c < kPaddedChannels; ++c) {
      if (c < pixels.channels) values[c] = value_at(x, pixel * pixels.channels + c);
    }
    store<EightBfloats>(values, padded, pixel * kPaddedChannels);
  });
}

}  // namespace tic::kernels::cuda
