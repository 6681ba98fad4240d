#pragma once

#include <span>

#include "base/random.h"
#include "data/image/augmentation.h"
#include "data/image/geometry.h"
#include "data/image/image.h"
#include "data/image/labelled_box.h"

// The Object Detection API's augmentations, in which a picture's boxes follow its pixels.
namespace tic {

// Leaves the boxes that have at least `min_overlap` of their area in the window, as fractions of
// the window and clipped to it.
void crop_boxes(Size picture, Rect window, float min_overlap, LabelledBoxes& boxes);
void mirror_boxes(std::span<LabelledBox> boxes);

// Makes each crop in turn, by a rule that is drawn from its list. Returns what is left.
Rect crop_with_boxes(Size picture, const std::vector<BoxCropRules>& crops, LabelledBoxes& boxes,
                     Random& random);

void apply_retouch(const Retouch& retouch, const Canvas& canvas, std::span<LabelledBox> boxes,
                   Random& random);

}  // namespace tic
