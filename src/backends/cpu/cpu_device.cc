#include "backends/cpu/cpu_device.h"

#include <dnnl.h>

#include <algorithm>

#include "backends/cpu/families.h"
#include "backends/cpu/widening.h"
#include "backends/reference/reference_device.h"
#include "base/text.h"
#include "graph/ops/basic.h"
#include "graph/ops/fused.h"
#include "graph/ops/image.h"
#include "graph/ops/loss.h"
#include "graph/ops/normalization.h"
#include "graph/ops/pooling.h"
#include "graph/ops/record.h"
#include "kernels/cpu/convolution/product.h"
#include "kernels/cpu/elementwise.h"
#include "kernels/cpu/parallel.h"

namespace tic {
namespace {

KernelTable cpu_kernels() {
  KernelTable table;
  cpu::add_basic(table);
  cpu::add_convolution(table);
  cpu::add_dense(table);
  cpu::add_normalization(table);
  cpu::add_pooling(table);
  cpu::add_update(table);
  // These see a few values for each channel or example, so plain loops cost nothing.
  table.borrow<Fill, Scale, Dropout, Standardize, MomentsGrad, BatchNormCoefficients,
               BatchNormCoefficientsGrad, SmoothTargets, CrossEntropy, CrossEntropyGrad,
               SigmoidLoss, SigmoidLossGrad, RecordStep, KeepPeaks>(reference_kernels());
  // One pass over the input costs little beside any model.
  table.borrow<MixPairs>(reference_kernels());
  return table;
}

template <OpStruct... Ops>
bool is_any_of(const Op& op) {
  return (... || (op.as<Ops>() != nullptr));
}

bool has_bfloat16_kernel(const Op& op) {
  return is_any_of<Add, Cast, Gate, GateGrad, Concat, FusedConcat, SliceChannels>(op) ||
         is_any_of<Conv, ConvInputGrad, ConvWeightGrad, Depthwise, DepthwiseGrad, FusedConv,
                   FusedConvGrad>(op) ||
         is_any_of<Moments, Affine, AffineAdd, AffineInputGrad, AffineCoefficientsGrad,
                   BatchNormGrad>(op) ||
         is_any_of<MaxPool, MaxPoolGrad, AvgPool, AvgPoolGrad>(op);
}

}  // namespace

CpuDevice::CpuDevice(int threads, Precision precision)
    : HostDevice(cpu_kernels()),
      threads_(std::min(threads, kernels::cpu::max_workers())),
      precision_(precision) {}

std::string CpuDevice::description() const {
  const std::string_view target = kernels::cpu::simd_target();
  return fmt::format("CPU ({}, {})", target.starts_with("AVX3") ? "AVX-512" : target,
                     count_of(threads_, "thread"));
}

void CpuDevice::make_current() { kernels::cpu::use_workers(threads_); }

Kernel CpuDevice::prepare(const Op& op, const Signature& types) {
  if (has_bfloat16_kernel(op)) return HostDevice::prepare(op, types);
  return cpu::in_floats(types,
                        [&](const Signature& wide) { return HostDevice::prepare(op, wide); });
}

Precision fastest_cpu_precision() {
  return kernels::cpu::has_fast_pairs() ? Precision::kBfloat16 : Precision::kFloat32;
}

std::string onednn_version() {
  const dnnl_version_t& version = *dnnl_version();
  return fmt::format("{}.{}.{}", version.major, version.minor, version.patch);
}

}  // namespace tic
