#include "data/image/captions.h"

#include <opencv2/imgproc.hpp>

#include <algorithm>

namespace tic {

void draw_caption(const std::string& text, Rect box, int64_t line, Colour colour, Image& image) {
  constexpr int kFont = cv::FONT_HERSHEY_SIMPLEX;
  const double scale = 0.2 * static_cast<double>(line + 1);
  const auto stroke = static_cast<int>((line + 1) / 2);
  int below_baseline = 0;
  const cv::Size letters = cv::getTextSize(text, kFont, scale, stroke, &below_baseline);
  const cv::Size plate(letters.width + 2 * stroke, letters.height + below_baseline + 2 * stroke);

  cv::Mat pixels(static_cast<int>(image.size.height), static_cast<int>(image.size.width), CV_8UC3,
                 image.levels.data());
  // Above the box, unless that is outside the picture.
  const cv::Point corner(
      std::max(std::min(static_cast<int>(box.left), pixels.cols - plate.width), 0),
      std::max(static_cast<int>(box.top) - plate.height, 0));
  cv::rectangle(pixels, {corner, plate}, cv::Scalar(colour[0], colour[1], colour[2]), cv::FILLED);
  cv::putText(pixels, text, corner + cv::Point(stroke, stroke + letters.height), kFont, scale,
              cv::Scalar(), stroke, cv::LINE_AA);
}

}  // namespace tic
