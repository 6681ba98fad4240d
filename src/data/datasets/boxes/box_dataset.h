#pragma once

#include <functional>
#include <memory>

#include "data/datasets/boxes/annotated_picture.h"
#include "data/datasets/dataset.h"
#include "data/datasets/dataset_options.h"
#include "data/datasets/splits.h"

namespace tic {

// One split, as a layout's reader finds it.
struct BoxSplit {
  std::string layout;
  SplitChoice choice;
  std::vector<std::string> class_names;
  std::vector<AnnotatedPicture> pictures;
};

// Where each picture is a file of its own.
std::unique_ptr<Dataset> dataset_of_files(BoxSplit split, const DatasetOptions& options);

// Where they lie in shards, from which `read` gives the example of an index, with no targets.
std::unique_ptr<Dataset> dataset_of_records(BoxSplit split, std::vector<int64_t> shard_sizes,
                                            std::vector<BadFile> bad_files,
                                            std::function<EncodedExample(int64_t)> read);

// For an annotation that does not say. Nothing if the picture cannot be read.
std::optional<Size> size_of_picture(const std::string& file, const DatasetOptions& options);

// That of --label_map_path, if there is one.
std::optional<LabelMap> given_label_map(const DatasetOptions& options);

}  // namespace tic
