#include "data/datasets/record_example.h"

#include <algorithm>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text.h"
#include "data/datasets/boxes/record_objects.h"
#include "io/pictures/picture_headers.h"
#include "io/records/example.h"
#include "io/text/quoting.h"

namespace tic {
namespace {

using Keys = std::span<const std::string_view>;

// Slim's come first.
constexpr std::string_view kImageKeys[] = {"image/encoded", "image"};
constexpr std::string_view kLabelKeys[] = {"image/class/label", "label"};
constexpr std::string_view kHeightKeys[] = {"image/height", "height", "image_height"};
constexpr std::string_view kWidthKeys[] = {"image/width", "width", "image_width"};
constexpr std::string_view kNameKeys[] = {"image/filename", "file_name", "filename", "image_name"};

constexpr size_t kMaxNameLengthShown = 200;

template <typename T>
const T* first_value(const Example& example, Keys keys) {
  for (const std::string_view key : keys) {
    if (const T* value = single_value<T>(example, key)) return value;
  }
  return nullptr;
}

// A record may hold any bytes, and a message must stay one readable line.
std::string printable(std::string_view text) {
  const std::string quoted = quote(text.substr(0, kMaxNameLengthShown));
  return quoted.substr(1, quoted.size() - 2);
}

std::string stored_name(const Example& example) {
  const auto* name = first_value<std::string>(example, kNameKeys);
  return name != nullptr ? printable(*name) : "";
}

std::string list_keys(const Example& example) {
  std::vector<std::string> keys;
  for (const auto& [name, feature] : example) keys.push_back(printable(name));
  return keys.empty() ? "none" : join(keys, ", ");
}

// An empty list may have any type. Floats are labels only as a 0/1 vector.
std::optional<std::vector<int64_t>> label_numbers(const Feature& feature) {
  if (const auto* integers = std::get_if<std::vector<int64_t>>(&feature)) return *integers;
  if (std::visit([](const auto& values) { return values.empty(); }, feature)) {
    return std::vector<int64_t>();
  }
  const auto* floats = std::get_if<std::vector<float>>(&feature);
  const auto is_bit = [](float value) { return value == 0 || value == 1; };
  if (floats == nullptr || floats->size() < 2 || !std::ranges::all_of(*floats, is_bit)) {
    return std::nullopt;
  }
  return std::vector<int64_t>(floats->begin(), floats->end());
}

bool is_marked_as_tags(const Example& example, std::string_view key) {
  const auto mark = example.find(kTagKeysKey);
  if (mark == example.end()) return false;
  const auto* keys = std::get_if<std::vector<std::string>>(&mark->second);
  return keys != nullptr && std::ranges::count(*keys, key) > 0;
}

class ParsedRecord {
 public:
  ParsedRecord(const Record& record, RecordLocation location) : location_(location) {
    std::optional<Example> parsed = parse_example(record.data);
    if (parsed) example_ = std::move(*parsed);
    if (!record.is_intact) refuse("the record is damaged: its checksum is wrong");
    if (!parsed) refuse("the record is not a tf.train.Example");
  }

  const Example& example() const { return example_; }

  const std::string& picture(const RecordKeys& keys) const {
    const std::string_view given = keys.image;
    const Keys tried = given.empty() ? kImageKeys : Keys(&given, 1);
    if (const auto* bytes = first_value<std::string>(example_, tried)) return *bytes;
    refuse_keys(tried, "one picture", "image_key");
  }

  StoredLabel label(std::string_view given) const {
    if (given == kObjectsKey)
      return {.names = {serialize_objects(example_, stored_name(example_))}};
    const Keys tried = given.empty() ? kLabelKeys : Keys(&given, 1);
    // One integer wins over a list under an earlier key.
    const auto is_single = [&](auto key) { return single_value<int64_t>(example_, key); };
    const auto single = std::ranges::find_if(tried, is_single);
    const bool prefers_single = single != tried.end() && !example_.contains(kTagKeysKey);
    for (const std::string_view key : prefers_single ? Keys(single, 1) : tried) {
      const auto feature = example_.find(key);
      if (feature == example_.end()) continue;
      if (auto numbers = label_numbers(feature->second)) {
        return {.numbers = std::move(*numbers),
                .form = is_marked_as_tags(example_, key) ? LabelForm::kTagIds : LabelForm::kPlain};
      }
    }
    refuse_keys(tried, "one integer or a list of them",
                given.empty() ? "label_key" : "label_key, or as a head's label");
  }

  [[noreturn]] void refuse(const std::string& reason) const {
    throw BadExample(with_stored_name(location_.text(), stored_name(example_)) + ": " + reason);
  }

 private:
  [[noreturn]] void refuse_keys(Keys keys, std::string_view content, std::string_view flag) const {
    const bool exists = std::ranges::any_of(keys, [&](auto key) { return example_.contains(key); });
    refuse(fmt::format(
        "{} should hold {}, but {}. The record's keys are: {}. Name the right one with --{}",
        join({keys.begin(), keys.end()}, " or "), content,
        exists ? "holds something else" : "is missing", list_keys(example_), flag));
  }

  RecordLocation location_;
  Example example_;
};

// Zero if it is unknown or absurd.
int side_length(const Example& example, Keys keys, int usual) {
  constexpr int64_t kMaxSide = 1 << 20;
  const auto* stored = first_value<int64_t>(example, keys);
  if (stored == nullptr) return usual;
  return *stored >= 1 && *stored <= kMaxSide ? static_cast<int>(*stored) : 0;
}

// Any stated format but raw is ignored, as in Slim: a picture's own bytes say what it is. With none
// stated, bytes that are no picture file are bare pixels if they fill the record's size.
std::optional<RawImageShape> raw_shape(const ParsedRecord& record, std::string_view bytes,
                                       RawImageShape usual) {
  const auto* format = single_value<std::string>(record.example(), "image/format");
  const bool says_raw = format != nullptr && (*format == "raw" || *format == "RAW");
  if (!says_raw && (format != nullptr || !picture_format(bytes).empty())) return std::nullopt;

  const int height = side_length(record.example(), kHeightKeys, usual.height);
  const int width = side_length(record.example(), kWidthKeys, usual.width);
  const int64_t pixels = int64_t{height} * width;
  for (const int channels : {1, 3}) {
    if (pixels > 0 && bytes.size() == pixels * channels) {
      return RawImageShape{height, width, channels};
    }
  }
  if (!says_raw) return std::nullopt;
  if (pixels == 0) {
    record.refuse("the picture is raw, but image/height and image/width do not give its size");
  }
  record.refuse(fmt::format(
      "the picture is raw, but {} do not make {} x {} grey or RGB pixels. Correct image/format, "
      "image/height or image/width",
      count_of(bytes.size(), "byte"), height, width));
}

}  // namespace

bool is_usual_label_key(std::string_view key) { return std::ranges::count(kLabelKeys, key) > 0; }

std::string RecordLocation::text() const {
  return fmt::format("{}, record {}", shard.string(), number);
}

StoredLabel stored_label(const Record& record, RecordLocation location, const RecordKeys& keys) {
  const ParsedRecord parsed(record, location);
  parsed.picture(keys);
  return parsed.label(keys.labels.front());
}

UnpackedRecord unpack_record(const Record& record, RecordLocation location, const RecordKeys& keys,
                             std::optional<RawImageShape> usual_shape) {
  const ParsedRecord parsed(record, location);
  const std::string& bytes = parsed.picture(keys);
  EncodedExample example{.bytes = bytes,
                         .raw = raw_shape(parsed, bytes, usual_shape.value_or(RawImageShape())),
                         .stored_name = stored_name(parsed.example())};
  if (const auto* hash = single_value<int64_t>(parsed.example(), kSourceHashKey)) {
    example.source_hash = *hash;
  }
  std::vector<StoredLabel> labels;
  labels.reserve(keys.labels.size());
  for (const std::string& key : keys.labels) labels.push_back(parsed.label(key));
  return {std::move(example), std::move(labels)};
}

}  // namespace tic
