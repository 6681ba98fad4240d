#pragma once

#include <string_view>
#include <vector>

#include "base/files.h"
#include "data/convert/collection.h"

// From --source, --dataset_dir or the web to files on disk.
namespace tic {

// A folder or a list stays as it is. An archive is unpacked into `scratch`, and the result is the
// folder of its contents, below any folders that only wrap another.
fs::path unpack_if_archive(const fs::path& source, const fs::path& scratch);

// The first of the names that exists in the first of the folders that has any. Empty if none does.
fs::path find_first(const std::vector<fs::path>& folders,
                    const std::vector<std::string_view>& names);

// Fetches the files into the user's cache, unless they are there, and returns their folder.
// --mirror_url takes the place of `base_url`.
fs::path download(const ReadContext& context, std::string_view base_url,
                  const std::vector<std::string_view>& files);

}  // namespace tic
