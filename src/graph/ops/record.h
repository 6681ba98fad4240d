#pragma once

#include <string_view>

#include "graph/graph.h"
#include "kernels/formulas/step_record.h"

// Ops that keep on the device what the host may read many steps later.
namespace tic {

inline TensorType step_record_type() {
  return floats({sizeof(formulas::StepRecord) / sizeof(float)});
}

inline TensorType peaks_type(const TensorType& values) {
  return floats({values.elements() / formulas::kValuesPerPeak});
}

// (a formulas::StepRecord, the step's mean loss, the penalty of the new weights) -> the next one.
struct RecordStep {
  static constexpr std::string_view kName = "RecordStep";
  static constexpr bool kInPlace = true;

  Types infer(const Types& in) const { return {in[0]}; }
};

// (peaks, values, record) -> the peaks of the values if the record has just failed, and else the
// peaks as they were. So in place, after a finite step, it touches no memory.
struct KeepPeaks {
  static constexpr std::string_view kName = "KeepPeaks";
  static constexpr bool kInPlace = true;

  Types infer(const Types& in) const { return {in[0]}; }
};

}  // namespace tic
