#include "data/datasets/boxes/file_tree.h"

#include <algorithm>
#include <regex>
#include <set>

#include "base/folders.h"
#include "base/process/activity.h"
#include "base/text.h"
#include "data/datasets/shard_names.h"
#include "data/datasets/splits.h"
#include "io/pictures/picture_names.h"

namespace tic {
namespace {

// VOCdevkit/VOC2012/ImageSets/Main lies at 4.
constexpr int kDeepestFolder = 8;

bool is_usual_folder(const std::string& name) {
  static const std::regex usual("images|jpegimages|annotations|xmls|labels|data|obj.*|voc.*",
                                std::regex::icase);
  return std::regex_match(name, usual) || !split_named_in(name).empty();
}

// `above` has the folders that lead here, so that a link back up is not followed.
void add_files(const fs::path& relative, Search search, std::set<fs::path> above, FileTree& tree) {
  const fs::path folder = tree.top / relative;
  const Activity activity("listing", folder.native());
  if (!above.insert(fs::canonical(folder)).second) return;
  const FolderContents contents = list_folder(folder);
  for (const std::string& file : contents.files) tree.files.push_back(relative / file);
  for (const std::string& inner : contents.folders) {
    const bool is_searched = search == Search::kEverywhere || is_usual_folder(inner);
    if (!is_searched || inner == "__MACOSX" || above.size() > kDeepestFolder) continue;
    add_files(relative / inner, search, above, tree);
  }
}

}  // namespace

std::vector<fs::path> FileTree::with_ending(std::string_view ending) const {
  std::vector<fs::path> found;
  std::ranges::copy_if(files, std::back_inserter(found), [&](const fs::path& file) {
    return to_lower(file.native()).ends_with(ending);
  });
  return found;
}

std::vector<fs::path> FileTree::pictures() const {
  std::vector<fs::path> found;
  std::ranges::copy_if(files, std::back_inserter(found),
                       [](const fs::path& file) { return is_named_as_picture(file.native()); });
  return found;
}

FileTree find_files_below(const fs::path& top, Search search) {
  FileTree tree{top};
  add_files("", search, {}, tree);
  return tree;
}

std::string split_named_in(const std::string& name) {
  const std::optional<ShardName> parsed = parse_free_name(name);
  return parsed ? std::string(split_called(parsed->split)) : "";
}

std::string split_of_path(const fs::path& relative) {
  // Neighbouring files share their folders, and matching the names is slow.
  thread_local std::pair<fs::path, std::string> last;
  if (relative.parent_path() == last.first) return last.second;
  last = {relative.parent_path(), ""};
  for (const fs::path& folder : last.first) {
    if (std::string split = split_named_in(folder); !split.empty()) last.second = std::move(split);
  }
  return last.second;
}

}  // namespace tic
