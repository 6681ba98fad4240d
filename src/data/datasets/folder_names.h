#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

// What people mean by the names of a dataset's folders, lists and classes.
namespace tic {

struct SplitName {
  std::string_view split;  // "train", "validation" or "test". Empty if the name has none.
  std::string family;      // In lower case, with * for the split: "seg_*" of seg_train.

  bool is_bare() const { return family == "*"; }
};

// The last word that means a split counts, as in Training, validate, dev, seg_test or trainset.
SplitName split_in_name(std::string_view name);

// Whether it says only that there are pictures inside: images, data, test_imgs, unlabelled.
bool is_container_name(std::string_view name);

// Those of some classes' names that seem to be splits': train with test, x_train with x_val, or
// training_set. A lone train, bullet_train or valid may well be a class.
std::vector<std::string> names_like_splits(const std::vector<std::string>& names);

// Equal for the numbered parts of one folder, such as images_part_1 and images_part_2.
std::string without_digits(std::string name);

// Equal for spellings of one class, which differ in case, spacing or how an accent is stored.
std::string class_name_key(std::string name);

// Pairs those of `names` that are whole numbers with the same numbers among `known`, as 7 with
// 00007. A number that either side writes in two ways is left out.
std::map<std::string, std::string> match_whole_numbers(const std::vector<std::string>& names,
                                                       const std::vector<std::string>& known);

}  // namespace tic
