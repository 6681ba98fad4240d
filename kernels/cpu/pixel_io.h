#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "kernels/cpu/channel_sums.h"
#include "kernels/cpu/channels.h"
#include "kernels/cpu/lookahead.h"
#include "kernels/cpu/scratch.h"
#include "kernels/formulas/sweep.h"

// How kernels read and write images. Batch norm's arithmetic is done here, on the way in and out of
// the cache, so that it needs no pass over memory of its own.
namespace tic::kernels::cpu {

// Some channels of `count` pixels, which lie `step` pixels apart.
struct Run {
  int64_t first;
  int64_t count;
  formulas::Range channels;
  int64_t step = 1;
  Lookahead* ahead = nullptr;  // What to prefetch meanwhile.
};

// An image to read: as it is stored, or through one of the options.
struct Source {
  const void* values = nullptr;
  int64_t depth = 0;
  Element element = Element::kFloat32;

  std::optional<ChannelAffine> affine;

  // The values are the gradient at the result of `through`, and that at its z is read. In a batch
  // norm, z * moments_term.scale + moments_term.shift is added, which is what comes back through
  // the moments.
  struct Gradient {
    AppliedAffine through;
    ChannelAffine moments_term;
  };
  std::optional<Gradient> gradient;

  void load(const Run& run, Rows to) const;
  void look_ahead(int64_t first_pixel, int64_t pixels, Lookahead& ahead) const;
};

// An image to write, and what to sum over it. With no values, it only sums.
struct Sink {
  void* values = nullptr;
  int64_t depth = 0;
  Element element = Element::kFloat32;
  const void* addend = nullptr;  // An image that is added first.

  // The sum is the gradient at the result of a clamp, and that at its input is written.
  struct Clamped {
    const void* result = nullptr;
    formulas::Activation clamp = formulas::kLinear;
  };
  Clamped clamped;

  // The mean and the variance. Or, if the image is the gradient at the result of `gradient_of`,
  // the gradients of that affine's scale and shift.
  std::optional<ChannelPair> sums;
  std::optional<AppliedAffine> gradient_of;

  // Where the run goes, if it lies there as floats with no gaps. A kernel that computes into that
  // place overlaps its arithmetic with the writing, and may then give it to `store` as `from`.
  std::optional<Rows> place_of(const Run& run) const;
  void store(const Run& run, ConstRows from, ChannelSums& part) const;
  // Once each pixel has been stored, and the ChannelSums of the parts are destroyed.
  void finish(std::byte* scratch, int64_t parts, int64_t pixels) const;
  void look_ahead(int64_t first_pixel, int64_t pixels, Lookahead& ahead) const;
};

}  // namespace tic::kernels::cpu
