#pragma once

#include "data/image/image.h"

// Colour and tone adjustments, which match Pillow's exactly where it has them.
namespace tic {

// A factor of 1 changes nothing, and 0 gives black, gray, the mean gray and a blur.
void scale_brightness(const Canvas& canvas, double factor);
void scale_saturation(const Canvas& canvas, double factor);
void scale_contrast(const Canvas& canvas, double factor);
void scale_sharpness(const Canvas& canvas, double factor);

void posterize(const Canvas& canvas, int bits_kept);

// Inverts the levels from the threshold up.
void solarize(const Canvas& canvas, double threshold);

// Adds to the levels below 128.
void brighten_shadows(const Canvas& canvas, int levels);

// Adds to every level, and moves the colour along YCbCr's two axes of chroma. All are in levels.
void shift_luma_and_chroma(const Canvas& canvas, double brightness, double blue, double red);

// These two take each channel alone: one stretches it from 0 to 255, one flattens its histogram.
void auto_contrast(const Canvas& canvas);
void equalize(const Canvas& canvas);

}  // namespace tic
