#pragma once

#include <fmt/core.h>

#include <numeric>
#include <string>
#include <vector>

#include "base/folders.h"
#include "tests/io/made_files.h"

// Tar archives, written from POSIX's description so that they can hold any name.
namespace tic {

struct Member {
  std::string name;
  std::string contents;
  char type = '0';  // '1' is a hard link, and '2' a symbolic one.
  std::string link_target;
};

inline std::string tar(const std::vector<Member>& members) {
  constexpr size_t kBlock = 512;
  std::string bytes;
  for (const auto& [name, contents, type, link_target] : members) {
    std::string header(kBlock, '\0');
    const auto put = [&](size_t at, const std::string& text) {
      text.copy(&header[at], text.size());
    };
    put(0, name);
    put(100, "0000644");
    put(124, fmt::format("{:011o}", contents.size()));
    put(148, std::string(8, ' ') + type + link_target);  // The checksum counts itself as spaces.
    put(257, "ustar");
    put(263, "00");
    put(148, fmt::format("{:07o}", std::accumulate(header.begin(), header.end(), 0)));
    bytes += header + contents;
    bytes.resize((bytes.size() + kBlock - 1) / kBlock * kBlock);
  }
  return bytes + std::string(2 * kBlock, '\0');
}

inline std::string tar_gz(const std::vector<Member>& members) { return gzipped(tar(members)); }

// The files of a folder under tests/fixtures/formats, with `place` before their names.
inline std::vector<Member> members_of(const std::string& folder, const std::string& place = "") {
  const fs::path path = test_data("formats/" + folder);
  std::vector<Member> members;
  for (const std::string& name : list_folder(path).files) {
    members.push_back({place + name, read_file(path / name)});
  }
  return members;
}

}  // namespace tic
