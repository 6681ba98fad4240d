#pragma once

#include <memory>
#include <string>
#include <vector>

#include "data/datasets/dataset.h"

// Views of a dataset. The share() of each is not null.
namespace tic {

// The same examples.
std::unique_ptr<Dataset> shareable(std::shared_ptr<const Dataset> dataset);

// To be decoded to three channels.
std::unique_ptr<Dataset> in_colour(std::shared_ptr<const Dataset> dataset);

// TFRecords are decoded as Slim does it, whatever is asked.
bool drops_alpha(const DatasetInfo& info);

// To be decoded with this mapping, in place of any other.
std::unique_ptr<Dataset> with_levels(std::shared_ptr<const Dataset> dataset, LevelMapping levels);

// With its one label for each of so many heads.
std::unique_ptr<Dataset> for_heads(std::shared_ptr<const Dataset> dataset, size_t heads);

// With one head's label taken as a list of one tag.
std::unique_ptr<Dataset> as_multi_label(std::shared_ptr<const Dataset> dataset, size_t head);

// Some of the examples, in rising order and at least one, as a split of that name.
std::unique_ptr<Dataset> subset_of(std::shared_ptr<const Dataset> dataset, Indices indices,
                                   std::string split);

// With one head's classes in another order: its class k becomes ids[k] among `names`.
std::unique_ptr<Dataset> renumbered(std::shared_ptr<const Dataset> dataset, size_t head,
                                    std::vector<int> ids, const std::vector<std::string>& names);

}  // namespace tic
