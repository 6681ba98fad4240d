#pragma once

#include <nlohmann/json.hpp>

#include <optional>
#include <string>

// JSON for reports, which keeps the order of its keys.
namespace tic {

using ReportJson = nlohmann::ordered_json;

inline ReportJson or_null(std::optional<double> number) {
  return number ? ReportJson(*number) : ReportJson();
}

// Names and paths need not be valid UTF-8.
inline std::string json_text(const ReportJson& json) {
  return json.dump(-1, ' ', false, ReportJson::error_handler_t::replace);
}

}  // namespace tic
