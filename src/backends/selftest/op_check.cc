#include "backends/selftest/op_check.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <span>

#include "backends/reference/reference_device.h"
#include "backends/selftest/interpreter.h"
#include "backends/selftest/large_cases.h"
#include "runtime/prepared_graph.h"

namespace tic {
namespace {

double relative_error(std::span<const float> actual, std::span<const float> expected) {
  double largest = 1;
  double worst = 0;
  for (size_t i = 0; i < expected.size(); ++i) {
    const double error = std::abs(double{actual[i]} - expected[i]);
    if (std::isnan(error)) return INFINITY;
    worst = std::max(worst, error);
    largest = std::max<double>(largest, std::abs(expected[i]));
  }
  return worst / largest;
}

}  // namespace

double error_against(Device& baseline, const OpCase& test, Device& device) {
  const NamedTensors actual = interpret(fuse_for(device, test.graph), device, test.given);
  double worst = 0;
  for (const auto& [name, expected] :
       interpret(test.in_float32.value_or(test.graph), baseline, test.given)) {
    worst =
        std::max(worst, relative_error(actual.at(name).values<float>(), expected.values<float>()));
  }
  return worst;
}

double error_against_reference(const OpCase& test, Device& device) {
  ReferenceDevice reference;
  return error_against(reference, test, device);
}

std::shared_ptr<EngineChoice> engines_of(const OpCase& test, Target& target) {
  if (std::ranges::none_of(test.graph.nodes(), is_convolution, &Node::op)) return nullptr;
  const PreparedGraph prepared = prepare_for(target, fuse_for(target, test.graph));
  for (const Kernel& kernel : prepared.kernels | std::views::reverse) {
    if (!kernel.engines.empty()) return kernel.engines.front();
  }
  return nullptr;
}

}  // namespace tic
