#pragma once

namespace tic {

// A box as an annotation gives it, in pixels or in fractions of the picture. Nothing is checked.
struct StoredBox {
  double ymin = 0;
  double xmin = 0;
  double ymax = 0;
  double xmax = 0;
  bool is_difficult = false;
  bool is_crowd = false;
  double area = 0;  // Of its mask, in pixels. Zero if that is not known.
};

}  // namespace tic
