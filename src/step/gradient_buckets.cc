#include "step/gradient_buckets.h"

#include <algorithm>
#include <span>

#include "graph/passes/lower.h"
#include "step/names.h"

namespace tic {
namespace {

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

  std::span<const double> shares = kSharesLeftAfterBuckets;
  if (!overlap) shares = {};
  const auto early = early_members(trained, program);
  const auto made_after = [&](const VariableGroup::Member& member) {
    return program.last_use(gradient_of(member.name));
  };
  int64_t ready_after = 0;
  for (size_t k = early.size(); k > 0 && !shares.empty(); --k) {
    const VariableGroup::Member& member = early[k - 1];
    ready_after = std::max(ready_after, made_after(member));
    // A GPU unpacks many gradients in one launch, and those stay together.
    const auto is_made_with_it = [&](const auto& other) {
      return made_after(other) == ready_after;
    };
    if (std::ranges::any_of(early.first(k - 1), is_made_with_it)) continue;
    const size_t left = member.offset - early.front().offset;
    if (left > shares.front() * (trained.bytes - early.front().offset)) continue;
    add_bucket(member.offset, ready_after);
    shares = shares.subspan(1);
  }
  add_bucket(0, program.size());
  return buckets;
}

}  // namespace tic
