#include "run/plan/fine_tuning.h"

#include <algorithm>
#include <iterator>
#include <ranges>
#include <utility>

#include "base/log.h"
#include "base/text.h"
#include "models/pretrained/mismatches.h"
#include "models/pretrained/recognition.h"
#include "models/scopes.h"
#include "models/variable_specs.h"

namespace tic {
namespace {

using Variables = std::vector<ModelVariable>;

std::string layers_of(const Variables& variables) {
  Names layers;
  for (const ModelVariable& variable : variables) {
    layers.insert(variable.name.substr(0, variable.name.rfind('/')));
  }
  return join({layers.begin(), layers.end()}, " and ");
}

// Takes the variables for which `is_wanted` holds out of a list, and returns them.
Variables extract(Variables& variables, const auto& is_wanted) {
  Variables extracted;
  std::ranges::copy_if(variables, std::back_inserter(extracted), is_wanted);
  std::erase_if(variables, is_wanted);
  return extracted;
}

// A model file adds its layers to a built-in trunk, or to those of an earlier file.
void allow_missing_own_layers(Mismatches& mismatches, const ModelSpec& spec) {
  const ModelFile* file = spec.model->file.get();
  if (file == nullptr) return;
  const Variables own = extract(mismatches.missing, [&](const ModelVariable& variable) {
    return std::ranges::any_of(file->own_scopes, [&](const std::string& scope) {
      return variable.name.starts_with(scope);
    });
  });
  if (own.empty()) return;
  constexpr size_t kScopesNamed = 4;
  std::vector<std::string> scopes = split_list(scopes_of(own, variables_of(spec)));
  if (scopes.size() > kScopesNamed) {
    scopes = {fmt::format("{} and {} more", scopes.front(), scopes.size() - 1)};
  }
  log_info("The model's own layers that the checkpoint lacks are initialized afresh, in: {}",
           join(scopes, ","));
}

void allow_new_head(Mismatches& mismatches, const ModelSpec& spec, size_t head,
                    const Pretrained& pretrained) {
  const Names heads = head_variables(spec, head);
  const StoredTypes& stored = pretrained.checkpoint.types();
  const Variables resized = extract(mismatches.misshapen, [&](const ModelVariable& variable) {
    VariableSpec for_any_classes{variable.name, variable.shape};
    for_any_classes.shape.back() = kAnySize;
    const Shape& shape = stored.at(variable.name).shape;
    return heads.contains(variable.name) && shape != variable.shape && for_any_classes.fits(shape);
  });
  if (!resized.empty()) {
    log_info("The checkpoint has {} and the dataset {}, so the head is initialized afresh: {}",
             count_of(stored_sizes(*spec.model, stored).classes[head], "class"),
             with_commas(spec.classes[head]), layers_of(resized));
  }

  // PyTorch's weights are often published without a head, and never bring Slim's auxiliary one.
  if (!pretrained.is_imported) return;
  const Variables absent = extract(mismatches.missing, [&](const ModelVariable& variable) {
    return heads.contains(variable.name) || is_auxiliary(variable.name);
  });
  if (!absent.empty()) {
    log_info("The imported weights lack a head, which is initialized afresh: {}",
             scopes_of(absent, variables_of(spec)));
  }
}

// Empty, unless the variable is a first kernel that differs in its channels alone.
std::string advice_for_channels(const ModelVariable& kernel, const CheckpointReader& checkpoint) {
  const Shape& stored = checkpoint.types().at(kernel.name).shape;
  Shape shape = kernel.shape;
  if (shape.size() != 4 || stored.size() != 4) return "";
  const int64_t channels = std::exchange(shape[2], stored[2]);
  if (shape != stored) return "";
  if (channels == 3 && stored[2] == 1) {
    return "It was trained on gray pictures: add --use_grayscale";
  }
  if (channels == 1 && stored[2] == 3) return "It was trained in colour: drop --use_grayscale";
  return "";
}

std::string advice_for(const Mismatches& mismatches, const Variables& variables, const Model& model,
                       const Pretrained& pretrained, const FineTuningOptions& options) {
  if (2 * (mismatches.missing.size() + mismatches.misshapen.size()) > variables.size()) {
    return fmt::format("Most variables differ. Check {}, and the width in it{}", flag_of(model),
                       what_it_holds(pretrained.checkpoint));
  }
  std::vector<std::string> sentences;
  Variables differing = mismatches.misshapen;
  if (!differing.empty()) {
    if (auto advice = advice_for_channels(differing.front(), pretrained.checkpoint);
        !advice.empty()) {
      sentences.push_back(std::move(advice));
      differing.erase(differing.begin());
    }
  }
  const bool only_lacks = differing.empty();
  differing.insert(differing.end(), mismatches.missing.begin(), mismatches.missing.end());
  if (!differing.empty()) {
    std::vector<std::string> scopes = split_list(options.exclude_scopes);
    scopes.push_back(scopes_of(differing, variables));
    sentences.push_back(fmt::format(
        "To train what differs afresh, use {}--checkpoint_exclude_scopes={}",
        only_lacks ? "--ignore_missing_vars or " : "", shell_quoted(join(scopes, ","))));
  }
  return join(sentences, ". ");
}

bool depends_on_image_size(const ModelVariable& variable, ModelSpec spec) {
  spec.image_size = {2 * spec.image_size.height, 2 * spec.image_size.width};
  try {
    const Variables larger = variables_of(spec);
    const auto same = std::ranges::find(larger, variable.name, &ModelVariable::name);
    return same != larger.end() && same->shape != variable.shape;
  } catch (const Error&) {
    return false;  // A model file need not fit that size.
  }
}

void check_fit(const Variables& wanted, const ModelSpec& spec, const Pretrained& pretrained,
               const FineTuningOptions& options) {
  const CheckpointReader& checkpoint = pretrained.checkpoint;
  Mismatches mismatches = find_mismatches(wanted, checkpoint);
  if (!wanted.empty() && mismatches.missing.size() == wanted.size()) {
    fail("{}It has none of this model's variables. Check {}{}", describe(mismatches, checkpoint),
         flag_of(*spec.model), what_it_holds(checkpoint));
  }
  allow_missing_own_layers(mismatches, spec);
  for (size_t head = 0; head < spec.heads(); ++head) {
    allow_new_head(mismatches, spec, head, pretrained);
  }
  if (options.ignore_missing_vars) {
    for (const ModelVariable& variable : std::exchange(mismatches.missing, {})) {
      log_warning("Variable {} missing in checkpoint {}", variable.name,
                  checkpoint.prefix().string());
    }
  }
  if (mismatches.empty()) return;
  const bool size_matters =
      !mismatches.misshapen.empty() && depends_on_image_size(mismatches.misshapen.front(), spec);
  fail("{}{}{}", describe(mismatches, checkpoint),
       size_matters ? "To keep it, use the --train_image_size that it was trained at. " : "",
       advice_for(mismatches, wanted, *spec.model, pretrained, options));
}

// A scope may also name what only the checkpoint has, such as global_step or the rest of a network
// that a model file cuts off. That is never restored.
Names excluded_from(const CheckpointReader& checkpoint, const Variables& variables,
                    const std::string& exclude_scopes) {
  std::vector<std::string> scopes = split_list(exclude_scopes);
  std::erase_if(scopes, [&](const std::string& scope) {
    const auto is_in_scope = [&](const std::string& name) { return name.starts_with(scope); };
    return std::ranges::any_of(std::views::keys(checkpoint.types()), is_in_scope) &&
           std::ranges::none_of(variables, is_in_scope, &ModelVariable::name);
  });
  return excluded_variables(variables, join(scopes, ","));
}

}  // namespace

Names head_variables(ModelSpec spec, size_t head) {
  const Variables variables = variables_of(spec);
  ++spec.classes[head];
  const Variables with_one_more = variables_of(spec);
  Names heads;
  for (size_t k = 0; k < variables.size(); ++k) {
    if (variables[k].shape != with_one_more[k].shape) heads.insert(variables[k].name);
  }
  return heads;
}

NamedTensors take_pretrained(const ModelSpec& spec, const Pretrained& pretrained,
                             const FineTuningOptions& options) {
  const CheckpointReader& checkpoint = pretrained.checkpoint;
  log_info("Fine-tuning from {}", checkpoint.prefix().string());
  Variables variables = variables_of(spec);
  const Names excluded = excluded_from(checkpoint, variables, options.exclude_scopes);
  std::erase_if(variables, [&](const auto& variable) { return excluded.contains(variable.name); });
  check_fit(variables, spec, pretrained, options);

  NamedTensors tensors;
  for (const ModelVariable& variable : variables) {
    const auto stored = checkpoint.types().find(variable.name);
    if (stored == checkpoint.types().end() || stored->second.shape != variable.shape) continue;
    tensors[variable.name] = checkpoint.read(variable.name);
  }
  if (tensors.empty()) {
    fail_usage(
        "nothing would be restored from {}. Name only the layers to train afresh in "
        "--checkpoint_exclude_scopes, or drop --checkpoint_path",
        checkpoint.prefix().string());
  }
  return tensors;
}

}  // namespace tic
