#include "io/detection/yolo.h"

#include <algorithm>
#include <cmath>
#include <sstream>

#include "base/error.h"
#include "base/text.h"
#include "io/text/labels.h"
#include "io/text/unicode.h"
#include "io/text/yaml.h"

namespace tic {
namespace {

constexpr size_t kNumbersOfABox = 4;

std::vector<double> numbers_on(const std::string& line, const std::string& place) {
  std::vector<double> numbers;
  std::istringstream words(line);
  for (std::string word; words >> word;) {
    const std::optional<double> number = parse_number<double>(word);
    if (!number) {
      fail("{}: \"{:.40}\" is not a number. Write a box as: class x y width height", place, word);
    }
    numbers.push_back(*number);
  }
  return numbers;
}

StoredBox box_around(std::span<const double> points) {
  StoredBox box{points[1], points[0], points[1], points[0]};
  for (size_t k = 2; k < points.size(); k += 2) {
    box = {std::min(box.ymin, points[k + 1]), std::min(box.xmin, points[k]),
           std::max(box.ymax, points[k + 1]), std::max(box.xmax, points[k])};
  }
  return box;
}

StoredBox box_of_row(std::span<const double> row, bool has_key_points, const std::string& place) {
  if (row.size() == kNumbersOfABox || (has_key_points && row.size() > kNumbersOfABox)) {
    return {row[1] - row[3] / 2, row[0] - row[2] / 2, row[1] + row[3] / 2, row[0] + row[2] / 2};
  }
  if (row.size() > kNumbersOfABox && row.size() % 2 == 0) return box_around(row);
  fail("{}: the row has {}. Write a box as: class x y width height", place,
       count_of(std::ssize(row) + 1, "number"));
}

std::vector<std::string> texts_in(const YamlNode& node) {
  if (node.kind == YamlNode::Kind::kText) return {node.text};
  std::vector<std::string> texts(node.items.size());
  std::ranges::transform(node.items, texts.begin(), &YamlNode::text);
  return texts;
}

std::vector<std::string> class_names_in(const YamlNode& names, const fs::path& file) {
  if (names.kind != YamlNode::Kind::kMap) return texts_in(names);
  std::vector<std::string> by_number(names.items.size());
  for (const YamlNode& item : names.items) {
    const std::optional<size_t> number = parse_number<size_t>(item.key);
    if (!number || *number >= by_number.size()) {
      fail("{}, line {}: the class {} is out of turn. Number the names from 0, with no gaps",
           file.string(), item.line, item.key);
    }
    by_number[*number] = item.text;
  }
  return by_number;
}

}  // namespace

std::vector<YoloObject> read_yolo_labels(const fs::path& file, bool has_key_points) {
  std::vector<YoloObject> objects;
  int number = 0;
  for (const std::string& line : split_lines(decode_text(read_file(file), file.string()))) {
    const std::string place = fmt::format("{}, line {}", file.string(), ++number);
    const std::vector<double> row = numbers_on(line, place);
    if (row.empty()) continue;
    if (row[0] < 0 || row[0] >= kMaxClasses || row[0] != std::floor(row[0])) {
      fail("{}: the class is {}. Make it a whole number, from 0", place, row[0]);
    }
    objects.push_back({number, static_cast<int32_t>(row[0]),
                       box_of_row(std::span(row).subspan(1), has_key_points, place)});
  }
  return objects;
}

std::optional<YoloDescription> read_yolo_description(const fs::path& file) {
  const InputFile input(file);
  const YamlNode top =
      parse_yaml(input.read(0, std::min(input.size(), kMaxYamlBytes + 1)), file.string());
  const YamlNode* names = top.find("names");
  if (names == nullptr || names->items.empty()) return std::nullopt;

  YoloDescription description{.names = class_names_in(*names, file),
                              .has_key_points = top.find("kpt_shape") != nullptr};
  if (const YamlNode* root = top.find("path")) description.root = root->text;
  for (const char* split : {"train", "val", "valid", "validation", "test"}) {
    const YamlNode* places = top.find(split);
    if (places != nullptr && !texts_in(*places).empty())
      description.splits[split] = texts_in(*places);
  }
  return description;
}

}  // namespace tic
