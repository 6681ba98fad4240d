#include "tools/doctor/op_checks.h"

#include <algorithm>

#include "backends/selftest/op_check.h"
#include "backends/selftest/stream_check.h"

namespace tic {
namespace {

// Above the rounding of Winograd and FFT convolutions, and below that of TF32.
constexpr double kOpTolerance = 1e-4;

std::string with_precision(const std::string& engine, const OpCase& test) {
  return fmt::format("{} in {}", engine,
                     name_of(test.in_float32 ? Precision::kBfloat16 : Precision::kFloat32));
}

}  // namespace

void OpChecker::check(const OpCase& test, Device& baseline) {
  const double error = error_against(baseline, test, device_);
  const std::shared_ptr<EngineChoice> engines = engines_of(test, device_);
  record(test, error, engines ? engines->current().name : "");
}

void OpChecker::check_new_engines(const OpCase& test, Device& baseline) {
  const std::shared_ptr<EngineChoice> engines = engines_of(test, device_);
  if (engines == nullptr) return check(test, baseline);
  const std::vector<Engine> candidates = engines->candidates();
  for (size_t k = 0; k < candidates.size(); ++k) {
    if (has_run(candidates[k].name, test)) continue;
    engines->force(k);
    check(test, baseline);
  }
}

void OpChecker::check_streams(const OpCase& test) {
  ++findings_.checks;
  if (has_same_bits_when_forked(test, device_)) return;
  findings_.has_wrong_streams = true;
  findings_.wrong.push_back(test.name + " differs on several streams");
}

bool OpChecker::has_run(const std::string& engine, const OpCase& test) const {
  return findings_.engines.contains(with_precision(engine, test));
}

void OpChecker::record(const OpCase& test, double error, const std::string& engine) {
  ++findings_.checks;
  if (!engine.empty()) findings_.engines.insert(with_precision(engine, test));
  if (error > (test.in_float32 ? kBfloat16Tolerance : kOpTolerance)) {
    if (!engine.empty()) findings_.has_wrong_engine = true;
    findings_.wrong.push_back(fmt::format("{} is off by {:.1e}{}", test.name, error,
                                          engine.empty() ? "" : " with cuDNN's " + engine));
  } else if (!test.in_float32) {
    findings_.worst_error = std::max(findings_.worst_error, error);
  }
}

}  // namespace tic
