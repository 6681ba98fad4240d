#include "data/datasets/shard_names.h"

#include <algorithm>
#include <regex>
#include <string_view>

#include "base/error.h"
#include "base/file_failure.h"
#include "base/folders.h"
#include "base/text.h"
#include "data/datasets/listing.h"
#include "io/records/compressed_records.h"

namespace tic {
namespace {

constexpr std::string_view kCompressionEndings[] = {".gz", ".gzip", ".zz", ".zlib", ".z"};

std::string without_compression(const std::string& file) {
  for (const std::string_view ending : kCompressionEndings) {
    if (to_lower(file).ends_with(ending)) return file.substr(0, file.size() - ending.size());
  }
  return file;
}

const std::string kUsualSplit = "(train|validation|valid|val|test)";

struct Naming {
  std::string_view pattern;  // What follows the set's name.
  std::regex expression;     // Captures the set's name, then the split.
};

// The first that matches wins. A set's name may have underscores, so the usual splits are looked
// for first. Any other split must be followed by nothing, or by a shard number.
const std::vector<Naming>& slim_namings() {
  static const std::vector<Naming> all = {
      {"_<split>.tfrecord", std::regex("(.+)_" + kUsualSplit + R"(\.tfrecord)")},
      {"_<split>_*.tfrecord", std::regex("(.+)_" + kUsualSplit + R"(_.*\.tfrecord)")},
      {"_<split>_*.tfrecord", std::regex(R"((.+)_([^_]+)_\d+-of-\d+\.tfrecord)")},
      {"_<split>.tfrecord", std::regex(R"((.+)_([[:alpha:]][^_]*)\.tfrecord)")},
      {"<split>.record-*", std::regex(R"(()([^.]+)\.record-.*)")},
      {"<split>-*", std::regex("()" + kUsualSplit + "-.*")},
      {"<split>-*", std::regex(R"(()([^.-]+)-\d+-of-\d+.*)")},
  };
  return all;
}

// A dot before the numbers would also match a checkpoint's data files.
bool is_named_as_a_shard(const std::string& name) {
  static const std::regex expression(
      R"(.*\.(tfrecords?|tfrec|records?)([-_.]\d.*)?|[^.]*\d-of-\d+(\..*)?|)" + kUsualSplit +
          R"(-\d+)",
      std::regex::icase);
  return std::regex_match(name, expression);
}

bool holds_records(const fs::path& path) {
  try {
    return starts_with_a_record(InputFile(path));
  } catch (const Error& error) {
    if (is_transient(error)) throw;
    return false;
  }
}

bool is_shard(const fs::path& folder, const std::string& file) {
  const std::string name = without_compression(file);
  if (has_picture_extension(name) || is_known_as_no_data(name)) return false;
  if (is_named_as_tar(file) || to_lower(name).ends_with(".parquet")) return false;
  if (name.find("tfevents") != std::string::npos) return false;  // TensorBoard's are records too.
  return is_named_as_a_shard(name) || holds_records(folder / file);
}

}  // namespace

bool is_named_as_tar(std::string_view name) {
  constexpr std::string_view kTarEndings[] = {".tar",    ".tar.gz",  ".tgz",
                                              ".tar.xz", ".tar.bz2", ".tar.zst"};
  const std::string lower = to_lower(name);
  return std::ranges::any_of(kTarEndings, [&](auto ending) { return lower.ends_with(ending); });
}

std::vector<std::string> list_shards(const fs::path& folder) {
  const std::vector<std::string> files = list_folder(folder).files;
  std::vector<std::string> shards;
  for (const std::string& file : files) {
    const std::string plain = without_compression(file);
    const bool has_plain_twin = plain != file && std::ranges::binary_search(shards, plain);
    if (!has_plain_twin && is_shard(folder, file)) shards.push_back(file);
  }
  return shards;
}

std::optional<ShardName> parse_slim_name(const std::string& file) {
  const std::string name = without_compression(file);
  for (const auto& [pattern, expression] : slim_namings()) {
    std::smatch parts;
    if (!std::regex_match(name, parts, expression)) continue;
    return ShardName{parts[1], parts.str(1) + std::string(pattern), parts[2]};
  }
  return std::nullopt;
}

std::optional<ShardName> parse_free_name(const std::string& file) {
  // The last such word counts, as the set's own name may have one: "test_run_train".
  static const std::regex expression(
      "(?:(.*)[^[:alpha:]])?" + kUsualSplit + "(?:ing|set)?(?:[^[:alpha:]].*)?", std::regex::icase);
  std::smatch parts;
  if (!std::regex_match(file, parts, expression)) return std::nullopt;
  return ShardName{parts[1], file.substr(0, parts.position(2)) + "<split>*",
                   to_lower(parts.str(2))};
}

std::string words_after(const std::string& set, const std::string& file) {
  if (!file.starts_with(set)) return "";
  constexpr std::string_view kSeparators = "-_. ";
  const size_t start = file.find_first_not_of(kSeparators, set.size());
  if (start == std::string::npos) return "";
  std::string words = file.substr(start, file.find_first_of(".0123456789", start) - start);
  return words.erase(words.find_last_not_of(kSeparators) + 1);
}

}  // namespace tic
