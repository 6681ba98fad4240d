#pragma once

#include <string>
#include <vector>

#include "base/text.h"
#include "data/datasets/dataset.h"

namespace tic {

// Each example's class names as read() gives them: "cat+dog", or "" for none.
inline std::vector<std::string> names_read_from(const Dataset& dataset, size_t head = 0) {
  std::vector<std::string> all;
  for (int64_t index = 0; index < dataset.size(); ++index) {
    std::vector<std::string> names;
    for (const int32_t id : class_ids_in(dataset.read(index).targets.at(head))) {
      names.push_back(dataset.info().class_names(head).at(id));
    }
    all.push_back(join(names, "+"));
  }
  return all;
}

inline bool holds_tags(const Dataset& dataset, size_t head = 0) {
  return dataset.info().targets.at(head).is_multi_label;
}

}  // namespace tic
