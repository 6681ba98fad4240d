#include "inference/picture_list.h"

#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <iterator>
#include <sstream>
#include <utility>

#include "base/error.h"
#include "base/folders.h"
#include "base/process/watchdog_pause.h"
#include "base/text.h"
#include "data/datasets/pictures.h"
#include "data/datasets/shared_dataset.h"
#include "io/text/unicode.h"

namespace tic {
namespace {

using Strings = std::vector<std::string>;

bool is_there(const std::string& path) { return is_file(path) || is_folder(path); }

// Undoes what editors, spreadsheets and Windows add, unless a file really has that name.
std::string path_on(const std::string& line) {
  if (is_there(line)) return line;
  std::string_view text = trim(line);
  if (text.size() >= 2 && text.front() == text.back() && (text[0] == '"' || text[0] == '\'')) {
    text = text.substr(1, text.size() - 2);
  }
  const std::string path = expand_home(text);
  std::string with_slashes = path;
  std::ranges::replace(with_slashes, '\\', '/');
  return !is_there(path) && is_there(with_slashes) ? with_slashes : path;
}

// As `find -print0` writes them.
Strings split_at_zeros(const std::string& bytes) {
  Strings paths;
  std::istringstream stream(bytes);
  for (std::string path; std::getline(stream, path, '\0');) {
    if (!path.empty()) paths.push_back(path);
  }
  // UTF-16 with no byte-order mark falls apart into single letters, of which "/" is a folder.
  const auto is_stray_byte = [](const std::string& path) {
    return path.size() == 1 && !is_there(path);
  };
  if (!bytes.ends_with('\0') || std::ranges::any_of(paths, is_stray_byte)) {
    fail(
        "standard input holds binary data, and not a list of files. Name a picture as an argument, "
        "or save the list as UTF-8");
  }
  return paths;
}

std::string read_standard_input() {
  const WatchdogPause while_another_program_writes;
  return {std::istreambuf_iterator<char>(std::cin), {}};
}

Strings read_list_from_standard_input() {
  const std::string bytes = read_standard_input();
  Strings paths;
  for (const std::string& line : split_lines(decode_if_marked(bytes))) {
    if (line.find('\0') != std::string::npos) return split_at_zeros(bytes);
    const std::string path = path_on(line);
    const bool is_comment = path.starts_with('#') && !is_there(path);
    if (!path.empty() && !is_comment) paths.push_back(path);
  }
  return paths;
}

void add_file_or_folder(const std::string& path, PictureList& list) {
  if (!is_folder(path)) return list.files.push_back(path);
  try {
    const Strings pictures = find_pictures(path);
    if (pictures.empty()) fail("{} has no pictures. It holds {}", path, describe_contents(path));
    list.files.insert(list.files.end(), pictures.begin(), pictures.end());
  } catch (const Error& error) {
    list.problems.emplace_back(error.what());
  }
}

class PictureFiles final : public Dataset {
 public:
  PictureFiles(std::vector<std::string> files, bool exif_rotation)
      : files_(std::move(files)), exif_rotation_(exif_rotation) {}

  const DatasetInfo& info() const override { return info_; }
  int64_t size() const override { return std::ssize(files_); }
  std::string location(int64_t index) const override { return files_[index]; }

  EncodedExample read(int64_t index) const override {
    try {
      return {.bytes = read_picture_file(files_[index]), .exif_rotation = exif_rotation_};
    } catch (const Error& error) {
      throw BadExample(error.what());
    }
  }

 private:
  DatasetInfo info_;
  std::vector<std::string> files_;
  bool exif_rotation_;
};

}  // namespace

std::unique_ptr<Dataset> open_picture_files(std::vector<std::string> files, bool exif_rotation) {
  return shareable(std::make_unique<PictureFiles>(std::move(files), exif_rotation));
}

PictureList list_pictures(Strings inputs) {
  if (inputs.empty() && isatty(STDIN_FILENO) == 0) inputs = {"-"};
  PictureList list;
  for (const std::string& input : inputs) {
    for (const std::string& path :
         input == "-" ? read_list_from_standard_input() : Strings{input}) {
      add_file_or_folder(path, list);
    }
  }
  if (list.files.empty() && list.problems.empty()) {
    fail_usage("no pictures were given. Name files or folders, or list them on standard input");
  }
  return list;
}

}  // namespace tic
