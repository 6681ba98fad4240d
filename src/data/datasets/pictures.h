#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/files.h"
#include "data/datasets/listing.h"

// Finding and reading picture files. Hidden files and folders are skipped.
namespace tic {

// At any depth, as paths that start with `folder`, in a fixed order. Links are followed as below.
std::vector<std::string> find_pictures(const fs::path& folder);

// From a class's name to its pictures, as paths that start with that name, in a fixed order.
using PicturesByClass = std::map<std::string, NameList>;

// Each folder in `parent` that has a picture at any depth is a class. Links are followed, unless
// they lead back up, or to a folder that the class has already. Large sets' listings are cached.
PicturesByClass find_pictures_by_class(const fs::path& parent);

// Throws BadExample for one that is gone, forbidden, too large or no regular file. Any failure
// begins with the path.
std::string read_picture_file(const std::string& path);

}  // namespace tic
