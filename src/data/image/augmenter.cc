#include "data/image/augmenter.h"

#include "base/error.h"
#include "data/image/box_augmentation.h"
#include "data/image/mean_colour.h"
#include "data/image/tones.h"
#include "data/image/warps.h"

namespace tic {
namespace {

// Where only the greatest area is given, it must leave room above each crop's own least.
constexpr double kLargestDefaultMinArea = 0.1;

void check_crop_area(const Augmentation& augmentation) {
  const double max_area = augmentation.max_crop_area.value_or(1);
  if (augmentation.min_crop_area.value_or(kLargestDefaultMinArea) <= max_area) return;
  fail_usage("--max_crop_area={} is below the least area of a crop. Set --min_crop_area lower",
             max_area);
}

int64_t up_to_either_way(int64_t limit, Random& random) {
  return random.below(2 * limit + 1) - limit;
}

void jitter_chroma(const Canvas& canvas, Random& random) {
  constexpr float kTenthOfRange = 25.5F;
  const float brightness = random.uniform(-32, 32);
  const float blue = random.uniform(-kTenthOfRange, kTenthOfRange);
  const float red = random.uniform(-kTenthOfRange, kTenthOfRange);
  shift_luma_and_chroma(canvas, brightness, blue, red);
}

}  // namespace

Augmenter::Augmenter(const Augmentation& augmentation, const Preprocessing& preprocessing)
    : augmentation_(augmentation),
      preprocessing_(preprocessing),
      auto_augment_(find_auto_augment(augmentation.auto_augment)),
      erase_fill_(find_erase_fill(augmentation.random_erase_fill)) {
  check_crop_area(augmentation);
}

formulas::Jitter Augmenter::jitter(Random& random) const {
  return augmentation_.chroma_jitter ? formulas::Jitter{} : preprocessing_.training_jitter(random);
}

Interpolation Augmenter::interpolation(Random& random) const {
  if (!augmentation_.random_interpolation) return preprocessing_.interpolation;
  return random.coin() ? Interpolation::kBicubic : Interpolation::kBilinear;
}

Framing Augmenter::frame(Size picture, Size output, Random& random) const {
  const CropRequest request{output, augmentation_.min_crop_area,
                            augmentation_.max_crop_area.value_or(1)};
  Framing framing =
      augmentation_.min_crop_area || augmentation_.max_crop_area
          ? squash(preprocessing_.crop_of_given_area(picture, request, random), output)
          : preprocessing_.training_framing(picture, output, random);
  framing.resampling.mirror = mirrors(random);
  return framing;
}

Framing Augmenter::frame(Size picture, Size output, LabelledBoxes& boxes, Random& random) const {
  Framing framing =
      squash(crop_with_boxes(picture, augmentation_.with_boxes.crops, boxes, random), output);
  framing.resampling.mirror = mirrors(random);
  if (framing.resampling.mirror) mirror_boxes(boxes);
  return framing;
}

bool Augmenter::mirrors(Random& random) const {
  return augmentation_.mirror.value_or(preprocessing_.mirrors) && random.coin();
}

void Augmenter::retouch(const Canvas& canvas, Random& random, std::span<LabelledBox> boxes) const {
  // Each augmentation has its own generator, so enabling one does not change the others.
  Random shifting(random.bits());
  Random augmenting(random.bits());
  Random erasing(random.bits());
  Random colouring(random.bits());

  for (const Retouch& retouch : augmentation_.with_boxes.retouches) {
    apply_retouch(retouch, canvas, boxes, random);
  }

  const int64_t right = up_to_either_way(augmentation_.max_shift, shifting);
  const int64_t down = up_to_either_way(augmentation_.max_shift, shifting);
  shift(canvas, right, down);
  if (augmentation_.chroma_jitter) jitter_chroma(canvas, colouring);
  auto_augment(canvas, augmenting);

  if (erasing.uniform(0, 1) >= augmentation_.random_erase_prob) return;
  if (const std::optional<Rect> patch = random_patch(canvas.size, erasing)) {
    erase_fill_(canvas, *patch, preprocessing_, erasing);
  }
}

bool Augmenter::retouches() const {
  return !augmentation_.with_boxes.retouches.empty() || augmentation_.max_shift > 0 ||
         augmentation_.chroma_jitter || augmentation_.auto_augment != "none" ||
         augmentation_.random_erase_prob > 0;
}

void Augmenter::auto_augment(const Canvas& canvas, Random& random) const {
  for (const Edit& edit : auto_augment_.draw(augmentation_, canvas.size, random)) {
    WarpStyle style;
    if (auto_augment_.follows_preprocessing) {
      style = {.is_bicubic = interpolation(random) == Interpolation::kBicubic,
               .fill = mean_colour(canvas, preprocessing_)};
    }
    edit.operation->apply(canvas, edit.amount, style);
  }
}

void check_suits_boxes(const Augmentation& augmentation, Size output) {
  const char* flag = nullptr;
  if (augmentation.min_crop_area) flag = "--min_crop_area";
  if (augmentation.max_crop_area) flag = "--max_crop_area";
  if (augmentation.max_shift > 0) flag = "--max_shift";
  if (augmentation.auto_augment != "none") flag = "--auto_augment";
  if (flag != nullptr) {
    fail_usage("{} would not move a picture's boxes. Use the config's data_augmentation_options",
               flag);
  }
  const bool turns = std::ranges::count(augmentation.with_boxes.retouches, Retouch::Kind::kTurnLeft,
                                        &Retouch::kind) > 0;
  if (turns && output.height != output.width) {
    fail("random_rotation90 is supported only for a square input. Remove it, or make that square");
  }
}

}  // namespace tic
