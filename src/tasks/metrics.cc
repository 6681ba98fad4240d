#include "tasks/metrics.h"

#include <cctype>

namespace tic {

std::vector<TaggedValue> summaries_of(const std::vector<HeadMetrics>& heads) {
  std::vector<TaggedValue> values;
  const auto add = [&](const std::string& prefix, const HeadMetrics& head) {
    for (const auto& [name, value] : head.metrics) {
      std::string tag = prefix + std::string(name);
      tag[prefix.size()] = static_cast<char>(std::toupper(name.front()));
      values.push_back({tag, value});
    }
  };
  add("eval/", heads.front());
  if (heads.size() == 1) return values;
  for (const HeadMetrics& head : heads) add("eval/" + head.name + "/", head);
  return values;
}

}  // namespace tic
