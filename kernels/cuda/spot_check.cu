#include "kernels/cuda/loops.cuh"
#include "kernels/cuda/spot_check.h"
#include "kernels/formulas/random_bits.h"

namespace tic::kernels::cuda {
namespace {

__device__ int64_t place_of(const Spots& spots, int64_t spot) {
  return formulas::random_bits(/*key=*/0, spot) % spots.values_in_result();
}

// Removes an index's last coordinate, and returns it.
__device__ int64_t take(int64_t& index, int64_t size) {
  const int64_t coordinate = index % size;
  index /= size;
  return coordinate;
}

// Where a product lies along one axis.
struct Meeting {
  int64_t input;
  int64_t output;
  int64_t tap;
  bool exists;
};

__device__ Meeting from_output(formulas::Axis axis, int64_t output, int64_t tap) {
  const int64_t input = output * axis.stride - axis.padding + tap;
  return {input, output, tap, input >= 0 && input < axis.input};
}

__device__ Meeting from_input(formulas::Axis axis, int64_t input, int64_t tap) {
  const int64_t start = input + axis.padding - tap;
  const int64_t output = start / axis.stride;
  return {input, output, tap, start >= 0 && start % axis.stride == 0 && output < axis.output};
}

// One of the products that add up to the result at `place`. Between them, the two indices name a
// pixel, a tap, and a channel of x and of y.
__device__ double product(const Spots& spots, int64_t place, int64_t term) {
  const auto& [batch, channels, rows, columns] = spots.sweep;
  const bool gives_x = spots.direction == Direction::kInputGrad;
  const bool gives_y = spots.direction == Direction::kForward;
  const bool gives_weights = spots.direction == Direction::kWeightGrad;
  int64_t pixel = gives_weights ? term : place;
  int64_t tap = gives_weights ? place : term;
  const int64_t channel = gives_x ? take(pixel, channels) : take(tap, channels);
  const int64_t tap_column = take(tap, columns.window);
  const int64_t tap_row = take(tap, rows.window);
  const int64_t filter = gives_y ? take(pixel, spots.depth) : tap;
  const auto meet = [&](formulas::Axis axis, int64_t along) {
    return gives_x ? from_input(axis, take(pixel, axis.input), along)
                   : from_output(axis, take(pixel, axis.output), along);
  };
  const Meeting column = meet(columns, tap_column);
  const Meeting row = meet(rows, tap_row);
  if (!row.exists || !column.exists) return 0;

  const int64_t x = ((pixel * rows.input + row.input) * columns.input + column.input) * channels;
  const int64_t y = (pixel * rows.output + row.output) * columns.output + column.output;
  const int64_t weight = (filter * rows.window + row.tap) * columns.window + column.tap;
  double result = 1;
  if (!gives_x) result *= value_at(spots.x, x + channel);
  if (!gives_y) result *= value_at(spots.y, y * spots.depth + filter);
  if (!gives_weights) result *= value_at(spots.weights, weight * channels + channel);
  return result;
}

}  // namespace

void compute_spots(const Spots& spots, SumOfProducts* parts, Stream stream) {
  for_each_index(spots.count * spots.parts, stream, [=] __device__(int64_t index) {
    const int64_t place = place_of(spots, index / spots.parts);
    SumOfProducts part{};
    for (int64_t term = index % spots.parts; term < spots.products_for_each();
         term += spots.parts) {
      const double value = product(spots, place, term);
      part.sum += value;
      part.squares += value * value;
    }
    parts[index] = part;
  });
}

void read_spots(const Spots& spots, float* values, Stream stream) {
  const ImageIn result = spots.result();
  for_each_index(spots.count, stream, [=] __device__(int64_t spot) {
    values[spot] = value_at(result, place_of(spots, spot));
  });
}

}  // namespace tic::kernels::cuda
