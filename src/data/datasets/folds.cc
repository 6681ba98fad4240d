#include "data/datasets/folds.h"

#include <algorithm>
#include <tuple>

#include "base/text.h"

namespace tic {

HoldOutSplit hold_out_fold(const Dataset& train, const Fingerprints& fingerprints, Fold fold) {
  const Indices originals = originals_of(fingerprints);
  const std::vector<int32_t> strata = strata_of(train);
  Indices distinct = all_indices(train);
  std::erase_if(distinct, [&](int64_t index) { return originals[index] != index; });
  if (std::ssize(distinct) < fold.count) {
    fail(
        "--folds={} needs a picture for each fold, and the split {} has {}. Lower it, or add "
        "pictures",
        fold.count, train.info().split, count_of(distinct.size(), "distinct one"));
  }

  std::ranges::stable_sort(distinct, {}, [&](int64_t index) {
    return std::tuple(strata[index], fingerprints[index].contents);
  });
  std::vector<bool> is_held_out(train.size());
  for (size_t k = fold.index; k < distinct.size(); k += fold.count) is_held_out[distinct[k]] = true;
  return partitioned(train.size(),
                     [&](int64_t index) -> bool { return is_held_out[originals[index]]; });
}

}  // namespace tic
