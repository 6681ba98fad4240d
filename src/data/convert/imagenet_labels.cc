#include "data/convert/imagenet_labels.h"

#include <algorithm>
#include <optional>

#include "base/error.h"
#include "base/folders.h"
#include "base/text.h"
#include "data/convert/sources.h"
#include "io/archives/matlab.h"
#include "io/text/csv_reader.h"
#include "io/text/quoting.h"
#include "io/text/unicode.h"

namespace tic {
namespace {

[[noreturn]] void refuse_line(const fs::path& file, int64_t line, std::string_view found,
                              std::string_view expected) {
  constexpr size_t kMaxLengthShown = 60;
  fail("{}, line {}: {} should be {}. Download the file again", file.string(), line,
       quote(found.substr(0, kMaxLengthShown)), expected);
}

struct Line {
  int64_t number;
  std::string text;
};

std::vector<Line> filled_lines(const fs::path& file) {
  std::vector<Line> lines;
  int64_t number = 0;
  for (const std::string& line : split_lines(decode_text(read_file(file), file.string()))) {
    ++number;
    if (!trim(line).empty()) lines.push_back({number, std::string(trim(line))});
  }
  return lines;
}

std::string_view first_word(std::string_view text) {
  return text.substr(0, text.find_first_of(" \t"));
}

std::string leading_synset(const fs::path& file, int64_t line, std::string_view text) {
  if (!is_synset(first_word(text))) refuse_line(file, line, text, "a WordNet id such as n01440764");
  return std::string(first_word(text));
}

// The devkit numbers the classes in an order of its own, which only meta.mat gives.
void read_devkit(const fs::path& devkit, ImageNetLabels& labels) {
  const fs::path folder = is_folder(devkit / "data") ? devkit / "data" : devkit;
  std::map<std::string, std::string> synset_of_id;
  for (MatlabStruct& entry : read_matlab_structs(folder / "meta.mat", "synsets")) {
    if (entry["num_children"] != "0") continue;  // The others are WordNet's groups of classes.
    synset_of_id[entry["ILSVRC2012_ID"]] = entry["WNID"];
    labels.synsets.push_back(entry["WNID"]);
    labels.names[entry["WNID"]] = entry["words"];
  }
  labels.validation_file = folder / "ILSVRC2012_validation_ground_truth.txt";
  int64_t picture = 0;
  for (const auto& [line, id] : filled_lines(labels.validation_file)) {
    const auto found = synset_of_id.find(id);
    if (found == synset_of_id.end()) {
      refuse_line(labels.validation_file, line, id, "the ILSVRC2012_ID of a class in meta.mat");
    }
    labels.validation[++picture] = found->second;
  }
}

// "ILSVRC2012_val_00048981,n03995372 85 1 499 272", in any order, after a header.
void read_kaggle_solution(const fs::path& file, ImageNetLabels& labels) {
  labels.validation_file = file;
  CsvReader reader(file);
  while (const std::optional<CsvRow> row = reader.next()) {
    const int64_t picture = validation_number(row->cell(0));
    if (picture == 0 && labels.validation.empty()) continue;
    if (picture == 0) refuse_line(file, row->line, row->cell(0), "like ILSVRC2012_val_00000001");
    labels.validation[picture] = leading_synset(file, row->line, row->cell(1));
  }
}

void read_slims_list(const fs::path& file, ImageNetLabels& labels) {
  labels.validation_file = file;
  int64_t picture = 0;
  for (const auto& [line, text] : filled_lines(file)) {
    labels.validation[++picture] = leading_synset(file, line, text);
  }
}

// "n01440764 tench, Tinca tinca". Returns the synsets.
std::vector<std::string> read_names(const fs::path& file, ImageNetLabels& labels) {
  std::vector<std::string> synsets;
  for (const auto& [line, text] : filled_lines(file)) {
    const std::string& synset = synsets.emplace_back(leading_synset(file, line, text));
    labels.names[synset] = trim(std::string_view(text).substr(synset.size()));
  }
  return synsets;
}

}  // namespace

bool is_synset(std::string_view text) {
  constexpr size_t kLength = 9;
  return text.size() == kLength && text.front() == 'n' &&
         text.find_first_not_of("0123456789", 1) == std::string_view::npos;
}

int64_t validation_number(std::string_view file_name) {
  constexpr std::string_view kStart = "ILSVRC2012_val_";
  if (!file_name.starts_with(kStart)) return 0;
  file_name.remove_prefix(kStart.size());
  return parse_number<uint32_t>(file_name.substr(0, file_name.find('.'))).value_or(0);
}

ImageNetLabels find_imagenet_labels(const std::vector<fs::path>& folders, const fs::path& scratch) {
  ImageNetLabels labels;
  const fs::path devkit = find_first(
      folders,
      {"ILSVRC2012_devkit_t12.tar.gz", "ILSVRC2012_devkit_t12.tar", "ILSVRC2012_devkit_t12"});
  if (!devkit.empty()) {
    read_devkit(unpack_if_archive(devkit, scratch), labels);
    return labels;
  }

  const auto find = [&](std::string_view name) { return find_first(folders, {name}); };
  if (const fs::path kaggles = find("LOC_val_solution.csv"); !kaggles.empty()) {
    read_kaggle_solution(kaggles, labels);
  } else if (const fs::path slims = find("imagenet_2012_validation_synset_labels.txt");
             !slims.empty()) {
    read_slims_list(slims, labels);
  }
  if (const fs::path kaggles = find("LOC_synset_mapping.txt"); !kaggles.empty()) {
    labels.synsets = read_names(kaggles, labels);
  } else if (const fs::path slims = find("imagenet_metadata.txt"); !slims.empty()) {
    read_names(slims, labels);  // Of all 21,842 synsets.
  }
  return labels;
}

}  // namespace tic
