#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"
#include "data/datasets/name_list.h"

namespace tic {

bool has_picture_extension(std::string_view name);

// Text, tables, archives, cameras' raw files, backups and unfinished downloads, by name alone.
bool is_known_as_no_data(std::string_view name);

// What one folder holds. Names are in bytewise order, without the hidden ones. Links are followed.
// A file is a picture if its name says so, or else if its first bytes do.
struct Listing {
  NameList pictures;
  std::vector<std::string> folders;
  // Whether it has a link that is not a picture. Such a link may come to lead to a folder, or cease
  // to, with no change to this one.
  bool depends_on_links = false;
};

Listing read_listing(const fs::path& folder);

}  // namespace tic
