#include "data/datasets/tar_samples.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "base/error.h"
#include "base/folders.h"
#include "base/text.h"
#include "data/datasets/dataset.h"
#include "data/datasets/listing.h"
#include "io/checkpoints/file_kinds.h"
#include "io/text/unicode.h"

namespace tic {
namespace {

using SampleJson = nlohmann::json;
using SampleMember = TarSample::Member;

// Extensions, and then keys of a .json file.
constexpr std::string_view kUsualLabelNames[] = {"cls",   "label",    "labels",
                                                 "class", "category", "tags"};
constexpr int64_t kMaxLabelFileBytes = int64_t{16} << 20;

bool is_picture_member(const SampleMember& member) {
  return has_picture_extension("." + member.extension) || member.extension == "img" ||
         member.extension == "image";
}

bool is_json_member(const SampleMember& member) {
  return member.extension == "json" || member.extension.ends_with(".json");
}

const SampleMember* member_called(const TarSample& sample, std::string_view extension) {
  const auto found = std::ranges::find(sample.members, extension, &SampleMember::extension);
  return found != sample.members.end() ? &*found : nullptr;
}

std::string as_extension(std::string_view key) {
  return to_lower(key.starts_with('.') ? key.substr(1) : key);
}

// WebDataset keeps names such as __meta__ for itself.
bool is_reserved_path(std::string_view path) {
  const std::string_view first = path.substr(0, path.find('/'));
  return first.size() >= 4 && first.starts_with("__") && first.ends_with("__");
}

void require_plain_tar(const InputFile& file) {
  if (starts_as_tar(file) || kind_of_file(file.path()) != FileKind::kArchive) return;
  fail(
      "{} is compressed. WebDataset shards are read in any order, so decompress them first, as "
      "gunzip does. Unpack any other archive, or give it to `convert` as --source",
      file.path().string());
}

std::vector<TarSample> group_members(const InputFile& file, int64_t max_files) {
  // Beyond this, the files of one key are no sample, and searching them would be slow.
  constexpr size_t kMaxMembers = 1000;
  require_plain_tar(file);
  std::vector<TarSample> samples;
  std::unordered_map<std::string, size_t> sample_of_key;
  for (int64_t at = 0, files = 0; files < max_files; ++files) {
    std::optional<TarEntry> entry = next_tar_entry(file, at);
    if (!entry) break;
    at = entry->end();
    const std::string& path = entry->path;
    const size_t base = path.rfind('/') + 1;
    const size_t dot = path.find('.', base);
    if (dot == std::string::npos || dot == base || is_reserved_path(path)) continue;

    std::string extension = to_lower(path.substr(dot + 1));
    const auto [known, is_new] = sample_of_key.try_emplace(path.substr(0, dot), samples.size());
    // A key may come again, for another sample.
    if (is_new || member_called(samples[known->second], extension) != nullptr) {
      known->second = samples.size();
      samples.emplace_back();
    }
    std::vector<SampleMember>& members = samples[known->second].members;
    if (members.size() == kMaxMembers) {
      fail(
          "{} has over {} files with the key {}, which is a name up to its first dot. Give each "
          "sample its own key, or unpack the archive if it is no WebDataset shard",
          file.path().string(), with_commas(kMaxMembers), known->first);
    }
    members.push_back({std::move(extension), std::move(*entry)});
  }
  return samples;
}

bool has_picture_member(const TarSample& sample) {
  return std::ranges::any_of(sample.members, is_picture_member);
}

std::string list_extensions(const TarSample& sample) {
  std::vector<std::string> extensions;
  extensions.reserve(sample.members.size());
  for (const SampleMember& member : sample.members) extensions.push_back(member.extension);
  return list_briefly(extensions);
}

[[noreturn]] void refuse_member(const SampleMember& member, std::string_view reason) {
  throw BadExample(fmt::format("its .{} file {}", member.extension, reason));
}

void require_contents(const SampleMember& member) {
  if (!member.entry.is_link) return;
  refuse_member(member, "is a link. Make the shard with tar --dereference --hard-dereference");
}

std::string text_of_member(const InputFile& file, const SampleMember& member) {
  require_contents(member);
  if (member.entry.size > kMaxLabelFileBytes) {
    refuse_member(member, "is over the limit for a label, " + format_bytes(kMaxLabelFileBytes));
  }
  const std::string bytes = file.read(member.entry.offset, member.entry.size);
  try {
    return std::string(trim(decode_text(bytes, member.extension)));
  } catch (const Error&) {
    refuse_member(member, "is not text. Write labels as text or JSON, in UTF-8");
  }
}

// Python writes NaN, which is no JSON, for a missing number. img2dataset's files may have it.
std::string with_nulls_for_nans(std::string_view text) {
  bool is_in_string = false;
  std::string mended;
  for (size_t at = 0; at < text.size(); ++at) {
    if (!is_in_string && text.compare(at, 3, "NaN") == 0) {
      mended += "null";
      at += 2;
      continue;
    }
    mended += text[at];
    if (text[at] == '"') is_in_string = !is_in_string;
    if (text[at] == '\\' && at + 1 < text.size()) mended += text[++at];
  }
  return mended;
}

SampleJson parse_member(const SampleMember& member, const std::string& text) {
  SampleJson json =
      SampleJson::parse(with_nulls_for_nans(text), nullptr, /*allow_exceptions=*/false);
  if (json.is_discarded()) refuse_member(member, "is not valid JSON");
  return json;
}

// Tables with missing values turn their whole numbers into "3.0".
std::optional<int64_t> whole_number_in(std::string_view text) {
  if (text.ends_with(".0")) text.remove_suffix(2);
  return parse_number<int64_t>(text);
}

// They are numbers if all of them are.
StoredLabel label_of_items(std::vector<std::string> items, LabelForm form) {
  StoredLabel label{.form = form};
  for (const std::string& item : items) {
    const std::optional<int64_t> number = whole_number_in(item);
    if (!number) return {.names = std::move(items), .form = form};
    label.numbers.push_back(*number);
  }
  return label;
}

std::string item_of_json(const SampleMember& member, const SampleJson& value) {
  if (value.is_boolean()) return value.get<bool>() ? "1" : "0";
  if (value.is_number() && whole_number_in(value.dump())) return value.dump();
  if (value.is_string()) {
    const std::string_view name = trim(value.get_ref<const std::string&>());
    if (!name.empty()) return std::string(name);
  }
  refuse_member(member, fmt::format("has {} as a label, and not a whole number or a name. Give the "
                                    "sample a class, or choose another --label_key",
                                    value.is_structured() ? "nested values" : value.dump()));
}

StoredLabel label_of_json(const SampleMember& member, const SampleJson& value) {
  if (!value.is_array()) return label_of_items({item_of_json(member, value)}, LabelForm::kPlain);
  std::vector<std::string> items;
  for (const SampleJson& item : value) items.push_back(item_of_json(member, item));
  return label_of_items(std::move(items), LabelForm::kList);
}

// Numbers with any separators, a JSON array, or a name on each line.
StoredLabel label_of_member(const InputFile& file, const SampleMember& member) {
  const std::string text = text_of_member(file, member);
  if (is_json_member(member) || text.starts_with('[')) {
    return label_of_json(member, parse_member(member, text));
  }
  std::string commas = text;
  constexpr std::string_view kSeparators = " \t\r\n;|";
  std::ranges::replace_if(commas, [&](char c) { return kSeparators.find(c) != text.npos; }, ',');
  StoredLabel numbers = label_of_items(split_list(commas), LabelForm::kPlain);
  if (numbers.names.empty()) return numbers;

  StoredLabel label;
  for (const std::string& line : split_lines(text)) {
    if (!trim(line).empty()) label.names.emplace_back(trim(line));
  }
  if (label.names.size() > 1) label.form = LabelForm::kList;
  return label;
}

// A dot in the key may lead into an inner object.
const SampleJson* value_under(const SampleJson& json, std::string_view key) {
  for (const SampleJson* object = &json; object->is_object();) {
    if (const auto found = object->find(key); found != object->end()) return &*found;
    const size_t dot = key.find('.');
    const auto inner = object->find(key.substr(0, dot));
    if (dot == std::string_view::npos || inner == object->end()) break;
    object = &*inner;
    key.remove_prefix(dot + 1);
  }
  return nullptr;
}

}  // namespace

std::vector<TarSample> read_tar_samples(const InputFile& file) {
  std::vector<TarSample> samples = group_members(file, INT64_MAX);
  const auto first = std::ranges::find_if(samples, has_picture_member);
  if (first == samples.end()) return samples;
  // A sample that lacks only its picture stays, to be reported.
  std::vector<SampleMember> annotations = first->members;
  std::erase_if(annotations, is_picture_member);
  std::erase_if(samples, [&](const TarSample& sample) {
    const auto is_there = [&](auto& usual) { return member_called(sample, usual.extension); };
    return !has_picture_member(sample) &&
           (annotations.empty() || !std::ranges::all_of(annotations, is_there));
  });
  return samples;
}

std::vector<TarSample> first_annotated_samples(const InputFile& file) {
  // In a million files of random order, so many are all but sure to hold both parts of a sample.
  constexpr int64_t kMostFiles = 8192;
  for (const int64_t files : {int64_t{16}, kMostFiles}) {
    std::vector<TarSample> samples = group_members(file, files);
    std::erase_if(samples, [](const TarSample& sample) {
      return !has_picture_member(sample) || std::ranges::all_of(sample.members, is_picture_member);
    });
    if (!samples.empty()) return samples;
  }
  return {};
}

const TarEntry& picture_of_sample(const TarSample& sample, const std::string& key) {
  std::vector<const SampleMember*> pictures;
  const std::string wanted = as_extension(key);
  for (const SampleMember& member : sample.members) {
    if (key.empty() ? is_picture_member(member) : member.extension == wanted) {
      pictures.push_back(&member);
    }
  }
  // Beside a plain "jpg", a "mask.png" is an annotation.
  const auto is_qualified = [](auto* one) { return one->extension.find('.') != std::string::npos; };
  if (!std::ranges::all_of(pictures, is_qualified)) std::erase_if(pictures, is_qualified);
  if (pictures.size() != 1) {
    throw BadExample(fmt::format(
        "the sample has {}. Its files end in: {}. Name the right one with --image_key",
        pictures.empty() ? (key.empty() ? "no picture" : "no ." + wanted) : "several pictures",
        list_extensions(sample)));
  }
  require_contents(*pictures.front());
  return pictures.front()->entry;
}

StoredLabel label_of_sample(const InputFile& file, const TarSample& sample,
                            const std::string& key) {
  const std::string_view given = key;
  const std::span<const std::string_view> names =
      key.empty() ? std::span<const std::string_view>(kUsualLabelNames) : std::span(&given, 1);
  for (const std::string_view name : names) {
    for (const char* ending : {"", ".txt", ".json"}) {
      const SampleMember* member = member_called(sample, as_extension(name) + ending);
      if (member != nullptr) return label_of_member(file, *member);
    }
  }

  std::vector<std::string> json_keys;
  for (const SampleMember& member : sample.members) {
    if (!is_json_member(member)) continue;
    const SampleJson json = parse_member(member, text_of_member(file, member));
    for (const std::string_view name : names) {
      if (const SampleJson* value = value_under(json, name)) return label_of_json(member, *value);
    }
    if (!json.is_object()) continue;
    for (const auto& item : json.items()) json_keys.push_back(item.key());
  }

  // Words in a .txt file are more often a caption than a class, so they must be asked for.
  if (const SampleMember* text = member_called(sample, "txt"); text != nullptr && key.empty()) {
    StoredLabel label = label_of_member(file, *text);
    if (label.names.empty()) return label;
  }
  throw BadExample(fmt::format(
      "the sample has no label{}. Its files end in: {}{}. Name the right one with --label_key. If "
      "the archive's folders are the classes, unpack it",
      key.empty() ? "" : " called " + key, list_extensions(sample),
      json_keys.empty() ? "" : ", and its JSON has the keys: " + join(json_keys, ", ")));
}

}  // namespace tic
