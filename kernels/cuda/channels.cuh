#pragma once

#include "kernels/cuda/channel_sums.cuh"
#include "kernels/cuda/channels.h"

// Batch norm's arithmetic on one thread's pack, with that pack's numbers in registers.
namespace tic::kernels::cuda {

template <typename Pack>
class PackAffine {
 public:
  using Values = LanesOf<Pack>;

  __device__ PackAffine(const ChannelAffine& affine, int64_t channel)
      : exists_(affine.scale != nullptr), activation_(affine.activation) {
    if (!exists_) return;
    scale_ = load_floats<Pack::kLanes>(affine.scale + channel);
    shift_ = load_floats<Pack::kLanes>(affine.shift + channel);
  }

  __device__ const Values& scale() const { return scale_; }

  // Always an FMA, so that the backward pass finds exactly the forward pass's mask. Zero if there
  // is no affine.
  __device__ float pre_activation(const Values& z, int lane) const {
    return fmaf(z[lane], scale_[lane], shift_[lane]);
  }

  // z itself, if there is no affine.
  __device__ Values operator()(const Values& z) const {
    if (!exists_) return z;
    if (is_smooth(activation_)) {
      return make_lanes<Pack::kLanes>(
          [&](int k) { return activate_smooth(activation_, pre_activation(z, k)); });
    }
    return make_lanes<Pack::kLanes>(
        [&](int k) { return activate_piecewise(activation_, pre_activation(z, k)); });
  }

  // The gradient before the activation.
  __device__ Values masked(const Values& dy, const Values& z) const {
    if (is_smooth(activation_)) {
      return make_lanes<Pack::kLanes>(
          [&](int k) { return dy[k] * smooth_slope(activation_, pre_activation(z, k)); });
    }
    return make_lanes<Pack::kLanes>(
        [&](int k) { return dy[k] * piecewise_slope(activation_, pre_activation(z, k)); });
  }

  // Adds one pixel's share to the gradients of the scale and the shift.
  __device__ void add_gradients(const Values& dy, const Values& z, Values (&sums)[2]) const {
    const Values gradient = masked(dy, z);
    add_products(sums[0], gradient, z);
    sums[1] += gradient;
  }

 private:
  bool exists_;
  formulas::Activation activation_;
  Values scale_{};
  Values shift_{};
};

template <typename Pack>
class PackGradient {
 public:
  __device__ PackGradient(const GradientIn& in, int64_t channel)
      : dy_(in.dy),
        z_(in.through.z),
        channel_(channel),
        affine_(in.through.affine, channel),
        moments_term_(in.moments_term, channel) {}

  __device__ LanesOf<Pack> operator()(const LanesOf<Pack>& dy, const LanesOf<Pack>& z) const {
    const LanesOf<Pack> masked = affine_.masked(dy, z);
    return make_lanes<Pack::kLanes>([&](int k) {
      return fmaf(masked[k], affine_.scale()[k], moments_term_.pre_activation(z, k));
    });
  }

  __device__ LanesOf<Pack> at(int64_t pixel) const {
    const LanesOf<Pack> dy = load<Pack>(dy_, pixel, channel_);
    return z_.data == nullptr ? dy : (*this)(dy, load<Pack>(z_, pixel, channel_));
  }

 private:
  ImageIn dy_;
  ImageIn z_;
  int64_t channel_;
  PackAffine<Pack> affine_;
  PackAffine<Pack> moments_term_;
};

}  // namespace tic::kernels::cuda
