#include "tasks/classification/shared_scores.h"

#include <algorithm>
#include <cstring>

#include "base/text.h"
#include "distributed/sharing.h"

namespace tic {
namespace {

std::vector<ScoredExample> examples_of_all(const Cluster& cluster,
                                           const std::vector<ScoredExample>& own) {
  constexpr size_t kBytes = sizeof(ScoredExample);
  std::vector<ScoredExample> all;
  for (const std::string& theirs :
       cluster.gather({reinterpret_cast<const char*>(own.data()), own.size() * kBytes})) {
    for (size_t at = 0; at < theirs.size(); at += kBytes) {
      std::memcpy(&all.emplace_back(), &theirs[at], kBytes);
    }
  }
  std::ranges::sort(all, {}, &ScoredExample::index);
  return all;
}

}  // namespace

void add_other_workers(const Cluster& cluster, HeadScores& head) {
  head.scores.set_sums(sum_over_workers(cluster, head.scores.sums()));
  head.examples = examples_of_all(cluster, head.examples);
}

int64_t bad_examples_of_all(const Cluster& cluster, int64_t own, int64_t limit) {
  const auto count = static_cast<int64_t>(sum_over_workers(cluster, {static_cast<double>(own)})[0]);
  if (count > limit) {
    fail(
        "the workers met {}, named above, and --max_bad_examples is {}. Mend or remove them, or "
        "raise the limit",
        count_of(count, "bad example"), limit);
  }
  return count;
}

}  // namespace tic
