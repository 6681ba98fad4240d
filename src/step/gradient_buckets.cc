#include "step/gradient_buckets.h"

#include <algorithm>
#include <span>

#include "step/names.h"

namespace tic {
namespace {

// The share that may be left after each bucket, of all that can be all-reduced early. Late layers
// have most of the weights and early ones most of the work, and nothing hides the last all-reduce,
// so the buckets shrink.
constexpr double kSharesLeft[] = {1.0 / 2, 1.0 / 8, 1.0 / 32};

// The members after the one whose gradient comes last. Only they can be all-reduced early.
std::span<const VariableGroup::Member> early_members(const VariableGroup& trained,
                                                     const Program& program) {
  const auto last = std::ranges::max_element(
      trained.members.rbegin(), trained.members.rend(), {},
      [&](const auto& member) { return program.last_use(gradient_of(member.name)); });
  return {last.base(), trained.members.end()};
}

}  // namespace

std::vector<GradientBucket> gradient_buckets(const VariableGroup& trained, const Tensor& gradients,
                                             const Program& program, bool overlap) {
  std::vector<GradientBucket> buckets;
  if (trained.members.empty()) return buckets;
  size_t end = trained.bytes;
  const auto add_bucket = [&](size_t begin, int64_t ready_after) {
    const auto count = static_cast<int64_t>((end - begin) / sizeof(float));
    buckets.push_back({gradients.view(begin, floats({count})), ready_after});
    end = begin;
  };

  std::span<const double> shares(kSharesLeft, overlap ? std::size(kSharesLeft) : 0);
  const auto early = early_members(trained, program);
  int64_t ready_after = 0;
  for (size_t k = early.size(); k > 0 && !shares.empty(); --k) {
    const VariableGroup::Member& member = early[k - 1];
    ready_after = std::max(ready_after, program.last_use(gradient_of(member.name)));
    const size_t left = member.offset - early.front().offset;
    if (left > shares.front() * (trained.bytes - early.front().offset)) continue;
    add_bucket(member.offset, ready_after);
    shares = shares.subspan(1);
  }
  add_bucket(0, program.size());
  return buckets;
}

}  // namespace tic
