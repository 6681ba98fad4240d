#include "kernels/cpu/normalization.h"

#include <algorithm>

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

template <typename T>
void affine_add_share(const Share& share, int64_t channels, AppliedAffine branch, const T* residual,
                      formulas::Activation clamp, T* y) {
  const auto* z = static_cast<const T*>(branch.z);
  with_activation(branch.affine.activation, [=](auto activation) HWY_ATTR {
    const auto block = [=](auto pixels, auto d, int64_t first, int64_t c) HWY_ATTR {
      const auto scale = hn::LoadU(d, branch.affine.scale + c);
      const auto shift = hn::LoadU(d, branch.affine.shift + c);
      for (int k = 0; k < pixels; ++k) {
        const int64_t i = (first + k) * channels + c;
        const auto term = activation.apply(d, hn::MulAdd(load(d, z + i), scale, shift));
        store(d, Clamp{clamp}.apply(d, hn::Add(term, load(d, residual + i))), y + i);
      }
    };
    for_each_block(share.end, channels, block, share.begin);
  });
}

void affine_add(Pixels pixels, Element element, const AppliedAffine& branch, const void* residual,
                formulas::Activation clamp, void* y) {
  parallel_for(pixels.count, pixels.channels, [&](const Share& share) {
    with_element(element, [&]<typename T>(T) {
      affine_add_share(share, pixels.channels, branch, static_cast<const T*>(residual), clamp,
                       static_cast<T*>(y));
    });
  });
}

}  // namespace
}  // namespace tic::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tic::kernels::cpu {
namespace {

Lookahead look_ahead(const Source& source, const Sink& sink, int64_t first, int64_t count) {
  Lookahead ahead;
  source.look_ahead(first, count, ahead);
  if (sink.gradient_of) {
    Source{sink.gradient_of->z, sink.depth, sink.element}.look_ahead(first, count, ahead);
  }
  return ahead;
}

void transfer_through_cache(const Run& all, const Source& source, const Sink& sink,
                            ChannelSums& sums) {
  constexpr int64_t kFloats = 4096;
  alignas(kCacheLineBytes) float buffer[kFloats];
  const int64_t depth = std::min(all.channels.end, kFloats);
  const int64_t end = all.first + all.count;
  for (int64_t first = all.first; first < end; first += kFloats / depth) {
    const int64_t count = std::min(kFloats / depth, end - first);
    Lookahead ahead = look_ahead(source, sink, first + count, std::min(count, end - first - count));
    for (int64_t c = 0; c < all.channels.end; c += depth) {
      const Run run{first, count, {c, std::min(c + depth, all.channels.end)}, 1, &ahead};
      source.load(run, {buffer, depth});
      sink.store(run, {buffer, depth}, sums);
    }
  }
}

// Where one side holds plain floats, it serves as the other's rows.
void transfer_run(const Run& run, const Source& source, const Sink& sink, ChannelSums& sums) {
  if (sink.element == Element::kFloat32 && !sink.sums && sink.addend == nullptr) {
    source.load(run, Rows{static_cast<float*>(sink.values), sink.depth}.from(run.first));
  } else if (source.element == Element::kFloat32 && !source.affine && !source.gradient) {
    const ConstRows rows{static_cast<const float*>(source.values), source.depth};
    sink.store(run, rows.from(run.first), sums);
  } else {
    transfer_through_cache(run, source, sink, sums);
  }
}

}  // namespace

size_t transfer_scratch_bytes(int64_t depth) {
  return ChannelSums::scratch_bytes(worker_count(), depth);
}

void transfer(Pixels pixels, const Source& source, const Sink& sink, std::byte* scratch) {
  const int workers = parallel_for(pixels.count, pixels.channels, [&](const Share& share) {
    ChannelSums sums(scratch, share.worker, sink.sums ? sink.depth : 0);
    transfer_run({share.begin, share.end - share.begin, {0, pixels.channels}}, source, sink, sums);
  });
  sink.finish(scratch, workers, pixels.count);
}

HWY_EXPORT(affine_add);
void affine_add(Pixels pixels, Element element, const AppliedAffine& branch, const void* residual,
                formulas::Activation clamp, void* y) {
  HWY_DYNAMIC_DISPATCH(affine_add)(pixels, element, branch, residual, clamp, y);
}

}  // namespace tic::kernels::cpu
#endif
