#include "step/optimizers.h"

#include "base/named.h"

namespace tic {
namespace {

struct NamedOptimizer {
  std::string_view name;
  Optimizer optimizer;
};

std::vector<NamedOptimizer> all_optimizers(const OptimizerOptions& o) {
  using namespace formulas;
  const auto f = [](double number) { return static_cast<float>(number); };
  const float epsilon = f(o.chosen_epsilon());
  const float beta1 = f(o.adam_beta1);
  const float beta2 = f(o.adam_beta2);
  const std::vector<Optimizer::Power> betas = {{"beta1_power", beta1}, {"beta2_power", beta2}};
  const UpdateRule momentum =
      o.use_nesterov ? UpdateRule(Nesterov{f(o.momentum)}) : Momentum{f(o.momentum)};
  // clang-format off
  return {
      {"adadelta", {Adadelta{f(o.adadelta_rho), epsilon},
                    {{"Adadelta"}, {"Adadelta_1"}}}},
      {"adagrad",  {Adagrad{},
                    {{"Adagrad", f(o.adagrad_initial_accumulator_value)}}}},
      {"adam",     {Adam{beta1, beta2, epsilon},
                    {{"Adam"}, {"Adam_1"}}, betas}},
      {"adamw",    {AdamW{{beta1, beta2, epsilon}},
                    {{"AdamW"}, {"AdamW_1"}}, betas}},
      {"ftrl",     {Ftrl{f(o.ftrl_learning_rate_power), f(o.ftrl_l1), f(o.ftrl_l2)},
                    {{"Ftrl", f(o.ftrl_initial_accumulator_value)}, {"Ftrl_1"}}}},
      {"lamb",     {Lamb{beta1, beta2, epsilon},
                    {{"LAMB"}, {"LAMB_1"}}, betas}},
      {"momentum", {momentum,
                    {{"Momentum"}}}},
      {"rmsprop",  {RmsProp{f(o.rmsprop_decay), f(o.rmsprop_momentum), epsilon},
                    {{"RMSProp", 1}, {"RMSProp_1"}}}},
      {"sgd",      {Sgd{}}},
  };
  // clang-format on
}

}  // namespace

double OptimizerOptions::chosen_epsilon() const {
  if (name == "adamw") return epsilon.value_or(1e-8);
  return epsilon.value_or(name == "lamb" ? 1e-6 : 1.0);
}

bool Optimizer::decouples_decay() const {
  return std::visit([]<typename Rule>(const Rule&) { return formulas::kDecouplesDecay<Rule>; },
                    rule);
}

std::vector<std::string> optimizer_names() { return names_of(all_optimizers({})); }

Optimizer make_optimizer(const OptimizerOptions& options) {
  const std::vector<NamedOptimizer> optimizers = all_optimizers(options);
  Optimizer optimizer = find_named(optimizers, options.name, "optimizer").optimizer;
  if (options.use_nesterov && options.name != "momentum") {
    fail_usage(
        "--use_nesterov has no meaning for --optimizer={}. Use --optimizer=momentum, or leave it "
        "out",
        options.name);
  }
  const double usual_norm = optimizer.has_trust_ratios() ? 1 : 0;  // timm's LAMB always clips.
  optimizer.max_gradient_norm = static_cast<float>(options.clip_gradient_norm.value_or(usual_norm));
  return optimizer;
}

}  // namespace tic
