#include "data/datasets/shard_gaps.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <regex>
#include <set>
#include <utility>

#include "base/text.h"

namespace tic {
namespace {

// Files whose names differ in one number.
struct Series {
  std::set<int64_t> numbers;
  std::optional<int64_t> total;  // As in "-of-00005".
};

// By their pattern: "train-*-of-00005".
std::map<std::string, Series> group_by_series(const std::vector<fs::path>& shards) {
  static const std::regex with_total(R"((.*\D)?(\d{1,9})[-_]of[-_](\d{1,9})(\D.*)?)");
  static const std::regex last_number(R"((.*\D)?(\d{1,9})\D*)");
  std::map<std::string, Series> all;
  for (const fs::path& shard : shards) {
    const std::string name = shard.filename();
    std::smatch parts;
    const bool has_total = std::regex_match(name, parts, with_total);
    if (!has_total && !std::regex_match(name, parts, last_number)) continue;
    // Cut after the total, since only some of a series may be compressed.
    const std::string rest = has_total ? "-of-" + parts.str(3) + "*" : "";
    Series& series = all[parts.str(1) + "*" + rest];
    series.numbers.insert(std::stoll(parts[2]));
    if (has_total) series.total = std::stoll(parts[3]);
  }
  return all;
}

// The first and the last number that a whole series would have. Some programs count from 1.
std::pair<int64_t, int64_t> expected_span(const Series& series) {
  const int64_t lowest = *series.numbers.begin();
  const int64_t highest = *series.numbers.rbegin();
  if (!series.total) return {lowest, highest};
  const int64_t first = lowest > 0 && highest == *series.total ? 1 : 0;
  return {first, first + *series.total - 1};
}

std::optional<std::string> describe_gaps(const std::string& pattern, const Series& series) {
  constexpr size_t kShown = 8;
  const auto [first, last] = expected_span(series);
  const int64_t expected = last - first + 1;
  const int64_t present =
      std::ranges::count_if(series.numbers, [last = last](int64_t n) { return n <= last; });
  // Sparse numbers with no total are dates, sizes or ids.
  if (present >= expected || (!series.total && expected > 2 * present)) return std::nullopt;

  std::vector<std::string> missing;
  for (int64_t number = first; number <= last && missing.size() < kShown; ++number) {
    if (!series.numbers.contains(number)) missing.push_back(std::to_string(number));
  }
  const int64_t unlisted = expected - present - std::ssize(missing);
  return fmt::format("Shards are missing: {} has only {} of {}, and lacks {} {}{}. Copy the rest",
                     pattern, with_commas(present), with_commas(expected),
                     missing.size() > 1 ? "the numbers" : "number", join(missing, ", "),
                     unlisted > 0 ? fmt::format(" and {} more", with_commas(unlisted)) : "");
}

}  // namespace

std::vector<std::string> find_shard_gaps(const std::vector<fs::path>& shards) {
  std::vector<std::string> problems;
  std::map<int64_t, std::string> pattern_by_total;
  for (const auto& [pattern, series] : group_by_series(shards)) {
    const std::string path = shards.front().parent_path() / pattern;
    if (auto gaps = describe_gaps(path, series)) problems.push_back(std::move(*gaps));
    if (series.total) pattern_by_total[*series.total] = path;
  }
  if (pattern_by_total.size() > 1) {
    problems.push_back(fmt::format(
        "Both {} and {} are read. If an earlier conversion left one of them, remove it, or its "
        "examples count twice",
        pattern_by_total.begin()->second, pattern_by_total.rbegin()->second));
  }
  return problems;
}

}  // namespace tic
