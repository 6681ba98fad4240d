#include "base/process/cgroups.h"

#include <algorithm>
#include <charconv>
#include <fstream>
#include <iterator>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"

namespace tic {
namespace {

namespace fs = std::filesystem;

using Words = std::vector<std::string>;

bool lists(std::string_view with_commas, std::string_view item) {
  return std::ranges::count(split_list(with_commas), item) > 0;
}

struct Group {
  fs::path path = "/";
  bool is_v1 = false;
};

// The lines are "4:cpu,cpuacct:/a/b" for v1, and "0::/a/b" for v2, which has the controllers that
// v1 does not.
Group own_group(const fs::path& root, std::string_view controller) {
  Group unified;
  std::ifstream file(root / "proc/self/cgroup");
  std::string number;
  std::string controllers;
  std::string path;
  while (std::getline(file, number, ':') && std::getline(file, controllers, ':') &&
         std::getline(file, path)) {
    if (lists(controllers, controller)) return {path, /*is_v1=*/true};
    if (controllers.empty()) unified.path = path;
  }
  return unified;
}

// The kernel writes a space as \040, and a backslash as \134.
fs::path unescaped(std::string text) {
  constexpr size_t kDigits = 3;
  for (size_t at = 0; at + kDigits < text.size(); ++at) {
    if (text[at] != '\\') continue;
    int code = 0;
    std::from_chars(&text[at + 1], &text[at + 1] + kDigits, code, /*base=*/8);
    text.replace(at, 1 + kDigits, 1, static_cast<char>(code));
  }
  return text;
}

// A container is often given only its own part of the tree of groups.
struct Mount {
  fs::path top_group;
  fs::path folder;
};

// A line is "ID PARENT DEVICE TOP_GROUP FOLDER OPTIONS ... - TYPE SOURCE CONTROLLERS".
std::vector<Mount> mounts_of(const fs::path& root, std::string_view controller, bool is_v1) {
  std::vector<Mount> mounts;
  std::ifstream file(root / "proc/self/mountinfo");
  for (std::string line; std::getline(file, line);) {
    if (line.find(is_v1 ? " - cgroup " : " - cgroup2 ") == std::string::npos) continue;
    std::istringstream stream(line);
    const Words words{std::istream_iterator<std::string>(stream), {}};
    if (words.size() < 5 || (is_v1 && !lists(words.back(), controller))) continue;
    mounts.push_back({unescaped(words[3]), root / unescaped(words[4]).relative_path()});
  }
  return mounts;
}

// The folders of the process's cgroup and of its visible ancestors.
std::vector<fs::path> group_folders(const fs::path& root, std::string_view controller) {
  const Group group = own_group(root, controller);
  std::vector<fs::path> folders;
  std::vector<fs::path> of_other_groups;
  for (const auto& [top_group, folder] : mounts_of(root, controller, group.is_v1)) {
    const fs::path below = group.path.lexically_relative(top_group);
    if (below.empty() || *below.begin() == "..") {
      of_other_groups.push_back(folder);
      continue;
    }
    folders.push_back(folder);
    for (const fs::path& name : below) {
      if (name != ".") folders.push_back(folders.back() / name);
    }
  }
  // Some sandboxes name the host's group, and mount the container's as if it were the top.
  return folders.empty() ? of_other_groups : folders;
}

// No limit reads "max" in v2, and -1 in v1.
std::optional<double> cores_of_group(const fs::path& folder) {
  double quota = 0;
  double period = 0;
  if (!(std::ifstream(folder / "cpu.max") >> quota >> period)) {
    std::ifstream(folder / "cpu.cfs_quota_us") >> quota;
    std::ifstream(folder / "cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return quota / period;
}

// No limit reads "max" in v2, and nearly 2^63 in v1.
std::optional<size_t> memory_left_in_group(const fs::path& folder) {
  constexpr size_t kNoLimit = size_t{1} << 62;
  size_t limit = 0;
  const bool has_limit = std::ifstream(folder / "memory.max") >> limit ||
                         std::ifstream(folder / "memory.limit_in_bytes") >> limit;
  if (!has_limit || limit >= kNoLimit) return std::nullopt;

  std::ifstream statistics(folder / "memory.stat");
  std::string name;
  for (size_t bytes = 0; statistics >> name >> bytes;) {
    if (name == "anon" || name == "total_rss") return limit - std::min(limit, bytes);
  }
  return limit;
}

template <typename Limit>
std::optional<Limit> tightest(const std::vector<fs::path>& folders,
                              std::optional<Limit> (*limit_of)(const fs::path&)) {
  std::vector<Limit> limits;
  for (const fs::path& folder : folders) {
    if (const std::optional<Limit> limit = limit_of(folder)) limits.push_back(*limit);
  }
  if (limits.empty()) return std::nullopt;
  return std::ranges::min(limits);
}

}  // namespace

std::optional<double> cores_in_quota(const fs::path& root) {
  return tightest(group_folders(root, "cpu"), cores_of_group);
}

std::optional<size_t> memory_left_in_cgroups(const fs::path& root) {
  return tightest(group_folders(root, "memory"), memory_left_in_group);
}

}  // namespace tic
