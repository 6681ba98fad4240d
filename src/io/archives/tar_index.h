#pragma once

#include <cstdint>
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

}  // namespace tic
