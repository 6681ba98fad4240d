#include "models/pretrained/mismatches.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "models/pretrained/recognition.h"
#include "models/ssd/ssd_model.h"

namespace tic {
namespace {

// MobilenetV1/Logits, of MobilenetV1/Logits/Conv2d_1c_1x1/weights. A detector's names have one more
// scope in front.
std::string second_scope_of(const std::string& name) {
  const size_t first =
      name.find('/', name.starts_with(kExtractorScope) ? kExtractorScope.size() : 0);
  return name.substr(0, name.find('/', first + 1));
}

}  // namespace

Mismatches find_mismatches(const std::vector<ModelVariable>& variables,
                           const CheckpointReader& checkpoint) {
  Mismatches mismatches;
  for (const ModelVariable& variable : variables) {
    const auto stored = checkpoint.types().find(variable.name);
    if (stored == checkpoint.types().end()) {
      mismatches.missing.push_back(variable);
    } else if (stored->second != floats(variable.shape)) {
      mismatches.misshapen.push_back(variable);
    }
  }
  return mismatches;
}

std::vector<std::string> mismatch_lines(const Mismatches& mismatches,
                                        const CheckpointReader& checkpoint) {
  std::vector<std::string> lines;
  lines.reserve(mismatches.misshapen.size() + mismatches.missing.size());
  for (const ModelVariable& variable : mismatches.misshapen) {
    lines.push_back(fmt::format("{} is {} in the checkpoint, but {} in the model", variable.name,
                                to_string(checkpoint.types().at(variable.name)),
                                to_string(floats(variable.shape))));
  }
  for (const ModelVariable& variable : mismatches.missing) {
    lines.push_back(variable.name + " is not in the checkpoint");
  }
  return lines;
}

std::string describe(const Mismatches& mismatches, const CheckpointReader& checkpoint) {
  constexpr size_t kMaxLines = 6;
  std::vector<std::string> lines = mismatch_lines(mismatches, checkpoint);
  if (const size_t count = lines.size(); count > kMaxLines) {
    lines.resize(kMaxLines);
    lines.back() = fmt::format("and {} more", count - kMaxLines + 1);
  }
  return fmt::format("{} does not fit this model:\n  {}\n", checkpoint.prefix().string(),
                     join(lines, "\n  "));
}

std::string scopes_of(const std::vector<ModelVariable>& some,
                      const std::vector<ModelVariable>& all) {
  std::set<std::string> scopes;
  for (const ModelVariable& variable : some) {
    const std::string scope = second_scope_of(variable.name);
    // They are plain prefixes, so Conv2d_1 would also catch Conv2d_10.
    const bool catches_others = std::ranges::any_of(all, [&](const ModelVariable& other) {
      return other.name.starts_with(scope) && second_scope_of(other.name) != scope;
    });
    scopes.insert(catches_others ? scope + "/" : scope);
  }
  return join({scopes.begin(), scopes.end()}, ",");
}

std::string flag_of(const Model& model) {
  if (model.file == nullptr) return "--model_name";
  return fmt::format("--{}={}", model.file->kind->flag, model.file->path);
}

std::string what_it_holds(const CheckpointReader& checkpoint) {
  const auto [model, is_exact] = recognise_model(checkpoint.types());
  return is_exact ? fmt::format(". The checkpoint is of --model_name={}", model->name) : "";
}

}  // namespace tic
