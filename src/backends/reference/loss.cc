#include "graph/ops/loss.h"

#include <algorithm>
#include <cmath>

#include "backends/reference/families.h"
#include "kernels/formulas/sigmoid_loss.h"

namespace tic::reference {
namespace {

// Calls visit(index, the logarithm of its softmax) for each logit.
template <typename Visit>
void for_each_log_probability(const float* logits, const Shape& batch_by_classes,
                              const Visit& visit) {
  const int64_t classes = batch_by_classes[1];
  for (int64_t first = 0; first < element_count(batch_by_classes); first += classes) {
    const int64_t end = first + classes;
    const double largest = *std::max_element(logits + first, logits + end);
    double total = 0;
    for (int64_t i = first; i < end; ++i) total += std::exp(logits[i] - largest);
    const double log_total = largest + std::log(total);
    for (int64_t i = first; i < end; ++i) visit(i, logits[i] - log_total);
  }
}

// The inputs of a loss, from index `first` on.
struct Prediction {
  Prediction(const Operands& io, int first, const Shape& batch_by_classes)
      : logits(io.in(first)),
        targets(io.in(first + 1)),
        class_weights(io.inputs.size() > first + 2 ? io.in(first + 2) : nullptr),
        classes(batch_by_classes[1]) {}

  float class_weight(int64_t i) const {
    return class_weights != nullptr ? class_weights[i % classes] : 1;
  }
  float weighted_target(int64_t i) const { return class_weight(i) * targets[i]; }
  formulas::BinaryTarget binary_target(int64_t i, float threshold) const {
    return formulas::binary_target(targets[i], threshold, class_weight(i));
  }

  double sum_of_targets(int64_t example) const {
    if (class_weights == nullptr) return 1;
    double sum = 0;
    for (int64_t c = 0; c < classes; ++c) sum += weighted_target(example * classes + c);
    return sum;
  }

  const float* logits;
  const float* targets;
  const float* class_weights;
  int64_t classes;
};

Kernel smooth_targets(const SmoothTargets& op, const Signature& types) {
  return {[op, batch = types.in[0].elements()](const Operands& io) {
    std::fill_n(io.out(0), batch * op.classes, op.smoothing / op.classes);
    for (int64_t example = 0; example < batch; ++example) {
      const int32_t label = io.in<int32_t>(0)[example];
      ensure(label >= 0 && label < op.classes, "labels were checked when they were read");
      io.out(0)[example * op.classes + label] += 1 - op.smoothing;
    }
  }};
}

Kernel cross_entropy(const CrossEntropy& op, const Signature& types) {
  return {[op, shape = types.in[1].shape](const Operands& io) {
    const Prediction prediction(io, 0, shape);
    double sum = 0;
    for_each_log_probability(prediction.logits, shape, [&](int64_t i, double log_probability) {
      sum -= prediction.weighted_target(i) * log_probability;
    });
    *io.out(0) = op.weight * sum / shape[0];
  }};
}

Kernel cross_entropy_grad(const CrossEntropyGrad& op, const Signature& types) {
  return {[op, shape = types.in[2].shape](const Operands& io) {
    const double factor = double{*io.in(0)} * op.weight / shape[0];
    const Prediction prediction(io, 1, shape);
    double total = 0;
    for_each_log_probability(prediction.logits, shape, [&](int64_t i, double log_probability) {
      if (i % shape[1] == 0) total = prediction.sum_of_targets(i / shape[1]);
      io.out(0)[i] = factor * (total * std::exp(log_probability) - prediction.weighted_target(i));
    });
  }};
}

Kernel sigmoid_loss(const SigmoidLoss& op, const Signature& types) {
  return {[op, shape = types.in[1].shape, count = types.in[1].elements()](const Operands& io) {
    const Prediction prediction(io, 0, shape);
    double sum = 0;
    for (int64_t i = 0; i < count; ++i) {
      sum +=
          formulas::sigmoid_loss(prediction.logits[i], prediction.binary_target(i, op.threshold));
    }
    *io.out(0) = op.weight * sum / count;
  }};
}

Kernel sigmoid_loss_grad(const SigmoidLossGrad& op, const Signature& types) {
  return {[op, shape = types.in[2].shape, count = types.in[2].elements()](const Operands& io) {
    const Prediction prediction(io, 1, shape);
    const double factor = double{*io.in(0)} * op.loss.weight / count;
    for (int64_t i = 0; i < count; ++i) {
      const formulas::BinaryTarget target = prediction.binary_target(i, op.loss.threshold);
      io.out(0)[i] = factor * sigmoid_loss_slope(prediction.logits[i], target);
    }
  }};
}

Kernel weight_penalty(const WeightPenalty& op, const Signature& types) {
  return {[op, count = types.in[0].elements()](const Operands& io) {
    double squares = 0;
    for (int64_t i = 0; i < count; ++i) squares += double{io.in(0)[i]} * io.in(0)[i];
    *io.out(0) = op.decay * squares / 2;
  }};
}

}  // namespace

void add_loss(KernelTable& table) {
  table.add(smooth_targets, cross_entropy, cross_entropy_grad, weight_penalty);
  table.add(sigmoid_loss, sigmoid_loss_grad);
}

}  // namespace tic::reference
