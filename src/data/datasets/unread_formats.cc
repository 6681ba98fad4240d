#include "data/datasets/unread_formats.h"

#include <algorithm>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/file_failure.h"
#include "base/folders.h"
#include "base/text.h"
#include "data/datasets/shard_names.h"
#include "data/datasets/tar_samples.h"
#include "io/records/compressed_records.h"

namespace tic {
namespace {

[[noreturn]] void fail_for_parquet(const fs::path& file) {
  fail(
      "{} is a Parquet file, which is not read. Write its rows as WebDataset shards, with Python's "
      "datasets and webdataset packages: the script is under \"Parquet\" in docs/datasets.md",
      file.string());
}

// Hugging Face has them in data/, <config>/ or <config>/<split>/.
void add_first_files(const fs::path& folder, int depth, std::vector<fs::path>& files) {
  constexpr size_t kLookedAt = 32;
  FolderContents contents;
  try {
    contents = list_folder(folder);
  } catch (const Error& error) {
    if (is_transient(error)) throw;
  }
  contents.files.resize(std::min(contents.files.size(), kLookedAt));
  contents.folders.resize(depth == 0 ? 0 : std::min(contents.folders.size(), kLookedAt));
  for (const std::string& file : contents.files) {
    if (is_file(folder / file)) files.push_back(folder / file);
  }
  for (const std::string& inner : contents.folders)
    add_first_files(folder / inner, depth - 1, files);
}

bool starts_as_parquet(const InputFile& file) {
  return file.size() >= 4 && file.read(0, 4) == "PAR1" && !starts_with_a_record(file);
}

bool is_parquet_file(const fs::path& file) {
  try {
    return file.extension() == ".parquet" || starts_as_parquet(InputFile(file));
  } catch (const Error& error) {
    if (is_transient(error)) throw;
    return false;
  }
}

[[noreturn]] void fail_for_archive(const fs::path& file) {
  if (!first_annotated_samples(InputFile(file)).empty()) {
    fail(
        "{} is a WebDataset shard. Give --dataset_dir a folder that has the shards and no loose "
        "pictures",
        file.string());
  }
  fail(
      "{} is a tar archive, but no WebDataset shard, in which each picture has a label file such "
      "as 1.cls beside 1.jpg. Unpack it, or give it to `convert` as --source. For ImageNet's "
      "archives, give `convert` their folder and --dataset_name=imagenet",
      file.string());
}

}  // namespace

void refuse_parquet(const InputFile& file) {
  if (starts_as_parquet(file)) fail_for_parquet(file.path());
}

void refuse_unread_formats(const fs::path& path) {
  std::vector<fs::path> files;
  if (is_file(path)) files.push_back(path);
  if (is_folder(path)) add_first_files(path, /*depth=*/2, files);
  // Archives come first, since img2dataset writes a Parquet table beside each shard.
  for (const fs::path& file : files) {
    if (is_named_as_tar(file.native())) fail_for_archive(file);
  }
  for (const fs::path& file : files) {
    if (is_parquet_file(file)) fail_for_parquet(file);
  }
}

}  // namespace tic
