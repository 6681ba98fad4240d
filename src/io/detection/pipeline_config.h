#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "base/image_size.h"
#include "io/detection/pipeline.pb.h"

namespace tic {

namespace pipeline = proto::pipeline;

// A config of TensorFlow's Object Detection API. It fails, naming the field, for anything in it
// that would change a result and is not implemented.
pipeline::Pipeline parse_pipeline_config(std::string_view contents, const std::string& file_name);

// A one-line config of what no flag can say: the model less its input's size, and the augmentations
// less the one that is --mirror.
std::string identity_of(const pipeline::Pipeline& config);

// A line for each field of those that differs: "modified: model.ssd.num_classes: 1 -> 2".
std::vector<std::string> changes_of_identity(const pipeline::Pipeline& before,
                                             const pipeline::Pipeline& after);

// Whether the same predictions mean the same boxes to both.
bool have_same_box_coding(const pipeline::Pipeline& one, const pipeline::Pipeline& other);

int shortest_input_side();

// The contents as they are, if they state that size. Otherwise they lose their comments.
std::string with_input_size(const std::string& contents, const std::string& file_name,
                            const ImageSize& size);

// The strongest becomes --weight_decay, and each part of the model takes its share of that.
struct WeightDecays {
  float trunk = 0;
  float extra_layers = 0;
  float predictors = 0;

  float strongest() const { return std::max({trunk, extra_layers, predictors}); }
  float share_of(float decay) const { return strongest() > 0 ? decay / strongest() : 1; }
};
WeightDecays weight_decays_of(const pipeline::Ssd& ssd);

}  // namespace tic
