#include "data/datasets/hold_out.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>
#include <utility>

#include "base/log.h"
#include "base/random.h"
#include "base/text.h"

namespace tic {
namespace {

// Of one class, with identical examples counted once.
struct ClassPool {
  int64_t examples = 0;
  Indices held_out;  // By the history.
  Indices unused;
};

int64_t share_of(int64_t examples, double fraction) {
  if (examples < 2) return 0;
  return std::clamp<int64_t>(std::llround(fraction * examples), 1, examples - 1);
}

}  // namespace

HoldOutSplit partitioned(int64_t examples, const std::function<bool(int64_t)>& is_held_out) {
  HoldOutSplit parts;
  for (int64_t index = 0; index < examples; ++index) {
    (is_held_out(index) ? parts.validation : parts.training).push_back(index);
  }
  return parts;
}

HoldOutSplit hold_out(const Dataset& train, const Fingerprints& fingerprints,
                      const ExampleHistory& history) {
  const double fraction = train.info().hold_out_fraction;
  const std::vector<Use> uses = history.uses_of(fingerprints);
  const Indices originals = originals_of(fingerprints);
  const std::vector<int32_t> strata = strata_of(train);
  std::map<int64_t, ClassPool> pools;
  for (int64_t index = 0; index < train.size(); ++index) {
    const bool is_unreadable = fingerprints[index].contents == 0;
    if (originals[index] != index || (is_unreadable && uses[index] != Use::kHeldOut)) continue;
    ClassPool& pool = pools[strata[index]];
    ++pool.examples;
    if (uses[index] == Use::kHeldOut) pool.held_out.push_back(index);
    if (uses[index] == Use::kNone) pool.unused.push_back(index);
  }

  std::vector<bool> is_held_out(train.size());
  const auto contents_of = [&](int64_t index) { return fingerprints[index].contents; };
  for (auto& [label, pool] : pools) {
    int64_t wanted = share_of(pool.examples, fraction);
    if (fraction >= history.fraction()) wanted = std::max(wanted, std::ssize(pool.held_out));
    for (Indices* candidates : {&pool.held_out, &pool.unused}) {
      std::ranges::sort(*candidates, {}, contents_of);
      for (const int64_t index : *candidates) is_held_out[index] = wanted-- > 0;
    }
  }
  return partitioned(train.size(),
                     [&](int64_t index) -> bool { return is_held_out[originals[index]]; });
}

HoldOutSplit hold_out_by_path(const Dataset& train) {
  return partitioned(train.size(), [&](int64_t index) {
    return Random(stable_hash(train.file(index))).uniform(0, 1) < train.info().hold_out_fraction;
  });
}

// A command may open several splits of one set, so a repeated line is dropped.
void log_hold_out(const Dataset& train, const HoldOutSplit& parts) {
  thread_local std::string last_logged;
  const std::string text =
      fmt::format("{} of {} are held out as the split validation (--validation_fraction={})",
                  with_commas(parts.validation.size()), count_of(train.size(), "picture"),
                  train.info().hold_out_fraction);
  if (std::exchange(last_logged, text) != text) log_info("{}", text);
}

}  // namespace tic
