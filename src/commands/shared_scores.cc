#include "commands/shared_scores.h"

#include "base/text.h"
#include "cluster/sharing.h"

namespace tic {

void add_other_workers(const Cluster& cluster, Scores& scores) {
  scores.set_sums(sum_over_workers(cluster, scores.sums()));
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
