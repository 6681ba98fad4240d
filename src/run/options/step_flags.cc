#include "base/text.h"
#include "data/image/auto_augment.h"
#include "run/options/shared_flags.h"

namespace tic {

FlagGroup augmentation_flags(TrainOptions& options) {
  constexpr Bounds kAreas{.low = 0, .high = 1, .excludes_low = true};
  constexpr Bounds kMagnitudes{.low = 0, .high = kGreatestMagnitude};
  Augmentation& o = options.augmentation;
  return {
      "Augmentation",
      {{"min_crop_area", number(o.min_crop_area, kAreas),
        "The least share of a picture that the random crop covers. It gives a random crop to a "
        "preprocessing that has none. Unset: 0.1 for inception, and else 0.08."},
       {"max_crop_area", number(o.max_crop_area, kAreas),
        "The greatest share, likewise. Unset: 1."},
       {"mirror", boolean(o.mirror),
        "Mirrors half of the examples, left to right. Unset: all preprocessings do but lenet and "
        "resize."},
       {"max_shift", number(o.max_shift, {.low = 0, .high = kLongestImageSide}),
        "Shifts each example by up to so many pixels along each axis, and fills in black."},
       {"random_interpolation", boolean(o.random_interpolation),
        "Resizes and warps each example bilinearly or bicubically, by a coin, as timm does."},
       {"chroma_jitter", boolean(o.chroma_jitter),
        "Shifts the brightness by up to 32 levels, and Cb and Cr by up to a tenth of their range, "
        "in place of the preprocessing's colour changes."},
       {"auto_augment", choice(o.auto_augment, auto_augment_names()),
        "rand for torchvision's RandAugment, timm_rand for timm's with increasing operations, "
        "trivial for TrivialAugment, or none."},
       {"rand_augment_ops", number(o.rand_augment_ops, {.low = 0, .high = 100}),
        "How many operations RandAugment draws for an example."},
       {"rand_augment_magnitude", number(o.rand_augment_magnitude, kMagnitudes),
        "Their strength, from 0 to 30 as in torchvision. timm's scale ends at 10, so its m7 is "
        "21."},
       {"rand_augment_deviation", number(o.rand_augment_deviation, kMagnitudes),
        "The standard deviation of that strength."},
       {"rand_augment_prob", number(o.rand_augment_prob, kZeroToOne),
        "The chance that each of them is applied. timm's is 0.5."},
       {"random_erase_prob", number(o.random_erase_prob, kZeroToOne),
        "The chance that a rectangle of an example, 2% to 33% of it, is painted over."},
       {"random_erase_fill", choice(o.random_erase_fill, {"mean", "noise"}),
        "What with: mean, the colour that reaches the network as zeros, or noise."},
       {"repeated_augmentation", number(options.repeated_augmentation, {.low = 1, .high = 100}),
        "How often a step takes each of its pictures, augmented anew. An epoch keeps its length, "
        "and so has fewer pictures."},
       {"balanced_sampling", boolean(options.balanced_sampling),
        "Draws every class equally often, however many examples it has."},
       {"shuffle", boolean(options.shuffle),
        "False takes the examples in the order in which they are stored."}}};
}

FlagGroup regularization_flags(TrainOptions& options) {
  StepOptions& o = options.step;
  ClassificationOptions& task = options.task.classification;
  return {
      "Regularization and averaging",
      {{"weight_decay", number(o.weight_decay, kZeroOrMore),
        "Adds weight_decay * sum(weights^2) / 2 to the loss. adamw and lamb shrink the weights "
        "instead."},
       {"decay_all_variables", boolean(o.decay_all_variables),
        "Also decays biases, batch norm's gammas and betas, and depthwise weights."},
       {"loss", choice(task.loss, loss_names()),
        join(loss_names(), ", ") + ". The cross-entropy over all classes, or of each on its own. "
                                   "Tags always get sigmoid."},
       {"sigmoid_target_threshold", number(task.sigmoid_target_threshold, kZeroToBelowOne),
        "For the sigmoid loss: targets above it count as 1, and the others as 0. 0: none."},
       {"mixup_alpha", number(task.mixing.mixup_alpha, kZeroOrMore),
        "Blends pairs of examples, by a share drawn from Beta(alpha, alpha). 0: never."},
       {"cutmix_alpha", number(task.mixing.cutmix_alpha, kZeroOrMore),
        "Swaps a box between pairs of examples, whose area is drawn likewise. 0: never."},
       {"mix_prob", number(task.mixing.probability, kZeroToOne),
        "The share of pairs that get one of those two."},
       {"mixup_mode", choice(task.mixing.mode, {"pair", "batch"}),
        "As in timm: pair draws a mix for each pair, and batch draws one for all pairs of a "
        "batch."},
       {"drop_path_rate", number(o.drop_path_rate, kZeroToBelowOne),
        "Stochastic depth: how often an example skips the last residual block. Earlier blocks are "
        "skipped less."},
       {"label_smoothing", number(task.label_smoothing, kZeroToOne),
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
        "Keeps moving averages of the variables, which eval then uses. Unset or 0: none."},
       {"class_weights", text(task.class_weights, "LIST"),
        "How much each class counts in the loss: balanced, a number for each "
        "class, or NAME=NUMBER for some. Unset: all alike."}}};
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
