#include "tasks/metrics.h"

#include <algorithm>
#include <cctype>

namespace tic {

Metric overall_score(const std::vector<HeadMetrics>& heads) {
  if (heads.size() == 1) return heads.front().score();
  double sum = 0;
  for (const HeadMetrics& head : heads) sum += head.score().value;
  return {kMeanScore, sum / heads.size()};
}

std::string in_words(std::string_view name) {
  if (name == kCocoMap) return "COCO mAP";
  std::string words(name);
  std::ranges::replace(words, '_', ' ');
  return words;
}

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
