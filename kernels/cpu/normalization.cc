#include "kernels/cpu/normalization.h"

#include "kernels/cpu/parallel.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/normalization.cc"
#include <hwy/foreach_target.h>  // Compiles this file again for each SIMD target.
#include "kernels/cpu/activations-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace tic::kernels::cpu::HWY_NAMESPACE {
namespace {

void affine_add_share(const Share& share, int64_t channels, AppliedAffine branch,
                      const float* residual, formulas::Activation clamp, float* y) {
  with_activation(branch.affine.activation, [=](auto activation) HWY_ATTR {
    const auto block = [=](auto pixels, auto d, int64_t first, int64_t c) HWY_ATTR {
      const auto scale = hn::LoadU(d, branch.affine.scale + c);
      const auto shift = hn::LoadU(d, branch.affine.shift + c);
      for (int k = 0; k < pixels; ++k) {
        const int64_t i = (first + k) * channels + c;
        const auto term = activation.apply(d, hn::MulAdd(hn::LoadU(d, branch.z + i), scale, shift));
        hn::StoreU(Clamp{clamp}.apply(d, hn::Add(term, hn::LoadU(d, residual + i))), d, y + i);
      }
    };
    for_each_block(share.end, channels, block, share.begin);
  });
}

}  // namespace
}  // namespace tic::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tic::kernels::cpu {

void load_all(int64_t pixels, formulas::Range channels, const Source& source, Rows to) {
  parallel_for(pixels, length(channels), [&](const Share& share) {
    source.load({share.begin, share.end - share.begin, channels}, to.from(share.begin));
  });
}

size_t store_all_scratch_bytes(int64_t depth) {
  return ChannelSums::scratch_bytes(worker_count(), depth);
}

void store_all(int64_t pixels, ConstRows from, const Sink& sink, std::byte* scratch) {
  const int workers = parallel_for(pixels, sink.depth, [&](const Share& share) {
    ChannelSums sums(scratch, share.worker, sink.depth);
    sink.store({share.begin, share.end - share.begin, {0, sink.depth}}, from.from(share.begin),
               sums);
  });
  sink.finish(scratch, workers, pixels);
}

HWY_EXPORT(affine_add_share);
void affine_add(Pixels pixels, const AppliedAffine& branch, const float* residual,
                formulas::Activation clamp, float* y) {
  parallel_for(pixels.count, pixels.channels, [&](const Share& share) {
    HWY_DYNAMIC_DISPATCH(affine_add_share)(share, pixels.channels, branch, residual, clamp, y);
  });
}

}  // namespace tic::kernels::cpu
#endif
