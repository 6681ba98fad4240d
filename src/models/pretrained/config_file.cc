#include "models/pretrained/config_file.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/image_size.h"
#include "io/text/json_file.h"

namespace tic {

ConfigFile::ConfigFile(fs::path path) : path_(std::move(path)), json_(read_json_object(path_)) {}

ConfigFile ConfigFile::under(const std::string& pointer) const {
  if (!at(pointer).is_object()) refuse(pointer);
  ConfigFile part = *this;
  part.root_ += pointer;
  return part;
}

nlohmann::json ConfigFile::at(const std::string& pointer) const {
  const nlohmann::json::json_pointer place(root_ + pointer);
  return json_.contains(place) ? json_.at(place) : nlohmann::json();
}

std::optional<double> ConfigFile::get_number(const std::string& pointer, double low,
                                             double high) const {
  const std::optional<double> number = get<double>(pointer);
  if (number && (*number < low || *number > high)) refuse(pointer);
  return number;
}

std::optional<int64_t> ConfigFile::get_side(const std::string& pointer) const {
  const std::optional<double> side = get_number(pointer, 1, kLongestImageSide);
  if (!side) return std::nullopt;
  if (*side != std::floor(*side)) refuse(pointer);
  return static_cast<int64_t>(*side);
}

std::optional<ChannelValues> ConfigFile::get_for_channels(const std::string& pointer,
                                                          double low) const {
  constexpr double kHighest = 65535;
  if (!has(pointer)) return std::nullopt;
  std::vector<double> numbers =
      at(pointer).is_number() ? std::vector{at(pointer).get<double>()}
                              : get<std::vector<double>>(pointer).value_or(std::vector<double>());
  if (numbers.size() == 1) numbers = std::vector(3, numbers.front());
  if (numbers.size() != 3 || std::ranges::min(numbers) < low ||
      std::ranges::max(numbers) > kHighest) {
    refuse(pointer);
  }
  return ChannelValues{numbers[0], numbers[1], numbers[2]};
}

void ConfigFile::refuse(const std::string& pointer) const {
  fail("{}: {} cannot be {}. Mend it, or download it again", path_.string(),
       (root_ + pointer).substr(1), at(pointer).dump());
}

}  // namespace tic
