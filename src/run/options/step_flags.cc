#include "base/text.h"
#include "run/options/shared_flags.h"
#include "tasks/classification/loss.h"

namespace tic {

FlagGroup regularization_flags(StepOptions& o) {
  return {
      "Regularization and averaging",
      {{"weight_decay", number(o.weight_decay, kZeroOrMore),
        "Adds weight_decay * sum(weights^2) / 2 to the loss. adamw and lamb shrink the weights "
        "instead."},
       {"loss", choice(o.loss, loss_names()),
        join(loss_names(), ", ") + ". The cross-entropy over all classes, or of each on its own."},
       {"sigmoid_target_threshold", number(o.sigmoid_target_threshold, kZeroToBelowOne),
        "For the sigmoid loss: targets above it count as 1, and the others as 0. 0: none."},
       {"mixup_alpha", number(o.mixing.mixup_alpha, kZeroOrMore),
        "Blends pairs of examples, by a share drawn from Beta(alpha, alpha). 0: never."},
       {"cutmix_alpha", number(o.mixing.cutmix_alpha, kZeroOrMore),
        "Swaps a box between pairs of examples, whose area is drawn likewise. 0: never."},
       {"mix_prob", number(o.mixing.probability, kZeroToOne),
        "The share of pairs that get one of those two."},
       {"drop_path_rate", number(o.drop_path_rate, kZeroToBelowOne),
        "Stochastic depth: how often an example skips the last residual block. Earlier blocks are "
        "skipped less."},
       {"label_smoothing", number(o.label_smoothing, kZeroToOne),
        "The share of each target that is spread over all classes."},
       {"dropout_keep_prob",
        number(o.dropout_keep_prob, {.low = 0, .high = 1, .excludes_low = true}),
        "The share of values that dropout keeps. Unset: the model's own."},
       {"batch_norm_decay", number(o.batch_norm_decay, kZeroToOne),
        "The decay of batch norm's moving statistics. Unset: the model's own."},
       {"batch_norm_warmup", boolean(o.batch_norm_warmup),
        "Caps that decay at (1 + step) / (10 + step), so that short runs evaluate well. False "
        "gives Slim's numbers."},
       {"moving_average_decay", number(o.moving_average_decay, kZeroToOne),
        "Keeps moving averages of the variables, which eval then uses. Unset or 0: none."}}};
}

FlagGroup optimizer_flags(OptimizerOptions& o) {
  return {
      "Optimizer",
      {{"optimizer", choice(o.name, optimizer_names()), join(optimizer_names(), ", ") + "."},
       {"clip_gradient_norm", number(o.clip_gradient_norm, kZeroOrMore),
        "Scales the gradients down to this norm of them all. 0: never. Unset: 1 for lamb, else 0."},
       {"opt_epsilon", number(o.epsilon, kAboveZero),
        "Unset: 1 as in Slim for adadelta, adam and rmsprop, though adam usually wants 1e-8; 1e-8 "
        "for adamw; 1e-6 for lamb."},
       {"momentum", number(o.momentum, kZeroToOne), "For the momentum optimizer alone."},
       {"use_nesterov", boolean(o.use_nesterov), "Makes that momentum Nesterov's."},
       {"rmsprop_momentum", number(o.rmsprop_momentum, kZeroToOne), "RMSProp's momentum."},
       {"rmsprop_decay", number(o.rmsprop_decay, kZeroToOne), "The decay of its mean square."},
       {"adam_beta1", number(o.adam_beta1, kZeroToBelowOne),
        "The decay of the mean, in adam, adamw and lamb."},
       {"adam_beta2", number(o.adam_beta2, kZeroToBelowOne), "The decay of its mean square."},
       {"adadelta_rho", number(o.adadelta_rho, kZeroToOne),
        "The decay of Adadelta's mean squares."},
       {"adagrad_initial_accumulator_value",
        number(o.adagrad_initial_accumulator_value, kAboveZero),
        "Where Adagrad's sum of squares starts."},
       {"ftrl_initial_accumulator_value", number(o.ftrl_initial_accumulator_value, kZeroOrMore),
        "Where FTRL's sum of squares starts."},
       {"ftrl_learning_rate_power", number(o.ftrl_learning_rate_power, {.high = 0}),
        "The power of that sum that scales the rate."},
       {"ftrl_l1", number(o.ftrl_l1, kZeroOrMore), "FTRL's L1 penalty."},
       {"ftrl_l2", number(o.ftrl_l2, kZeroOrMore), "FTRL's L2 penalty."}}};
}

}  // namespace tic
