#pragma once

#include <string>

// The names of what is kept beside a model's variables.
namespace tic {

// In checkpoints: int64 scalars. TensorFlow ignores the second, which is ours.
constexpr const char* kGlobalStep = "global_step";
constexpr const char* kInputPosition = "input_position";

inline std::string slot_of(const std::string& variable, const std::string& slot) {
  return variable + "/" + slot;
}

inline std::string average_of(const std::string& variable) {
  return slot_of(variable, "ExponentialMovingAverage");
}

// Only on devices.
inline std::string gradient_of(const std::string& variable) {
  return slot_of(variable, "gradient");
}
inline std::string peaks_of(const std::string& buffer) { return slot_of(buffer, "peaks"); }
inline std::string chunks_of(const std::string& span) { return slot_of(span, "chunks"); }
inline std::string accumulator_of(const std::string& sum) { return slot_of(sum, "accumulator"); }
constexpr const char* kMeanLoss = "mean_loss";
constexpr const char* kStepRecord = "step_record";

}  // namespace tic
