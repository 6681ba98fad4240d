#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/records/example.h"
#include "io/records/tfrecord.h"

// Contents for the shards that tests make.
namespace tic {

using Strings = std::vector<std::string>;
using Integers = std::vector<int64_t>;

inline std::string record_of(const Example& example) {
  return frame_record(serialize_example(example));
}

inline std::string records_labelled(const Integers& labels, const std::string& picture = "x") {
  std::string records;
  for (const int64_t label : labels) {
    records +=
        record_of({{"image/encoded", Strings{picture}}, {"image/class/label", Integers{label}}});
  }
  return records;
}

}  // namespace tic
