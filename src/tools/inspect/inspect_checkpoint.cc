#include <optional>

#include "base/log.h"
#include "base/text.h"
#include "io/downloads/locate.h"
#include "step/names.h"
#include "tools/inspect/inspect_parts.h"
#include "tools/text_table.h"

namespace tic {
namespace {

using Json = nlohmann::ordered_json;

// An index alone is enough for the list, so values that cannot be read get only a warning.
std::optional<int64_t> step_if_readable(const CheckpointReader& checkpoint) {
  const StoredTypes& types = checkpoint.types();
  try {
    if (types.contains(kGlobalStep)) return global_step_of(checkpoint);
    if (!types.empty()) checkpoint.read(types.begin()->first);
  } catch (const Error& error) {
    log_warning("The tensors can be listed but not read, as {}", error.what());
  }
  return std::nullopt;
}

}  // namespace

// As stored, and not as imported, so that it also serves for weights that no model here takes.
Description describe_checkpoint(const std::string& checkpoint_path) {
  const CheckpointReader checkpoint(locate_checkpoint(checkpoint_path).prefix());
  const std::optional<int64_t> step = step_if_readable(checkpoint);
  Json json = {{"checkpoint", checkpoint.prefix().string()},
               {"global_step", step ? Json(*step) : Json()},
               {"tensors", Json::array()}};

  std::vector<TableRow> rows = {{"Tensor", "Type", "Shape", "Values"}};
  int64_t values = 0;
  for (const auto& [name, type] : checkpoint.types()) {
    values += type.elements();
    rows.push_back(
        {name, to_string(type.dtype), to_string(type.shape), with_commas(type.elements())});
    json["tensors"].push_back(
        {{"name", name}, {"shape", type.shape}, {"dtype", to_string(type.dtype)}});
  }
  std::string text = text_table(rows, 3);
  text += fmt::format("\nCheckpoint:  {}\n", checkpoint.prefix().string());
  text += fmt::format("Tensors:     {}, with {}\n", with_commas(checkpoint.types().size()),
                      count_of(values, "value"));
  if (step) text += fmt::format("Global step: {}\n", with_commas(*step));
  return {text, json};
}

}  // namespace tic
