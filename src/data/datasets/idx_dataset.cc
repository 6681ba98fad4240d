#include "data/datasets/idx_dataset.h"

#include <string_view>

#include "base/error.h"
#include "base/folders.h"
#include "base/text.h"
#include "data/datasets/classes.h"
#include "data/datasets/splits.h"
#include "io/archives/idx.h"

namespace tic {
namespace {

struct IdxKind {
  std::string_view name;
  int rank;
};

constexpr IdxKind kImages = {"images", 3};
constexpr IdxKind kLabels = {"labels", 1};

std::string file_name(std::string_view split, IdxKind kind, char separator = '-') {
  return fmt::format("{}-{}{}idx{}-ubyte", split == "test" ? "t10k" : split, kind.name, separator,
                     kind.rank);
}

std::optional<fs::path> find_file(const fs::path& folder, std::string_view split, IdxKind kind) {
  for (const char* suffix : {"", ".gz"}) {
    for (const char separator : {'-', '.'}) {
      fs::path file = folder / (file_name(split, kind, separator) + suffix);
      if (is_file(file)) return file;
    }
  }
  return std::nullopt;
}

std::vector<std::string> splits_in(const fs::path& folder) {
  std::vector<std::string> splits;
  for (const char* split : {"train", "test"}) {
    if (find_file(folder, split, kImages) || find_file(folder, split, kLabels)) {
      splits.emplace_back(split);
    }
  }
  return splits;
}

struct IdxFile {
  fs::path path;
  IdxArray array;
};

IdxFile load(const fs::path& folder, std::string_view split, IdxKind kind) {
  const std::optional<fs::path> path = find_file(folder, split, kind);
  if (!path) {
    fail("{} lacks {}, gzipped or not. It holds {}. Download the missing file", folder.string(),
         file_name(split, kind), describe_contents(folder));
  }
  IdxFile file{*path, read_idx(*path)};
  if (file.array.shape.size() != kind.rank) {
    fail("{} has the shape {}, but {} need rank {}. Check that the files' names are not swapped",
         path->string(), to_string(file.array.shape), kind.name, kind.rank);
  }
  return file;
}

LabelRange idx_label_range(const fs::path& folder, const std::vector<std::string>& splits) {
  LabelRange range;
  for (const std::string& split : splits) {
    const IdxFile labels = load(folder, split, kLabels);
    for (const uint8_t label : labels.array.values) range.add(label);
  }
  return range;
}

Classes find_idx_classes(const fs::path& folder, int labels_offset) {
  const auto find_range = [&] { return idx_label_range(folder, splits_in(folder)); };
  if (const auto names = read_class_names(folder)) {
    return named_classes(*names, labels_offset, find_range);
  }
  return counted_classes(find_range(), labels_offset);
}

class IdxDataset final : public Dataset {
 public:
  IdxDataset(const fs::path& folder, const SplitChoice& choice, const Classes& classes)
      : info_{.layout = "idx files", .split = choice.split, .channels = 1},
        images_(load(folder, choice.split, kImages)) {
    choice.describe_in(info_);
    info_.add_label_target(classes.names());
    const IdxFile labels = load(folder, choice.split, kLabels);
    if (labels.array.shape[0] != size()) {
      fail("{} has {}, but {} has {}. Download both again, from the same set",
           images_.path.string(), count_of(size(), "picture"), labels.path.string(),
           count_of(labels.array.shape[0], "label"));
    }
    for (const uint8_t stored : labels.array.values) {
      if (!classes.contains(stored)) {
        classes.refuse(stored, location(labels_.size()), idx_label_range(folder, {choice.split}));
      }
      labels_.push_back(classes.label(stored));
    }
  }

  const DatasetInfo& info() const override { return info_; }
  int64_t size() const override { return images_.array.shape[0]; }
  int64_t label(int64_t index) const override { return labels_.at(index); }

  EncodedExample read(int64_t index) const override {
    const int64_t height = images_.array.shape[1];
    const int64_t width = images_.array.shape[2];
    return {.bytes = images_.array.values.substr(index * height * width, height * width),
            .raw = RawImageShape{static_cast<int>(height), static_cast<int>(width), 1},
            .targets = {label_target(label(index))}};
  }

  std::string location(int64_t index) const override {
    return fmt::format("{}, picture {}", images_.path.string(), index);
  }

 private:
  DatasetInfo info_;
  IdxFile images_;
  std::vector<int64_t> labels_;
};

}  // namespace

bool holds_idx_files(const fs::path& folder) { return !splits_in(folder).empty(); }

std::unique_ptr<Dataset> open_idx_dataset(const DatasetOptions& options) {
  const fs::path folder = options.directory;
  const SplitChoice choice =
      choose_split(options, splits_in(folder), "<split>-images-idx3-ubyte (test is t10k)");
  return std::make_unique<IdxDataset>(folder, choice,
                                      find_idx_classes(folder, options.labels_offset));
}

}  // namespace tic
