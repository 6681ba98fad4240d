#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "base/named.h"
#include "models/zoo/catalogue.h"
#include "tests/models/zoo/golden.h"
#include "tests/support/recorded.h"

namespace tic {

// A model's recorded numbers, with the weights and images that gave them.
class RecordedModel : public testing::TestWithParam<std::string> {
 protected:
  RecordedModel() {
    for (const Json& row : slim["variables"]) {
      weights[row[0]] = golden_variable(row[0], row[1].get<Shape>(), row[5], row[6]);
    }
  }

  Tensor images_for(const Json& test) const {
    return golden_images(test["batch"], test["image_size"], slim["channels"]);
  }

  // --gtest_output reports the largest share of its tolerance that each measure took.
  testing::AssertionResult is_within(const std::string& measure, double error, double tolerance) {
    double& largest = largest_shares_[measure];
    largest = std::max(largest, error / tolerance);
    RecordProperty(measure, std::to_string(largest));
    if (error <= tolerance) return testing::AssertionSuccess();
    return testing::AssertionFailure()
           << measure << " is off by " << error << ", over " << tolerance;
  }

  const Json slim = recorded("models/" + GetParam() + ".json");
  NamedTensors weights;

 private:
  std::map<std::string, double> largest_shares_;
};

// The other sizes of the newer families have only their logits recorded.
inline std::vector<std::string> models_with_tables() {
  const Json other_sizes = recorded("models/other_sizes.json");
  std::vector<std::string> names = names_of(all_models());
  std::erase_if(names, [&](const std::string& name) { return other_sizes.contains(name); });
  return names;
}

inline std::string model_name(const testing::TestParamInfo<std::string>& info) {
  return info.param;
}

}  // namespace tic
