#include "data/datasets/boxes/annotated_picture.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "base/error.h"
#include "base/folders.h"
#include "base/text.h"

namespace tic {
namespace {

// As shares of the picture's side. The Object Detection API draws the second line there too.
constexpr double kWithinRounding = 0.005;
constexpr double kMostOutside = 0.1;
constexpr int kBadBoxesNamed = 5;

std::string describe_box(int number, const StoredBox& box) {
  return fmt::format("box {} (x from {:g} to {:g}, y from {:g} to {:g})", number, box.xmin,
                     box.xmax, box.ymin, box.ymax);
}

double farthest_outside(Box box) {
  return std::max({-box.ymin, -box.xmin, box.ymax - 1, box.xmax - 1});
}

// Empty if it can be used.
std::string fault_of(Box box, const std::string& picture) {
  if (!std::isfinite(box.area())) return "is not made of numbers";
  if (box.height() < 0 || box.width() < 0) return "has its corners swapped";
  if (box.is_empty()) return "is empty";
  const bool is_outside =
      farthest_outside(box) > kMostOutside || intersection(box, formulas::kWholePicture).is_empty();
  return is_outside ? "lies outside " + picture : "";
}

}  // namespace

void AnnotatedPicture::add(const StoredBox& stored, int32_t label) {
  const auto [height, width] = size.value_or(Size{1, 1});
  const Box box{static_cast<float>(stored.ymin / height), static_cast<float>(stored.xmin / width),
                static_cast<float>(stored.ymax / height), static_cast<float>(stored.xmax / width)};
  const auto picture = [&] {
    return size
               ? fmt::format("the picture, which is {} wide and {} high", size->width, size->height)
               : "the picture, which runs from 0 to 1";
  };
  const int number = static_cast<int>(boxes.size()) + bad_boxes + 1;
  if (const std::string fault = fault_of(box, picture()); !fault.empty()) {
    if (++bad_boxes > kBadBoxesNamed) return;
    problem += problem.empty() ? location + ": " : "; ";
    problem += fmt::format("{} {}", describe_box(number, stored), fault);
    return;
  }
  if (farthest_outside(box) > kWithinRounding) {
    clipped.push_back(fmt::format("{}: {} reaches outside {}", location,
                                  describe_box(number, stored), picture()));
  }
  boxes.push_back({intersection(box, formulas::kWholePicture), label, stored.is_difficult ? 1 : 0,
                   stored.is_crowd ? 1 : 0, static_cast<float>(stored.area)});
}

int32_t class_called(const std::string& name, const LabelMap& map, const std::string& location) {
  if (const auto found = map.class_of_name.find(name); found != map.class_of_name.end()) {
    return found->second;
  }
  const auto keys = std::views::keys(map.class_of_name);
  fail("{}: the class \"{:.200}\" is not in {}, which has {}. Add it there, or correct the name",
       location, name, map.source, list_briefly({keys.begin(), keys.end()}));
}

LabelMap map_of_names(const std::vector<std::string>& names, const std::string& source) {
  LabelMap map{.source = source};
  for (int32_t id = 1; const std::string& name : names) map.add(id++, name);
  return map;
}

}  // namespace tic
