#include "tools/report/history.h"

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "io/text/unicode.h"

namespace tic {
namespace {

using Json = nlohmann::json;

std::optional<double> number_in(const Json& object, const char* key) {
  const auto found = object.find(key);
  if (found == object.end() || !found->is_number()) return std::nullopt;
  return found->get<double>();
}

struct Moment {
  double step;
  double epoch;

  CurvePoint with(double value) const { return {step, epoch, value, value, value}; }
};

void add_numbers(const Json& object, Moment moment, History::Curves& curves) {
  for (const auto& [key, value] : object.items()) {
    if (key == "step" || key == "epoch" || !value.is_number()) continue;
    curves[key].push_back(moment.with(value));
  }
}

void add_line(const Json& line, Moment moment, History& history) {
  add_numbers(line, moment, history.curves);
  for (const Json& head : line.value("heads", Json::array())) {
    if (!head.contains("name") || !head["name"].is_string()) continue;
    add_numbers(head, moment, history.heads[head["name"]]);
  }
}

}  // namespace

History parse_history(std::string_view contents) {
  History history;
  for (const std::string& text : split_lines(decode_if_marked(contents))) {
    if (trim(text).empty()) continue;
    const Json line = Json::parse(text, nullptr, /*allow_exceptions=*/false);
    if (const std::optional<double> step = number_in(line, "step")) {
      add_line(line, {*step, number_in(line, "epoch").value_or(0)}, history);
    } else {
      ++history.unreadable_lines;
    }
  }
  return history;
}

}  // namespace tic
