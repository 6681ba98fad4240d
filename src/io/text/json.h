#pragma once

#include <nlohmann/json.hpp>

#include <optional>
#include <string>

// JSON for reports, which keeps the order of its keys.
namespace tic {

using ReportJson = nlohmann::ordered_json;

// Likewise, but with floats, which print in their own shortest form.
using FloatJson = nlohmann::basic_json<nlohmann::ordered_map, std::vector, std::string, bool,
                                       int64_t, uint64_t, float>;

inline ReportJson or_null(std::optional<double> number) {
  return number ? ReportJson(*number) : ReportJson();
}

// Names and paths need not be valid UTF-8.
inline std::string json_text(const ReportJson& json) {
  return json.dump(-1, ' ', false, ReportJson::error_handler_t::replace);
}

inline std::string json_text(const FloatJson& json) {
  return json.dump(-1, ' ', false, FloatJson::error_handler_t::replace);
}

}  // namespace tic
