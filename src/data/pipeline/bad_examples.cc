#include "data/pipeline/bad_examples.h"

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"

namespace tic {

int64_t default_max_bad_examples(int64_t examples) {
  constexpr int64_t kOneIn = 100;
  return (examples + kOneIn - 1) / kOneIn;
}

void BadExamples::add(const Fault& fault) {
  if (contains(fault.index)) return;
  if (count() >= limit_) {
    fail(
        "{}. That makes {}, and --max_bad_examples is {}. Mend or remove the bad ones, which "
        "`inspect --dataset_dir` lists, or raise the limit",
        fault.message, count_of(count() + 1, "bad example"), limit_);
  }
  indices_.insert(fault.index);
  if (named_.contains(fault.index)) return;
  log_warning(
      "{}. It is {} ({} so far{})", fault.message, fate_, count_of(count(), "bad example"),
      limit_ == kAnyNumberOfBadExamples ? "" : fmt::format("; --max_bad_examples={}", limit_));
}

}  // namespace tic
