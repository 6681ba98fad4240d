#include "models/pretrained/model_card.h"

#include <algorithm>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "io/downloads/hub.h"
#include "io/text/unicode.h"
#include "io/text/yaml.h"

namespace tic {
namespace {

std::string text_or_list(const YamlNode* value) {
  if (value == nullptr) return "";
  std::vector<std::string> items;
  items.reserve(value->items.size());
  for (const YamlNode& item : value->items) items.push_back(item.text);
  return items.empty() ? value->text : join(items, " and ");
}

std::string start_of(const fs::path& path) {
  const InputFile file(path);
  return file.read(0, std::min(file.size(), kMaxYamlBytes));
}

}  // namespace

std::string licence_in(std::string_view model_card) {
  const std::vector<std::string> lines = split_lines(decode_if_marked(model_card));
  const auto is_fence = [](const std::string& line) { return trim(line) == "---"; };
  if (lines.empty() || !is_fence(lines.front())) return "";
  const auto end = std::find_if(lines.begin() + 1, lines.end(), is_fence);
  try {
    const YamlNode metadata = parse_yaml(join({lines.begin() + 1, end}, "\n"), "README.md");
    // The Hub's list of licences has "other" for those with a name of their own.
    const std::string own_name = text_or_list(metadata.find("license_name"));
    return own_name.empty() ? text_or_list(metadata.find("license")) : own_name;
  } catch (const Error&) {
    return "";  // The weights are of use without it.
  }
}

void log_licence(const CheckpointLocation& location, const std::string& checkpoint_path) {
  const std::optional<fs::path> card = location.model_card ? location.model_card() : std::nullopt;
  const std::string licence = card ? licence_in(start_of(*card)) : "";
  if (!licence.empty()) {
    log_info("Licence:   {}, by the model card of {}", licence, checkpoint_path);
  } else if (to_lower(checkpoint_path).starts_with(kHubScheme)) {
    log_info("Licence:   not known. See the page of {} on the Hub", checkpoint_path);
  }
}

}  // namespace tic
