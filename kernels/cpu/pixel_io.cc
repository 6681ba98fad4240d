#include "kernels/cpu/pixel_io.h"

#include <algorithm>

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/pixel_io.cc"
#include <hwy/foreach_target.h>  // Compiles this file again for each SIMD target.
#include "kernels/cpu/activations-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace tic::kernels::cpu::HWY_NAMESPACE {
namespace {

template <typename T, typename Void>
RowsOf<T> rows_of(Void* image, int64_t depth, const Run& run) {
  if (image == nullptr) return {};
  return {static_cast<T*>(image) + run.first * depth + run.channels.begin, run.step * depth};
}

template <typename Block>
HWY_INLINE void for_each_block_of(const Run& run, Block block) {
  constexpr int kPixels = 4;
  const int64_t blocks = run.count * length(run.channels) / (kPixels * hn::Lanes(Floats()));
  constexpr int kLinesPerBlock = 2;  // What a block of the widest vectors reads in bfloat16.
  Prefetcher prefetcher = run.ahead != nullptr
                              ? run.ahead->take(kLinesPerBlock * blocks, kCacheLineFloats)
                              : Prefetcher();
  for_each_block<kPixels>(run.count, length(run.channels),
                          [=, &prefetcher](auto pixels, auto d, int64_t first, int64_t c) HWY_ATTR {
                            for (int line = 0; line < kLinesPerBlock; ++line) prefetcher.step();
                            block(pixels, d, first, c);
                          });
}

ChannelAffine for_run(const ChannelAffine& affine, const Run& run) {
  if (affine.scale == nullptr) return affine;
  return {affine.scale + run.channels.begin, affine.shift + run.channels.begin, affine.activation};
}

template <typename T>
void load_plain(const Run& run, RowsOf<const T> from, Rows to) {
  // A picture's three channels fill no vector, but its row does.
  const int64_t depth = length(run.channels);
  if (depth < hn::Lanes(Floats()) && from.pitch == depth && to.pitch == depth) {
    return for_each_vector(run.count * depth, [=](auto d, int64_t i) HWY_ATTR {
      hn::StoreU(load(d, from.data + i), d, to.data + i);
    });
  }
  for_each_block_of(run, [=](auto pixels, auto d, int64_t first, int64_t c) HWY_ATTR {
    for (int k = 0; k < pixels; ++k) hn::StoreU(load(d, from[first + k] + c), d, to[first + k] + c);
  });
}

template <typename T, typename Activation>
void load_affine(const Run& run, RowsOf<const T> z, ChannelAffine affine, Activation activation,
                 Rows to) {
  const auto block = [=](auto pixels, auto d, int64_t first, int64_t c) HWY_ATTR {
    const auto scale = hn::LoadU(d, affine.scale + c);
    const auto shift = hn::LoadU(d, affine.shift + c);
    for (int k = 0; k < pixels; ++k) {
      const auto input = hn::MulAdd(load(d, z[first + k] + c), scale, shift);
      hn::StoreU(activation.apply(d, input), d, to[first + k] + c);
    }
  };
  for_each_block_of(run, block);
}

template <typename T, typename Activation>
void load_gradient(const Source& source, const Run& run, Activation activation, Rows to) {
  const auto dy = rows_of<const T>(source.values, source.depth, run);
  const auto z = rows_of<const T>(source.gradient->through.z, source.depth, run);
  const ChannelAffine affine = for_run(source.gradient->through.affine, run);
  const ChannelAffine moments_term = for_run(source.gradient->moments_term, run);
  const auto block = [=](auto pixels, auto d, int64_t first, int64_t c) HWY_ATTR {
    const auto scale = hn::LoadU(d, affine.scale + c);
    const auto shift = hn::LoadU(d, affine.shift + c);
    const auto slope =
        moments_term.scale != nullptr ? hn::LoadU(d, moments_term.scale + c) : hn::Zero(d);
    const auto offset =
        moments_term.scale != nullptr ? hn::LoadU(d, moments_term.shift + c) : hn::Zero(d);
    for (int k = 0; k < pixels; ++k) {
      const auto input = load(d, z[first + k] + c);
      const auto gradient =
          activation.backward(d, hn::MulAdd(input, scale, shift), load(d, dy[first + k] + c));
      const auto dz = hn::MulAdd(gradient, scale, hn::MulAdd(input, slope, offset));
      hn::StoreU(dz, d, to[first + k] + c);
    }
  };
  for_each_block_of(run, block);
}

template <typename T>
void load_elements(const Source& source, const Run& run, Rows to) {
  const auto from = rows_of<const T>(source.values, source.depth, run);
  if (source.affine) {
    with_activation(source.affine->activation, [&](auto activation) HWY_ATTR {
      load_affine(run, from, for_run(*source.affine, run), activation, to);
    });
  } else if (source.gradient) {
    with_activation(source.gradient->through.affine.activation, [&](auto activation) HWY_ATTR {
      load_gradient<T>(source, run, activation, to);
    });
  } else {
    load_plain(run, from, to);
  }
}

void load_run(const Source& source, const Run& run, Rows to) {
  with_element(source.element, [&]<typename T>(T) { load_elements<T>(source, run, to); });
}

// Stores a run, and calls sum(d, the stored values of a block, its first pixel, its first channel).
template <typename T, typename Sum>
HWY_INLINE void store_blocks(const Sink& sink, const Run& run, ConstRows from, Sum sum) {
  const auto addend = rows_of<const T>(sink.addend, sink.depth, run);
  const auto clamped = rows_of<const T>(sink.clamped.result, sink.depth, run);
  const Clamp clamp{sink.clamped.clamp};
  const auto to = rows_of<T>(sink.values, sink.depth, run);
  const bool is_in_place = static_cast<const void*>(to.data) == from.data;
  const bool changes = addend.data != nullptr || clamped.data != nullptr;
  const bool stores = to.data != nullptr && (!is_in_place || changes);
  if (!stores && !sink.sums) return;
  const auto block = [=](auto pixels, auto d, int64_t first, int64_t c) HWY_ATTR {
    hn::Vec<decltype(d)> values[decltype(pixels)::value];
    for (int k = 0; k < pixels; ++k) values[k] = hn::LoadU(d, from[first + k] + c);
    if (addend.data != nullptr) {
      for (int k = 0; k < pixels; ++k) {
        values[k] = hn::Add(values[k], load(d, addend[first + k] + c));
      }
    }
    if (clamped.data != nullptr) {
      for (int k = 0; k < pixels; ++k) {
        values[k] = clamp.backward(d, load(d, clamped[first + k] + c), values[k]);
      }
    }
    if (stores) {
      for (int k = 0; k < pixels; ++k) values[k] = store(d, values[k], to[first + k] + c);
    }
    sum(d, values, first, c);
  };
  for_each_block_of(run, block);
}

// Sums the values and their squares.
template <typename T>
void store_with_moments(const Sink& sink, const Run& run, ConstRows from, ChannelPair sums) {
  const auto sum = [=](auto d, const auto& values, int64_t /*first*/, int64_t c) HWY_ATTR {
    auto total = hn::Zero(d);
    auto squares = hn::Zero(d);
    for (const auto value : values) {
      total = hn::Add(total, value);
      squares = hn::MulAdd(value, value, squares);
    }
    add_to(d, sums.first + c, total);
    add_to(d, sums.second + c, squares);
  };
  store_blocks<T>(sink, run, from, sum);
}

template <typename T, typename Activation>
void store_with_gradients(const Sink& sink, const Run& run, ConstRows from, Activation activation,
                          ChannelPair sums) {
  const auto z = rows_of<const T>(sink.gradient_of->z, sink.depth, run);
  const ChannelAffine affine = for_run(sink.gradient_of->affine, run);
  const auto sum = [=](auto d, const auto& values, int64_t pixel, int64_t c) HWY_ATTR {
    const auto scale = hn::LoadU(d, affine.scale + c);
    const auto shift = hn::LoadU(d, affine.shift + c);
    auto dscale = hn::Zero(d);
    auto dshift = hn::Zero(d);
    for (const auto dy : values) {
      const auto input = load(d, z[pixel++] + c);
      const auto gradient = activation.backward(d, hn::MulAdd(input, scale, shift), dy);
      dscale = hn::MulAdd(gradient, input, dscale);
      dshift = hn::Add(dshift, gradient);
    }
    add_to(d, sums.first + c, dscale);
    add_to(d, sums.second + c, dshift);
  };
  store_blocks<T>(sink, run, from, sum);
}

template <typename T>
void store_elements(const Sink& sink, const Run& run, ConstRows from, ChannelSums& part) {
  if (!sink.sums) return store_blocks<T>(sink, run, from, [](const auto&... /*block*/) {});

  for (int64_t done = 0; done < run.count; done += ChannelSums::kPixelsPerRun) {
    Run piece = run;
    piece.first += done * run.step;
    piece.count = std::min(run.count - done, ChannelSums::kPixelsPerRun);
    const ChannelPair reserved = part.reserve(piece.count);
    const ChannelPair sums = {reserved.first + run.channels.begin,
                              reserved.second + run.channels.begin};
    if (sink.gradient_of) {
      with_activation(sink.gradient_of->affine.activation, [&](auto activation) HWY_ATTR {
        store_with_gradients<T>(sink, piece, from.from(done), activation, sums);
      });
    } else {
      store_with_moments<T>(sink, piece, from.from(done), sums);
    }
  }
}

void store_run(const Sink& sink, const Run& run, ConstRows from, ChannelSums& part) {
  with_element(sink.element, [&]<typename T>(T) { store_elements<T>(sink, run, from, part); });
}

}  // namespace
}  // namespace tic::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tic::kernels::cpu {
namespace {

// A lookahead counts in floats.
void add_values(const void* image, Element element, int64_t first, int64_t count,
                Lookahead& ahead) {
  const int64_t in_a_float = element == Element::kBfloat16 ? 2 : 1;
  ahead.add(static_cast<const float*>(image), first / in_a_float, count / in_a_float);
}

}  // namespace

HWY_EXPORT(load_run);
void Source::load(const Run& run, Rows to) const { HWY_DYNAMIC_DISPATCH(load_run)(*this, run, to); }

void Source::look_ahead(int64_t first_pixel, int64_t pixels, Lookahead& ahead) const {
  add_values(values, element, first_pixel * depth, pixels * depth, ahead);
  if (gradient)
    add_values(gradient->through.z, element, first_pixel * depth, pixels * depth, ahead);
}

std::optional<Rows> Sink::place_of(const Run& run) const {
  if (element != Element::kFloat32 || length(run.channels) < depth || run.step > 1) {
    return std::nullopt;
  }
  return Rows{static_cast<float*>(values) + run.first * depth, depth};
}

HWY_EXPORT(store_run);
void Sink::store(const Run& run, ConstRows from, ChannelSums& part) const {
  HWY_DYNAMIC_DISPATCH(store_run)(*this, run, from, part);
}

void Sink::finish(std::byte* scratch, int64_t parts, int64_t pixels) const {
  if (!sums) return;
  if (gradient_of) return store_sums(scratch, parts, depth, *sums);
  store_moments(scratch, parts, {pixels, depth}, *sums);
}

// The kernel has just read its own input, which is the clamp's result or else the z of
// `gradient_of`.
void Sink::look_ahead(int64_t first_pixel, int64_t pixels, Lookahead& ahead) const {
  add_values(values, element, first_pixel * depth, pixels * depth, ahead);
  add_values(addend, element, first_pixel * depth, pixels * depth, ahead);
  if (clamped.result != nullptr && gradient_of) {
    add_values(gradient_of->z, element, first_pixel * depth, pixels * depth, ahead);
  }
}

}  // namespace tic::kernels::cpu
#endif
