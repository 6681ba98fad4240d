#include "backends/cpu/cpu_device.h"

#include <dnnl.h>

#include <algorithm>

#include "backends/cpu/families.h"
#include "backends/cpu/widening.h"
#include "backends/reference/reference_device.h"
#include "base/text.h"
#include "graph/ops/basic.h"
#include "graph/ops/image.h"
#include "graph/ops/loss.h"
#include "graph/ops/normalization.h"
#include "graph/ops/quantization.h"
#include "graph/ops/record.h"
#include "kernels/cpu/elementwise.h"
#include "kernels/cpu/parallel.h"

namespace tic {
namespace {

KernelTable cpu_kernels(cpu::Arithmetic in_bfloat16) {
  cpu::Kernels kernels;
  cpu::add_attention(kernels, in_bfloat16);
  cpu::add_basic(kernels);
  cpu::add_convolution(kernels, in_bfloat16);
  cpu::add_dense(kernels);
  cpu::add_detection(kernels);
  cpu::add_normalization(kernels);
  cpu::add_pooling(kernels);
  cpu::add_quantization(kernels);
  cpu::add_update(kernels);
  // These see a few values for each channel or example, so plain loops cost nothing.
  kernels.floats_only
      .borrow<Fill, Scale, Dropout, Standardize, MomentsGrad, BatchNormCoefficients,
              BatchNormCoefficientsGrad, SmoothTargets, CrossEntropy, CrossEntropyGrad, SigmoidLoss,
              SigmoidLossGrad, RecordStep, KeepPeaks, LearnAverage>(reference_kernels());
  // One pass over the input costs little beside any model.
  kernels.floats_only.borrow<MixPairs>(reference_kernels());
  // These only copy.
  kernels.any_element.borrow<PadChannels, Reshape>(reference_kernels());
  kernels.any_element.borrow_all(kernels.floats_only, cpu::in_floats);
  return kernels.any_element;
}

}  // namespace

CpuDevice::CpuDevice(int threads, Precision precision, cpu::Arithmetic in_bfloat16)
    : HostDevice(cpu_kernels(in_bfloat16)),
      threads_(std::min(threads, kernels::cpu::max_workers())),
      precision_(precision) {}

std::string CpuDevice::description() const {
  const std::string_view target = kernels::cpu::simd_target();
  return fmt::format("CPU ({}, {})", target.starts_with("AVX3") ? "AVX-512" : target,
                     count_of(threads_, "thread"));
}

void CpuDevice::make_current() { kernels::cpu::use_workers(threads_); }

Precision fastest_cpu_precision() {
  const bool is_float32 = kernels::cpu::fastest_arithmetic() == cpu::Arithmetic::kFloats;
  return is_float32 ? Precision::kFloat32 : Precision::kBfloat16;
}

std::string onednn_version() {
  const dnnl_version_t& version = *dnnl_version();
  return fmt::format("{}.{}.{}", version.major, version.minor, version.patch);
}

}  // namespace tic
