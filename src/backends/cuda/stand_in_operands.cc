#include "backends/cuda/stand_in_operands.h"

#include <algorithm>
#include <utility>

#include "base/random.h"

namespace tic::cuda {
namespace {

// Of either sign, which is the top bit of a value's last byte.
bool are_zeros(std::span<const std::byte> values, size_t value_bytes) {
  for (size_t start = 0; start < values.size(); start += value_bytes) {
    const std::span<const std::byte> value = values.subspan(start, value_bytes);
    std::byte bits = value.back() & std::byte{0x7F};
    for (const std::byte part : value.first(value_bytes - 1)) bits |= part;
    if (bits != std::byte{0}) return false;
  }
  return true;
}

void fill_at_random(std::span<std::byte> operand, size_t value_bytes, Staging& staging) {
  constexpr size_t kPeriod = 262147;  // A prime, so that no two rows or pictures are alike.
  std::vector<std::byte> pattern(std::min(kPeriod * value_bytes, operand.size()));
  Random random(operand.size());
  for (size_t start = 0; start < pattern.size(); start += value_bytes) {
    const float value = random.uniform(-1, 1);
    // A bfloat16 is a float's upper half.
    std::ranges::copy(std::as_bytes(std::span(&value, 1)).last(value_bytes), &pattern[start]);
  }
  for (size_t done = 0; done < operand.size(); done += pattern.size()) {
    const size_t bytes = std::min(pattern.size(), operand.size() - done);
    staging.upload(std::span(pattern).first(bytes), &operand[done]);
  }
}

}  // namespace

void with_stand_ins_for_zeros(const std::vector<std::span<std::byte>>& operands, DType dtype,
                              WatchedStream& stream, Staging& staging,
                              const std::function<void()>& work) {
  stream.wait_for_other_streams();  // Their kernels may be reading these operands.
  std::vector<std::pair<std::byte*, std::vector<std::byte>>> originals;
  for (const std::span<std::byte> operand : operands) {
    std::vector<std::byte> original(operand.size());
    staging.download(operand.data(), original);
    if (!are_zeros(original, size_of(dtype))) continue;
    fill_at_random(operand, size_of(dtype), staging);
    originals.emplace_back(operand.data(), std::move(original));
  }
  work();
  for (const auto& [place, original] : originals) staging.upload(original, place);
  stream.synchronize();  // Kernels that other streams get next will not wait for this one.
}

}  // namespace tic::cuda
