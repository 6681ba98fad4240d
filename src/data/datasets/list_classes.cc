#include "data/datasets/list_classes.h"

#include <algorithm>
#include <optional>
#include <tuple>
#include <unordered_map>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "data/datasets/classes.h"
#include "data/datasets/folder_names.h"
#include "data/datasets/number_cells.h"
#include "io/text/labels.h"

namespace tic {
namespace {

using Strings = std::vector<std::string>;
using Values = std::vector<std::string_view>;

Values values_in(const std::vector<FileList>& lists, size_t head) {
  Values values;
  for (const FileList& list : lists) {
    values.insert(values.end(), list.labels[head].values.begin(), list.labels[head].values.end());
  }
  return values;
}

struct Spelling {
  std::string folded;
  const FileList* list;
  size_t index;  // Among the values of that list's column.
};

// The spellings of one name are neighbours, and that of the longest list comes first.
std::vector<Spelling> sorted_spellings(const std::vector<FileList>& lists, size_t head) {
  std::vector<Spelling> spellings;
  for (const FileList& list : lists) {
    const Strings& values = list.labels[head].values;
    for (size_t index = 0; index < values.size(); ++index) {
      spellings.push_back({class_name_key(values[index]), &list, index});
    }
  }
  std::ranges::stable_sort(spellings, {}, [](const Spelling& spelling) {
    return std::tuple(std::string_view(spelling.folded), -std::ssize(spelling.list->lines));
  });
  return spellings;
}

struct NamedClasses {
  Strings names;
  Values of_chosen;  // The name for each value of the chosen list's column.
};

// Classes that only other lists have come last.
void sort_as_columns(Strings& names, const std::vector<FileList>& lists, size_t head) {
  const auto rows_of = [](const FileList& list) { return list.lines.size(); };
  const LabelColumn& longest = std::ranges::max_element(lists, {}, rows_of)->labels[head];
  if (!longest.has_class_columns) return;
  std::unordered_map<std::string_view, size_t> places;
  for (const std::string& title : longest.values) places.emplace(title, places.size());
  std::ranges::stable_sort(names, {}, [&](const std::string& name) {
    return places.contains(name) ? places.at(name) : places.size();
  });
}

// Two spellings in one list may be a slip, or two classes, as the genotypes AA and Aa are. Between
// lists they are one class, which is spelled as in the longest list.
NamedClasses unify_spellings(const std::vector<FileList>& lists, const FileList& chosen,
                             size_t head) {
  const auto text_of = [&](const Spelling& spelling) -> const std::string& {
    return spelling.list->labels[head].values[spelling.index];
  };
  NamedClasses classes{.of_chosen = Values(chosen.labels[head].values.size())};
  const std::vector<Spelling> spellings = sorted_spellings(lists, head);
  std::string_view name;
  for (size_t k = 0; k < spellings.size(); ++k) {
    const Spelling& spelling = spellings[k];
    if (k == 0 || spelling.folded != spellings[k - 1].folded) {
      name = text_of(spelling);
      classes.names.emplace_back(name);
    } else if (spelling.list == spellings[k - 1].list) {
      fail(
          "{}: \"{}\" and \"{}\" under {} differ only in case, spacing or how an accent is stored. "
          "Spell them alike if they are one class, or rename one if they are two",
          spelling.list->file.string(), text_of(spellings[k - 1]), text_of(spelling),
          spelling.list->labels[head].name);
    }
    if (spelling.list == &chosen) classes.of_chosen[spelling.index] = name;
  }
  std::ranges::sort(classes.names);
  sort_as_columns(classes.names, lists, head);
  return classes;
}

// Beside the list, or at the top of the dataset if the list is in a split's folder.
std::optional<Strings> names_in_labels_file(const FileList& list, const LabelColumn& column,
                                            const fs::path& directory) {
  for (const fs::path& folder : {list.file.parent_path(), directory}) {
    // A list may itself be called labels.txt.
    const bool may_have_names = column.is_own && folder / kLabelsFile != list.file;
    std::optional<Strings> names = may_have_names ? read_class_names(folder) : std::nullopt;
    if (!names) names = read_names_for_key(folder, column.name);
    if (names) return names;
  }
  return std::nullopt;
}

// Digits with a few words, such as 0 to 9 and "blank", are names. But a mark for a missing value is
// no class, and neither is a word that the ids' label file lacks.
void check_text_among_ids(const FileList& list, size_t head, const fs::path& directory) {
  const LabelColumn& column = list.labels[head];
  const std::optional<Strings> stated = names_in_labels_file(list, column, directory);
  for (size_t row = 0; row < list.lines.size(); ++row) {
    for (const int32_t entry : column.of_row(row)) {
      const std::string& value = column.values[entry];
      if (is_class_id(value)) continue;
      if (marks_no_label(value)) {
        fail(R"({}: "{}" under {} is no class number. Give the row its class, or delete it)",
             list.location(row), value, column.name);
      }
      if (stated && std::ranges::find(*stated, value) == stated->end()) {
        fail(
            "{}: \"{}\" under {} is no class number. Give the row its class, or remove the label "
            "file beside the list if all the labels are names",
            list.location(row), value, column.name);
      }
    }
  }
}

bool are_mostly_ids(const Values& values) {
  return 2 * std::ranges::count_if(values, is_class_id) > std::ssize(values);
}

Classes classes_of_ids(const Values& values, const std::optional<Strings>& names, int offset) {
  LabelRange range;
  for (const std::string_view value : values) range.add(*as_class_id(value));
  return names ? named_classes(*names, offset, [&] { return range; })
               : counted_classes(range, offset);
}

}  // namespace

ListClasses classes_in_lists(const std::vector<FileList>& lists, const FileList& chosen,
                             const std::vector<int32_t>& rows, size_t head,
                             const DatasetOptions& options) {
  const LabelColumn& column = chosen.labels[head];
  const Values values = values_in(lists, head);
  const bool are_ids = std::ranges::all_of(values, is_class_id);
  if (!are_ids && are_mostly_ids(values)) {
    for (const FileList& list : lists) check_text_among_ids(list, head, options.directory);
    log_warning(
        "{}: \"{}\" under {} is no class number, so all the labels there are taken as names",
        chosen.file.string(), *std::ranges::find_if_not(values, is_class_id), column.name);
  }

  const int offset = column.is_own ? options.labels_offset : 0;
  const auto [names, name_of_value] =
      are_ids ? NamedClasses() : unify_spellings(lists, chosen, head);
  const Classes classes =
      are_ids
          ? classes_of_ids(values, names_in_labels_file(chosen, column, options.directory), offset)
          : Classes(names, ClassSource::kData, offset);

  std::unordered_map<std::string_view, int64_t> id_of_name;
  for (const std::string& name : names) id_of_name.emplace(name, id_of_name.size());
  std::vector<int64_t> stored_labels;
  stored_labels.reserve(column.values.size());
  for (size_t k = 0; k < column.values.size(); ++k) {
    stored_labels.push_back(are_ids ? *as_class_id(column.values[k])
                                    : id_of_name.at(name_of_value[k]));
  }
  LabelRange range;
  for (const int64_t stored : stored_labels) range.add(stored);

  ListClasses result{classes.names(), column.is_multi_label};
  std::vector<int32_t> ids;
  for (const int32_t row : rows) {
    ids.clear();
    for (const int32_t entry : column.of_row(row)) {
      const int64_t stored = stored_labels[entry];
      if (!classes.contains(stored)) {
        classes.refuse(stored, with_stored_name(chosen.location(row), column.name), range);
      }
      ids.push_back(static_cast<int32_t>(classes.label(stored)));
    }
    std::ranges::sort(ids);
    ids.erase(std::ranges::unique(ids).begin(), ids.end());
    result.most_tags = std::max(result.most_tags, std::ssize(ids));
    result.ids.insert(result.ids.end(), ids.begin(), ids.end());
    result.ends.push_back(static_cast<int32_t>(result.ids.size()));
  }
  return result;
}

}  // namespace tic
