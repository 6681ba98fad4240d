#include "data/convert/collection.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/text.h"
#include "data/datasets/splits.h"

namespace tic {

Split whole_split(std::string name, std::shared_ptr<const Dataset> dataset) {
  std::vector<int64_t> indices(dataset->size());
  std::iota(indices.begin(), indices.end(), 0);
  return {std::move(name), std::move(dataset), std::move(indices)};
}

bool ReadContext::wants(std::string_view split) const {
  const std::vector<std::string> listed = split_list(options.source.split);
  return listed.empty() || find_split(split, listed).has_value();
}

}  // namespace tic
