#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/files.h"

// Where the files of an uncompressed tar archive lie, so that they can be read in any order with
// no unpacking. libarchive reads only sequentially.
namespace tic {

struct TarMember {
  std::string name;    // Without its folders.
  int64_t offset = 0;  // Of its contents, in the file.
  int64_t size = 0;
};

// The plain files of an archive that is the whole file, or is one member of it. It reads only their
// headers. Fails if the archive is damaged or cut short.
std::vector<TarMember> index_tar(const InputFile& file);
std::vector<TarMember> index_tar(const InputFile& file, const TarMember& inner_archive);

// A file or a link, for those who walk an archive themselves.
struct TarEntry {
  std::string path;
  int64_t start = 0;   // Of its headers, from which next_tar_entry() gives it again.
  int64_t offset = 0;  // Of its contents.
  int64_t size = 0;
  bool is_link = false;

  int64_t end() const;  // Where the next one's headers start.
};

// The first from `at` on, which is 0 or another's end. Nothing at the archive's end. Fails
// likewise.
std::optional<TarEntry> next_tar_entry(const InputFile& file, int64_t at);

// Whether the file starts with an intact header.
bool starts_as_tar(const InputFile& file);

}  // namespace tic
