#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "base/named.h"
#include "data/image/preprocessing.h"
#include "data/pipeline/batch.h"
#include "models/zoo/catalogue.h"
#include "tests/models/zoo/golden.h"
#include "tests/support/recorded.h"
#include "tests/support/tensors.h"

namespace tic {

// The golden images skip preprocessing. To reach the real trainer, they become pixels, which this
// turns back.
constexpr float kMeanLevel = 128;
constexpr float kLevelsPerUnit = 64;
inline constexpr Preprocessing kUndoingLevels{
    .scaling = {.mean = {kMeanLevel, kMeanLevel, kMeanLevel},
                .deviation = {kLevelsPerUnit, kLevelsPerUnit, kLevelsPerUnit}}};

// With no targets yet.
inline Batch batch_of_golden(const Tensor& images) {
  const int64_t size = images.shape()[0];
  Batch batch{.images = images,
              .jitter = Tensor::zeros(jitter_type(size)),
              .keys = Tensor::zeros({DType::kInt64, {size}})};
  for (float& value : batch.images.values<float>()) value = value * kLevelsPerUnit + kMeanLevel;
  std::fill_n(reinterpret_cast<formulas::Jitter*>(batch.jitter.data()), size, formulas::Jitter{});
  return batch;
}

// In the words of the recorded tables.
inline std::string describe(Initializer initializer) {
  if (initializer == kHeFanIn) return "he_fan_in";
  if (initializer == kHeFanOut) return "he_fan_out";
  if (initializer == kKaimingFanOut) return "kaiming_fan_out";
  if (initializer == kXavier) return "xavier_uniform";
  const char* kind = "truncated_normal";
  if (initializer == constant(initializer.number)) kind = "constant";
  if (initializer == uniform(initializer.number)) kind = "uniform";
  if (initializer == normal(initializer.number)) kind = "normal";
  return fmt::format("{}:{:.7g}", kind, initializer.number);
}

// A model's recorded numbers, with the weights and images that gave them.
class RecordedModel : public testing::TestWithParam<std::string> {
 protected:
  explicit RecordedModel(const std::string& folder = "models")
      : slim(recorded(folder + "/" + GetParam() + ".json")), weights(golden_weights(slim)) {}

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

  void expect_loss(double loss, const Json& test, const char* key) {
    const double error = std::abs(loss / test[key].get<double>() - 1);
    EXPECT_TRUE(is_within("loss", error, test["tolerance"]["loss"])) << key;
  }

  // After one step with momentum, whose slot is then the total loss's gradient.
  void expect_gradients_and_statistics(const NamedTensors& after, const Json& test) {
    const Json& tolerance = test["tolerance"];
    std::vector<double> gradient_errors;
    for (size_t k = 0; k < slim["variables"].size(); ++k) {
      const std::string name = slim["variables"][k][0];
      const bool is_trainable = slim["variables"][k][2] == 1;
      const auto stored = after.at(is_trainable ? name + "/Momentum" : name).values<float>();
      std::vector<double> values(stored.begin(), stored.end());
      const Json& expected = test["variable_norm_dot"][k];
      if (is_trainable) {
        gradient_errors.push_back(probed_error(name, values, expected, test["gradient_floor"]));
        EXPECT_TRUE(
            is_within("gradient_worst", gradient_errors.back(), tolerance["gradient_worst"]))
            << name;
      } else if (expected[0] == 0) {
        EXPECT_EQ(floats_of(after.at(name)), floats_of(weights.at(name))) << name;  // A setting.
      } else {
        for (size_t i = 0; i < values.size(); ++i) values[i] -= weights.at(name).values<float>()[i];
        EXPECT_TRUE(is_within("moving", probed_error(name, values, expected), tolerance["moving"]))
            << name;
      }
    }
    std::ranges::sort(gradient_errors);
    const double median = gradient_errors[gradient_errors.size() / 2];
    EXPECT_TRUE(is_within("gradient_median", median, tolerance["gradient_median"]));
  }

  const Json slim;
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
