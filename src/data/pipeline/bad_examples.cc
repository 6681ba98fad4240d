#include "data/pipeline/bad_examples.h"

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"

namespace tic {

int64_t default_max_bad_examples(int64_t examples) {
  constexpr int64_t kOneIn = 100;
  return (examples + kOneIn - 1) / kOneIn;
}

void BadExamples::add(const ExampleError& error) {
  if (contains(error.index)) return;
  if (count() >= limit_) {
    fail(
        "{}. That makes {}, and --max_bad_examples is {}. Mend or remove the bad ones, which "
        "`inspect --dataset_dir` lists, or raise the limit",
        error.message, count_of(count() + 1, "bad example"), limit_);
  }
  indices_.insert(error.index);
  if (reported_.contains(error.index)) return;
  log_warning(
      "{}. It is {} ({} so far{})", error.message, action_, count_of(count(), "bad example"),
      limit_ == kAnyNumberOfBadExamples ? "" : fmt::format("; --max_bad_examples={}", limit_));
}

}  // namespace tic
