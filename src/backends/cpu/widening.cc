#include "backends/cpu/widening.h"

#include <vector>

#include "backends/cpu/families.h"
#include "kernels/cpu/elementwise.h"
#include "kernels/cpu/scratch.h"

namespace tic::cpu {
namespace {

// An operand's copy in floats.
struct WideCopy {
  size_t operand;
  int64_t count;
  size_t offset;  // In the scratch memory.
};

// Changes the types too.
std::vector<WideCopy> lay_out_copies(Types& types, kernels::cpu::ScratchAllocator& memory) {
  std::vector<WideCopy> copies;
  for (size_t k = 0; k < types.size(); ++k) {
    if (types[k].dtype != DType::kBfloat16) continue;
    types[k].dtype = DType::kFloat32;
    copies.push_back({k, types[k].elements(), memory.taken()});
    memory.take(types[k].elements());
  }
  return copies;
}

}  // namespace

Kernel in_floats(const Signature& types, const std::function<Kernel(const Signature&)>& prepare) {
  Signature wide = types;
  kernels::cpu::ScratchAllocator memory;
  const std::vector<WideCopy> inputs = lay_out_copies(wide.in, memory);
  const std::vector<WideCopy> outputs = lay_out_copies(wide.out, memory);
  Kernel kernel = prepare(wide);
  if (inputs.empty() && outputs.empty()) return kernel;

  kernel.scratch_bytes += memory.taken();
  kernel.run = [inputs, outputs, own_bytes = memory.taken(), run = kernel.run](const Operands& io) {
    Operands copies{io.inputs, io.outputs, io.scratch + own_bytes};
    for (const auto& [k, count, offset] : inputs) {
      copies.inputs[k] = io.scratch + offset;
      kernels::cpu::convert(count, Element::kBfloat16, io.inputs[k], Element::kFloat32,
                            copies.inputs[k]);
    }
    for (const auto& [k, count, offset] : outputs) copies.outputs[k] = io.scratch + offset;
    run(copies);
    for (const auto& [k, count, offset] : outputs) {
      kernels::cpu::convert(count, Element::kFloat32, copies.outputs[k], Element::kBfloat16,
                            io.outputs[k]);
    }
  };
  return kernel;
}

}  // namespace tic::cpu
