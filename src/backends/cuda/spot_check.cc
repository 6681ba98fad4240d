#include "backends/cuda/spot_check.h"

#include <algorithm>
#include <cmath>

#include "backends/cuda/errors.h"
#include "backends/cuda/storage.h"

namespace tic::cuda {
namespace {

using kernels::cuda::Spots;
using kernels::cuda::SumOfProducts;

// On an H200, sound engines were off by up to 8e-5 in fp32, and by 5e-3 in bf16.
double tolerance_for(Precision precision) { return precision == Precision::kFloat32 ? 2e-4 : 1e-2; }

// Enough to meet an image's edges, at a small share of the convolution's work.
Spots spots_in(const Convolution& convolution, const ConvolutionData& data) {
  constexpr int64_t kFewestSpots = 16;
  constexpr int64_t kMostSpots = 1024;
  constexpr int64_t kValuesForASpot = 64;
  constexpr int64_t kProductsInAll = 1 << 27;
  constexpr int64_t kProductsInAPart = 256;

  const auto storage = storage_of(image_type_of(convolution.precision));
  Spots spots{convolution.direction, convolution.sweep,       convolution.depth,
              {data.x, storage},     {data.weights, storage}, {data.y, storage}};
  const int64_t products = spots.products_for_each();
  const int64_t affordable =
      std::min(spots.values_in_result() / kValuesForASpot, kProductsInAll / products);
  spots.count = std::clamp(affordable, kFewestSpots, kMostSpots);
  spots.parts = std::clamp<int64_t>(products / kProductsInAPart, 1,
                                    SpotCheckMemory::kMostParts / spots.count);
  return spots;
}

std::span<std::byte> result_of(const Spots& spots, Precision precision) {
  return {static_cast<std::byte*>(const_cast<void*>(spots.result().data)),
          spots.values_in_result() * size_of(image_type_of(precision))};
}

}  // namespace

template <typename T>
std::vector<T> SpotCheck::download(int64_t count) const {
  std::vector<T> values(count);
  memory_.staging->download(memory_.on_gpu.get(), std::as_writable_bytes(std::span(values)));
  return values;
}

SpotCheck::SpotCheck(const Convolution& convolution, const ConvolutionData& data,
                     WatchedStream& stream, const SpotCheckMemory& memory)
    : convolution_(convolution),
      spots_(spots_in(convolution, data)),
      stream_(stream),
      memory_(memory) {
  compute_spots(spots_, reinterpret_cast<SumOfProducts*>(memory.on_gpu.get()), stream.handle());
  const std::vector<SumOfProducts> parts = download<SumOfProducts>(spots_.count * spots_.parts);
  for (auto part = parts.begin(); part != parts.end();) {
    SumOfProducts spot{};
    for (const auto end = part + spots_.parts; part != end; ++part) {
      spot.sum += part->sum;
      spot.squares += part->squares;
    }
    expected_.push_back(spot.sum);
    size_ += std::max(spot.sum * spot.sum, spot.squares);  // A sum that cancels still rounds.
  }
  size_ = std::sqrt(size_);
}

std::optional<double> SpotCheck::fault_of(const std::function<void()>& execute) const {
  // An engine that accumulates adds twice to zeros. Any other has to overwrite NaNs.
  const int runs = convolution_.accumulates ? 2 : 1;
  const std::span<std::byte> result = result_of(spots_, convolution_.precision);
  check(cudaMemsetAsync(result.data(), convolution_.accumulates ? 0 : 0xFF, result.size(),
                        stream_.handle()));
  for (int run = 0; run < runs; ++run) execute();
  read_spots(spots_, reinterpret_cast<float*>(memory_.on_gpu.get()), stream_.handle());

  double squares = 0;
  for (size_t k = 0; const double value : download<float>(spots_.count))
    squares += std::pow(value / runs - expected_[k++], 2);
  const double error = std::sqrt(squares) / size_;
  if (!is_telling() || error <= tolerance_for(convolution_.precision)) return std::nullopt;
  return error;
}

// Beyond these sizes, an engine may rightly flush to zero, or overflow.
bool SpotCheck::is_telling() const { return size_ > 1e-30 && size_ < 1e30; }

std::vector<std::span<std::byte>> SpotCheck::operands() const {
  using enum Direction;
  std::vector<std::span<std::byte>> both;
  // Each is the result in another direction.
  for (const Direction direction : {kForward, kInputGrad, kWeightGrad}) {
    if (direction == convolution_.direction) continue;
    Spots turned = spots_;
    turned.direction = direction;
    both.push_back(result_of(turned, convolution_.precision));
  }
  return both;
}

}  // namespace tic::cuda
