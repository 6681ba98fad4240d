#include "base/named.h"
#include "io/checkpoints/file_kinds.h"
#include "io/downloads/locate.h"
#include "models/pretrained/mismatches.h"
#include "run/plan/choices.h"
#include "run/plan/open_checkpoint.h"
#include "tools/inspect/inspect_parts.h"

namespace tic {

// An index alone is enough.
std::optional<Description> describe_fit(const InspectOptions& options, const DatasetInfo& data) {
  const CheckpointReader stored(locate_checkpoint(options.checkpoint_path).prefix());
  if (is_safetensors(stored.prefix())) return std::nullopt;
  const ModelSpec spec = training_spec_for(options.common, data);
  const CheckpointReader checkpoint = under_the_models_names(stored, *spec.model);
  const std::vector<ModelVariable> variables = variables_of(spec);
  const Mismatches mismatches = find_mismatches(variables, checkpoint);

  const size_t fitting = variables.size() - mismatches.missing.size() - mismatches.misshapen.size();
  Description description{fmt::format("Fit:           the checkpoint has {} of the model's {}\n",
                                      fitting, count_of(variables.size(), "variable"))};
  for (const std::string& line : mismatch_lines(mismatches, checkpoint)) {
    description.text += fmt::format("  {}\n", line);
  }
  description.json["fit"] = {{"variables", variables.size()},
                             {"fitting", fitting},
                             {"missing", names_of(mismatches.missing)},
                             {"other_shape", names_of(mismatches.misshapen)}};
  return description;
}

}  // namespace tic
