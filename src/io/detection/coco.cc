#include "io/detection/coco.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/error.h"
#include "base/process/activity.h"
#include "base/text.h"
#include "io/text/json_file.h"
#include "io/text/unicode.h"

namespace tic {
namespace {

// Collects the plain values of each entry of the file's lists. nlohmann's own filter takes a time
// that grows with the square of a list's length.
class CocoReader final : public nlohmann::json::json_sax_t {
 public:
  CocoReader(std::string file, CocoNeed need) : file_(std::move(file)), need_(need) {}

  CocoInstances instances;

  bool null() override { return true; }
  bool boolean(bool value) override { return keep(value); }
  bool number_integer(number_integer_t value) override { return keep(value); }
  bool number_unsigned(number_unsigned_t value) override { return keep(value); }
  bool number_float(number_float_t value, const string_t& /*text*/) override { return keep(value); }
  bool string(string_t& value) override { return keep(value); }
  bool binary(binary_t& /*value*/) override { return true; }

  bool start_object(size_t /*size*/) override { return descend(1); }
  bool start_array(size_t /*size*/) override { return descend(1); }
  bool end_array() override { return descend(-1); }
  bool end_object() override {
    if (depth_ == kDepthOfEntries) finish_entry();
    return descend(-1);
  }

  bool key(string_t& name) override {
    if (depth_ == kDepthOfEntries) key_ = name;
    if (depth_ != 1) return true;
    list_ = name;
    entries_ = 0;
    return true;
  }

  bool parse_error(size_t /*position*/, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    fail_as_not_json(file_, error);
  }

 private:
  static constexpr int64_t kDepthOfEntries = 3;

  bool descend(int levels) {
    depth_ += levels;
    return true;
  }

  template <typename Value>
  bool keep(const Value& value) {
    if (depth_ == kDepthOfEntries) entry_[key_] = value;
    if (depth_ == kDepthOfEntries + 1 && key_ == "bbox") bbox_.push_back(value);
    return true;
  }

  void finish_entry() {
    const Activity activity("reading COCO's entry", ++entries_);
    if (list_ == "images") {
      instances.pictures.push_back(
          {picture_id("id"), text("file_name"), side("height"), side("width")});
    } else if (list_ == "annotations") {
      instances.objects.push_back({picture_id("image_id"), id("category_id"), box()});
    } else if (list_ == "categories") {
      instances.categories.push_back({id("id"), text("name")});
    }
    entry_.clear();
    bbox_.clear();
  }

  StoredBox box() {
    if (need_ == CocoNeed::kArea) {
      return {.area = field("area", &nlohmann::json::is_number, "a number")};
    }
    if (bbox_.size() != 4 || !std::ranges::all_of(bbox_, &nlohmann::json::is_number)) {
      if (!bbox_.empty()) entry_["bbox"] = bbox_;
      refuse("bbox", "four numbers: x, y, width and height");
    }
    const double x = bbox_[0];
    const double y = bbox_[1];
    return {.ymin = y,
            .xmin = x,
            .ymax = y + bbox_[3].get<double>(),
            .xmax = x + bbox_[2].get<double>(),
            .is_crowd = entry_["iscrowd"] == 1 || entry_["iscrowd"] == true,
            .area = entry_["area"].is_number() ? entry_["area"].get<double>() : 0};
  }

  std::string picture_id(const char* name) {
    return entry_[name].is_string() ? text(name) : std::to_string(id(name));
  }

  // pandas writes 7 as 7.0, and some tools as "7".
  int64_t id(const char* name) {
    if (entry_[name].is_string()) {
      if (const auto written = parse_number<int64_t>(text(name))) return *written;
    }
    const nlohmann::json& number = field(name, &nlohmann::json::is_number, "a whole number");
    if (!number.is_number_float()) return number;
    const double value = number;
    if (value != std::floor(value) || std::abs(value) > 0x1p53) refuse(name, "a whole number");
    return static_cast<int64_t>(value);
  }

  std::string text(const char* name) { return field(name, &nlohmann::json::is_string, "text"); }

  double side(const char* name) {
    const double pixels = field(name, &nlohmann::json::is_number, "a number");
    if (pixels <= 0) refuse(name, "above 0");
    return pixels;
  }

  const nlohmann::json& field(const char* name, bool (nlohmann::json::*is_right)() const noexcept,
                              const char* kind) {
    if (!(entry_[name].*is_right)()) refuse(name, kind);
    return entry_[name];
  }

  [[noreturn]] void refuse(const char* name, const char* kind) {
    const nlohmann::json& found = entry_[name];
    fail(R"({}: "{}" of entry {} in "{}" is {}, and must be {}. Mend it, or download it again)",
         file_, name, entries_, list_, found.is_null() ? "missing" : found.dump(), kind);
  }

  std::string file_;
  CocoNeed need_;
  int64_t depth_ = 0;
  std::string list_;
  int64_t entries_ = 0;
  std::string key_;
  nlohmann::json entry_ = nlohmann::json::object();
  std::vector<nlohmann::json> bbox_;
};

}  // namespace

CocoInstances read_coco_instances(const fs::path& file, CocoNeed need) {
  CocoReader reader(file.string(), need);
  nlohmann::json::sax_parse(decode_text(read_file(file), file.string()), &reader);
  const CocoInstances& found = reader.instances;
  if (found.pictures.empty() || found.categories.empty()) {
    fail("{} lacks entries in \"{}\". It must be one of COCO's instances_*.json", file.string(),
         found.pictures.empty() ? "images" : "categories");
  }
  if (found.objects.empty()) {
    fail("{} lacks entries in \"annotations\", as COCO's test sets do. Take a split that has some",
         file.string());
  }
  return std::move(reader.instances);
}

}  // namespace tic
