#include "graph/ops/detection.h"

#include <algorithm>
#include <numeric>

#include "backends/reference/families.h"

namespace tic::reference {
namespace {

using formulas::AnchorBatch;
using formulas::Box;

// In the order in which non-maximum suppression picks them.
std::vector<int64_t> picked_anchors(const MineHardExamples& op, const AnchorBatch& picture,
                                    const Box* anchors) {
  std::vector<Box> boxes(picture.anchors);
  std::vector<uint32_t> hardness(picture.anchors);
  for (int64_t i = 0; i < picture.anchors; ++i) {
    boxes[i] = op.miner.coder.decode(picture.predictions + picture.code_offset(i), anchors[i]);
    hardness[i] = formulas::sort_key(anchor_loss(op.rule, picture, i).dot(op.miner.hardness));
  }
  std::vector<int64_t> order(picture.anchors);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](int64_t i) { return hardness[i]; });

  std::vector<int64_t> picks;
  for (const int64_t i : order) {
    const auto suppresses = [&](int64_t pick) {
      return iou(boxes[i], boxes[pick]) > op.miner.iou_threshold;
    };
    if (op.miner.has_room_after(std::ssize(picks)) && std::ranges::none_of(picks, suppresses)) {
      picks.push_back(i);
    }
  }
  return picks;
}

Kernel mine_hard_examples(const MineHardExamples& op, const Signature& types) {
  return {[op, types](const Operands& io) {
    const AnchorBatch batch = anchor_batch(types.in, io.inputs);
    std::fill_n(io.out(0), batch.pictures * batch.anchors, 0.0F);
    for (int64_t index = 0; index < batch.pictures; ++index) {
      const AnchorBatch picture = batch.picture(index);
      const std::vector<int64_t> picks = picked_anchors(op, picture, io.in<Box>(4));
      int64_t negatives_left = op.miner.negatives_to_keep(
          std::ranges::count_if(picks, [&](int64_t i) { return picture.is_positive(i); }));
      for (const int64_t i : picks) {
        if (picture.is_negative(i) && negatives_left-- <= 0) continue;
        io.out(0)[index * batch.anchors + i] = picture.weights[i];
      }
    }
  }};
}

Kernel ssd_loss(const SsdLoss& op, const Signature& types) {
  return {[rule = op.rule, types](const Operands& io) {
    const AnchorBatch batch = anchor_batch(types.in, io.inputs);
    double localization = 0;
    double classification = 0;
    for (int64_t i = 0; i < batch.pictures * batch.anchors; ++i) {
      const formulas::AnchorLoss loss = anchor_loss(rule, batch, i);
      localization += double{batch.weights[i]} * loss.localization;
      classification += double{batch.weights[i]} * loss.classification;
    }
    *io.out(0) = rule.weights.localization * localization;
    *io.out(1) = rule.weights.classification * classification;
  }};
}

Kernel ssd_loss_grad(const SsdLossGrad& op, const Signature& types) {
  return {[rule = op.rule, types](const Operands& io) {
    const AnchorBatch batch = anchor_batch(types.in, io.inputs);
    for (int64_t i = 0; i < batch.pictures * batch.anchors; ++i) {
      anchor_loss_grad(rule, batch, i, {*io.in(4), *io.in(5)}, io.out(0));
    }
  }};
}

}  // namespace

void add_detection(KernelTable& table) { table.add(mine_hard_examples, ssd_loss, ssd_loss_grad); }

}  // namespace tic::reference
