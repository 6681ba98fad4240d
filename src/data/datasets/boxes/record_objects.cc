#include "data/datasets/boxes/record_objects.h"

#include <algorithm>

#include "base/error.h"

namespace tic {
namespace {

const std::string kOfObjects = "image/object/";
constexpr const char* kObjectFeatures[] = {"bbox/ymin",   "bbox/xmin",  "bbox/ymax", "bbox/xmax",
                                           "class/label", "class/text", "difficult", "is_crowd",
                                           "area",        "weight"};
constexpr const char* kPictureName = "name";

class ObjectLists {
 public:
  explicit ObjectLists(const Example& example) : example_(example) {
    for (const char* corner : std::span(kObjectFeatures).first(4)) {
      count_ = std::max(count_, length_of(corner));
    }
  }

  size_t count() const { return count_; }

  // A value for each box, or none at all.
  template <typename T>
  std::vector<T> optional(const char* key) const {
    if (length_of(key) == 0) return {};
    return required<T>(key);
  }

  template <typename T>
  std::vector<T> required(const char* key) const {
    if (length_of(key) != count_) {
      fail("{}{} has {} values for {} boxes", kOfObjects, key, length_of(key), count_);
    }
    if (count_ == 0) return {};
    const auto* values = std::get_if<std::vector<T>>(&example_.at(key));
    if (values == nullptr) fail("{}{} holds the wrong type of value", kOfObjects, key);
    return *values;
  }

 private:
  size_t length_of(const char* key) const {
    const auto feature = example_.find(key);
    if (feature == example_.end()) return 0;
    return std::visit([](const auto& values) { return values.size(); }, feature->second);
  }

  const Example& example_;
  size_t count_ = 0;
};

std::vector<RecordObject> objects_in(const ObjectLists& lists) {
  const auto ymin = lists.required<float>("bbox/ymin");
  const auto xmin = lists.required<float>("bbox/xmin");
  const auto ymax = lists.required<float>("bbox/ymax");
  const auto xmax = lists.required<float>("bbox/xmax");
  const auto texts = lists.optional<std::string>("class/text");
  const auto ids = texts.empty() ? lists.required<int64_t>("class/label")
                                 : lists.optional<int64_t>("class/label");
  const auto difficult = lists.optional<int64_t>("difficult");
  const auto crowds = lists.optional<int64_t>("is_crowd");
  const auto areas = lists.optional<float>("area");
  for (const float weight : lists.optional<float>("weight")) {
    if (weight != 1) fail("{}weight is {}, and only 1 is supported", kOfObjects, weight);
  }

  std::vector<RecordObject> objects(lists.count());
  for (size_t k = 0; k < objects.size(); ++k) {
    objects[k].box = {ymin[k],
                      xmin[k],
                      ymax[k],
                      xmax[k],
                      !difficult.empty() && difficult[k] != 0,
                      !crowds.empty() && crowds[k] != 0,
                      areas.empty() ? 0 : areas[k]};
    if (!ids.empty()) objects[k].id = ids[k];
    if (!texts.empty()) objects[k].text = texts[k];
  }
  return objects;
}

}  // namespace

bool has_objects(const Example& example) {
  return example.contains(kOfObjects + kObjectFeatures[0]);
}

std::string serialize_objects(const Example& example, const std::string& name) {
  Example kept = {{kPictureName, std::vector{name}}};
  for (const char* key : kObjectFeatures) {
    if (const auto found = example.find(kOfObjects + key); found != example.end()) {
      kept[key] = found->second;
    }
  }
  return serialize_example(kept);
}

RecordObjects parse_objects(std::string_view serialized) {
  const Example example = parse_example(serialized).value();
  RecordObjects found{*single_value<std::string>(example, kPictureName)};
  try {
    found.objects = objects_in(ObjectLists(example));
  } catch (const Error& error) {
    found.problem = error.what();
  }
  return found;
}

}  // namespace tic
