#pragma once

#include "data/datasets/dataset.h"
#include "models/model_spec.h"
#include "models/pretrained/pretrained.h"

// A head with one logit z gives its positive class the probability sigmoid(z). That is a head for
// one tag. It is also exactly the softmax of the two logits 0 and z, which is how it is scored and
// fine-tuned on a dataset with two classes.
namespace tic {

// Rewrites each binary head for the dataset's two classes, in their order and with their names. For
// a dataset of tags it stays as it is. So does a head whose positive class is not among the two,
// and only such heads are left in `binary_heads` of the result.
Pretrained with_binary_heads_for(const DatasetInfo& dataset, const ModelSpec& spec,
                                 Pretrained pretrained);

}  // namespace tic
