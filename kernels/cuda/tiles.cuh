#pragma once

#include "kernels/cuda/activations.cuh"
#include "kernels/cuda/channel_sums.cuh"
#include "kernels/cuda/channels.h"
#include "kernels/cuda/short_axis.cuh"

// A tiled depthwise kernel's thread takes a tile of one image: a few columns, down which it walks a
// row at a time. It keeps the weights in registers, and also what neighbouring rows share, so it
// loads and normalizes each pixel of the tile once. The window and the stride are constants, which
// lets every loop but the walk be unrolled.
namespace tic::kernels::cuda {

constexpr int kTileThreads = 128;

template <int kWindowSide, int kWindowStride>
struct TileWindow {
  static constexpr int kSide = kWindowSide;
  static constexpr int kStride = kWindowStride;
  static constexpr int kTaps = kSide * kSide;
  // How many earlier outputs along an axis may share an input with an output.
  static constexpr int kOverlap = (kSide - 1) / kStride;
};

// Four blocks leave a thread 128 registers. Those are enough for 3 x 3 in bfloat16, but not quite
// in the code for Blackwell.
#if __CUDA_ARCH__ >= 1000
constexpr int kMostTileBlocksPerSm = 3;
#else
constexpr int kMostTileBlocksPerSm = 4;
#endif

template <typename Pack, typename Window>
constexpr int kTileBlocksPerSm =
    Window::kSide == 3 && sizeof(typename Pack::Element) == 2 ? kMostTileBlocksPerSm
                                                              : kMinBlocksPerSm;

// Calls use(the sweep's TileWindow), and says whether it has one. To specialize another window, add
// it here, with few enough lanes in each direction for its weights to fit the registers.
template <typename Use>
bool with_tile_window(const formulas::Sweep& sweep, const Use& use) {
  const auto use_if_same = [&]<typename Window>(Window window) {
    const bool is_same =
        sweep.rows.window == Window::kSide && sweep.columns.window == Window::kSide &&
        sweep.rows.stride == Window::kStride && sweep.columns.stride == Window::kStride;
    if (is_same) use(window);
    return is_same;
  };
  return use_if_same(TileWindow<3, 1>{}) || use_if_same(TileWindow<3, 2>{}) ||
         use_if_same(TileWindow<5, 1>{}) || use_if_same(TileWindow<5, 2>{});
}

// Calls use(the pack of so many lanes).
template <int kLanes, typename Use>
void with_lanes(Storage storage, const Use& use) {
  storage == Storage::kFloat32 ? use(Floats<kLanes>{}) : use(Bfloats<kLanes>{});
}

// The first tile of a row may overlap the second, so that only a tile's edges can meet padding.
struct Tile {
  int image;
  int top;
  int bottom;  // Beyond its last row.
  int left;
  int own_columns;  // It leaves the rest to the next tile.
};

// A batch's tiles, row by row. Tall tiles share the most, and short ones let a small batch fill the
// GPU.
class Tiles {
 public:
  // The channels must divide into packs of so many lanes, and the columns must fill a tile.
  Tiles(const formulas::Sweep& sweep, int64_t rows, int64_t columns, int width, int lanes)
      : lanes_(lanes),
        width_(width),
        overlap_(across(columns) * width - columns),
        rows_(rows),
        height_(height_for(rows, sweep.batch * across(columns) * (sweep.channels / lanes))),
        all_{sweep.batch * divide_up(rows, height_) * across(columns), sweep.channels},
        by_across_(across(columns)),
        by_down_(divide_up(rows, height_)) {}

  // A thread for each tile and pack, which ends with so many packs to add up at once.
  Grid grid(int sums_at_once) const {
    return reduction_grid(all_, lanes_, sums_at_once,
                          {.threads = kTileThreads, .max_blocks = INT32_MAX});
  }

  size_t partials_bytes(int sums) const {
    return sizeof(float) * grid(sums).blocks.y * sums * all_.channels;
  }

  // Whether the kernels can index the batch, and some way into its padding, in 32 bits, and whether
  // CUDA takes the grid.
  bool are_within_limits(const formulas::Sweep& sweep) const {
    constexpr unsigned kMaxGridHeight = 65535;
    const int64_t rows = sweep.batch * sweep.rows.input + sweep.rows.window;
    return rows * (sweep.columns.input + sweep.columns.window) * sweep.channels < INT32_MAX &&
           grid(1).blocks.y <= kMaxGridHeight;
  }

  template <typename Pack>
  __device__ bool include_this_thread() const {
    return thread_channel<Pack>() < all_.channels && thread_index() < all_.count;
  }

  __device__ Tile of_this_thread() const {
    const auto [line, across] = by_across_.divide(thread_index());
    const auto [image, down] = by_down_.divide(line);
    const int top = down * height_;
    const int bottom = top + height_ < rows_ ? top + height_ : rows_;
    const int right = (across + 1) * width_ - overlap_;
    const int left = across > 0 ? right - width_ : 0;
    return {static_cast<int>(image), top, bottom, left, right - left};
  }

 private:
  __device__ static int thread_index() { return blockIdx.y * blockDim.y + threadIdx.y; }

  int64_t across(int64_t columns) const { return divide_up(columns, width_); }

  static int64_t height_for(int64_t rows, int64_t threads_in_a_row) {
    constexpr int64_t kThreadsToFillAGpu = 1 << 16;  // An H100 holds 16 warps 132 times.
    constexpr int64_t kMinHeight = 2;
    constexpr int64_t kMaxHeight = 28;
    const int64_t wanted = divide_up(rows, divide_up(kThreadsToFillAGpu, threads_in_a_row));
    return divide_up(rows, divide_up(rows, std::clamp(wanted, kMinHeight, kMaxHeight)));
  }

  int64_t lanes_;
  int width_;
  int overlap_;
  int64_t rows_;
  int64_t height_;
  Pixels all_;
  Divisor by_across_;
  Divisor by_down_;
};

// This thread's pack in each pixel of a row of an image, from some pixel on.
template <typename Pack, typename Element>
class PackRow {
 public:
  PackRow() = default;
  template <typename Image>
  __device__ PackRow(Image image, int first_pixel, int channels)
      : channels_(channels),
        first_(static_cast<Element*>(image.data) +
               (first_pixel * channels + static_cast<int>(thread_channel<Pack>()))) {}

  __device__ Fetched<Pack> fetch(int column) const {
    return load_here(reinterpret_cast<const Fetched<Pack>*>(at(column)));
  }
  __device__ LanesOf<Pack> store(const LanesOf<Pack>& lanes, int column) const {
    return Pack::store(lanes, at(column));
  }

 private:
  __device__ Element* at(int column) const { return advanced(first_, channels_, column); }

  int channels_;
  Element* first_;
};

template <typename Pack>
using RowIn = PackRow<Pack, const typename Pack::Element>;
template <typename Pack>
using RowOut = PackRow<Pack, typename Pack::Element>;

// z * scale + shift, for this thread's pack.
template <typename Pack>
struct PackCoefficients {
  // With no affine, the scale is as given.
  __device__ PackCoefficients(const ChannelAffine& affine, float default_scale) {
    if (affine.scale == nullptr) {
      scale = make_lanes<Pack::kLanes>([&](int) { return default_scale; });
    } else {
      scale = load_floats<Pack::kLanes>(affine.scale + thread_channel<Pack>());
      shift = load_floats<Pack::kLanes>(affine.shift + thread_channel<Pack>());
    }
  }

  // Always an FMA, so that the backward pass finds exactly the forward pass's mask.
  __device__ float operator()(const LanesOf<Pack>& z, int lane) const {
    return fmaf(z[lane], scale[lane], shift[lane]);
  }

  LanesOf<Pack> scale{};
  LanesOf<Pack> shift{};
};

template <typename Pack, int kTaps>
__device__ void load_weights(const float* all, int64_t channels, LanesOf<Pack> (&weights)[kTaps]) {
  TIC_UNROLL
  for (int tap = 0; tap < kTaps; ++tap)
    weights[tap] = load_floats<Pack::kLanes>(all + tap * channels + thread_channel<Pack>());
}

}  // namespace tic::kernels::cuda
