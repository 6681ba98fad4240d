#include "graph/ops/normalization.h"

#include <algorithm>
#include <cmath>

#include "backends/reference/families.h"
#include "backends/reference/loops.h"

namespace tic::reference {
namespace {

// Calls visit(index, channel) for each value.
template <typename Visit>
void for_each_value(const TensorType& type, const Visit& visit) {
  const int64_t count = type.elements();
  for (int64_t i = 0; i < count; ++i) visit(i, i % type.shape.back());
}

Kernel moments(const Moments& /*op*/, const Signature& types) {
  return {[type = types.in[0]](const Operands& io) {
    const float* z = io.in(0);
    const float* mean = io.out(0);
    const auto n = static_cast<double>(values_per_channel(type));
    sum_into(io.out(0), type.shape.back(), [&](auto& sums) {
      for_each_value(type, [&](int64_t i, int64_t c) { sums[c] += z[i] / n; });
    });
    sum_into(io.out(1), type.shape.back(), [&](auto& sums) {
      for_each_value(type,
                     [&](int64_t i, int64_t c) { sums[c] += std::pow(z[i] - mean[c], 2) / n; });
    });
  }};
}

Kernel moments_grad(const MomentsGrad& op, const Signature& types) {
  return {[op, channels = types.in[0].elements()](const Operands& io) {
    const auto n = static_cast<double>(op.values_per_channel);
    for (int64_t c = 0; c < channels; ++c) {
      const double slope = 2 * io.in(1)[c] / n;
      io.out(0)[c] = slope;
      io.out(1)[c] = io.in(0)[c] / n - slope * io.in(2)[c];
    }
  }};
}

Kernel batch_norm_coefficients(const BatchNormCoefficients& op, const Signature& types) {
  return {[op, channels = types.in[0].elements()](const Operands& io) {
    for (int64_t c = 0; c < channels; ++c) {
      const double scale = io.in(2)[c] / std::sqrt(double{io.in(1)[c]} + op.epsilon);
      io.out(0)[c] = scale;
      io.out(1)[c] = io.in(3)[c] - io.in(0)[c] * scale;
    }
  }};
}

Kernel batch_norm_coefficients_grad(const BatchNormCoefficientsGrad& op, const Signature& types) {
  return {[op, channels = types.in[0].elements()](const Operands& io) {
    for (int64_t c = 0; c < channels; ++c) {
      const double dshift = io.in(1)[c];
      const double dscale = io.in(0)[c] - dshift * io.in(2)[c];  // The shift depends on it too.
      const double variance = double{io.in(3)[c]} + op.epsilon;
      const double scale = io.in(4)[c] / std::sqrt(variance);
      io.out(0)[c] = -dshift * scale;
      io.out(1)[c] = -dscale * scale / (2 * variance);
      io.out(2)[c] = dscale / std::sqrt(variance);
      io.out(3)[c] = dshift;
    }
  }};
}

Kernel affine(const Affine& op, const Signature& types) {
  return {[op, type = types.in[0]](const Operands& io) {
    for_each_value(type, [&](int64_t i, int64_t c) {
      io.out(0)[i] = activate(op.activation, std::fma(io.in(0)[i], io.in(1)[c], io.in(2)[c]));
    });
  }};
}

// Of the operands (dy, z, scale, shift): the gradient before the activation.
double masked_gradient(Activation activation, const Operands& io, int64_t i, int64_t c) {
  return io.in(0)[i] * slope(activation, std::fma(io.in(1)[i], io.in(2)[c], io.in(3)[c]));
}

Kernel affine_input_grad(const AffineInputGrad& op, const Signature& types) {
  return {[op, type = types.in[0]](const Operands& io) {
    for_each_value(type, [&](int64_t i, int64_t c) {
      io.out(0)[i] = masked_gradient(op.activation, io, i, c) * io.in(2)[c];
    });
  }};
}

Kernel affine_coefficients_grad(const AffineCoefficientsGrad& op, const Signature& types) {
  return {[op, type = types.in[0]](const Operands& io) {
    sum_into(io.out(0), type.shape.back(), [&](auto& dscale) {
      for_each_value(type, [&](int64_t i, int64_t c) {
        dscale[c] += masked_gradient(op.activation, io, i, c) * io.in(1)[i];
      });
    });
    sum_into(io.out(1), type.shape.back(), [&](auto& dshift) {
      for_each_value(type, [&](int64_t i, int64_t c) {
        dshift[c] += masked_gradient(op.activation, io, i, c);
      });
    });
  }};
}

// Of term(index), over the channels of one pixel.
template <typename Term>
double mean_over_channels(int64_t pixel, int64_t channels, const Term& term) {
  double sum = 0;
  for (int64_t c = 0; c < channels; ++c) sum += term(pixel * channels + c);
  return sum / channels;
}

Kernel layer_norm(const LayerNorm& /*op*/, const Signature& types) {
  return {[type = types.in[0]](const Operands& io) {
    const float* x = io.in(0);
    const int64_t channels = type.shape.back();
    for (int64_t pixel = 0; pixel < values_per_channel(type); ++pixel) {
      const double mean = mean_over_channels(pixel, channels, [&](int64_t i) { return x[i]; });
      const double variance =
          mean_over_channels(pixel, channels, [&](int64_t i) { return std::pow(x[i] - mean, 2); });
      const double factor = 1 / std::sqrt(variance + *io.in(1));
      io.out(1)[pixel] = factor;
      for (int64_t i = pixel * channels; i < (pixel + 1) * channels; ++i) {
        io.out(0)[i] = (x[i] - mean) * factor;
      }
    }
  }};
}

Kernel layer_norm_grad(const LayerNormGrad& /*op*/, const Signature& types) {
  return {[type = types.in[0]](const Operands& io) {
    const float* dy = io.in(0);
    const float* y = io.in(1);
    const int64_t channels = type.shape.back();
    for (int64_t pixel = 0; pixel < values_per_channel(type); ++pixel) {
      const double mean = mean_over_channels(pixel, channels, [&](int64_t i) { return dy[i]; });
      const double along_y =
          mean_over_channels(pixel, channels, [&](int64_t i) { return double{dy[i]} * y[i]; });
      for (int64_t i = pixel * channels; i < (pixel + 1) * channels; ++i) {
        io.out(0)[i] = (dy[i] - mean - y[i] * along_y) * io.in(2)[pixel];
      }
    }
  }};
}

// Calls visit(index, the indices of its neighbouring channels, bias + alpha * their squares).
template <typename Visit>
void for_each_response(formulas::ResponseNorm norm, const TensorType& type, const float* x,
                       const Visit& visit) {
  for_each_value(type, [&](int64_t i, int64_t c) {
    const formulas::Range near{i - std::min<int64_t>(norm.radius, c),
                               i + std::min<int64_t>(norm.radius + 1, type.shape.back() - c)};
    double base = norm.bias;
    for (int64_t j = near.begin; j < near.end; ++j) base += double{norm.alpha} * x[j] * x[j];
    visit(i, near, base);
  });
}

Kernel local_response_norm(const LocalResponseNorm& op, const Signature& types) {
  return {[norm = op.norm, type = types.in[0]](const Operands& io) {
    for_each_response(norm, type, io.in(0), [&](int64_t i, formulas::Range, double base) {
      io.out(0)[i] = io.in(0)[i] * std::pow(base, -norm.beta);
    });
  }};
}

Kernel local_response_norm_grad(const LocalResponseNormGrad& op, const Signature& types) {
  return {[norm = op.norm, type = types.in[0]](const Operands& io) {
    const float* dy = io.in(0);
    const float* x = io.in(1);
    sum_into(io.out(0), type.elements(), [&](auto& dx) {
      for_each_response(norm, type, x, [&](int64_t i, formulas::Range near, double base) {
        dx[i] += dy[i] * std::pow(base, -norm.beta);
        const double dbase = -norm.beta * dy[i] * x[i] * std::pow(base, -norm.beta - 1);
        for (int64_t j = near.begin; j < near.end; ++j) dx[j] += dbase * 2 * norm.alpha * x[j];
      });
    });
  }};
}

}  // namespace

void add_normalization(KernelTable& table) {
  table.add(moments, moments_grad, batch_norm_coefficients, batch_norm_coefficients_grad);
  table.add(affine, affine_input_grad, affine_coefficients_grad);
  table.add(layer_norm, layer_norm_grad, local_response_norm, local_response_norm_grad);
}

}  // namespace tic::reference
