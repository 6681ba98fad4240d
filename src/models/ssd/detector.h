#pragma once

#include <optional>

#include "kernels/formulas/ssd_loss.h"
#include "models/ssd/anchors.h"

namespace tic {

// An anchor is positive from the first IoU up, negative below the second, and ignored in between.
struct Matcher {
  float matched_threshold = 0.5F;
  float unmatched_threshold = 0.5F;
  bool forces_matches = false;  // Whether each box also claims its best anchor, however poor.
};

// From logits to scores.
enum class ScoreConverter { kIdentity, kSigmoid, kSoftmax };

struct PostProcessing {
  ScoreConverter converter = ScoreConverter::kIdentity;
  float score_threshold = 0;
  float iou_threshold = 0.6F;
  int max_per_class = 100;
  int max_total = 100;

  bool operator==(const PostProcessing&) const = default;
};

// What a single-shot detector's predictions mean, and how they are trained.
struct Detector {
  AnchorShapes anchor_shapes;
  formulas::BoxCoder coder;
  Matcher matcher;
  formulas::SsdLossRule loss;
  std::optional<formulas::Miner> miner;
  bool divides_loss_by_matches = true;
  PostProcessing post_processing;
};

}  // namespace tic
