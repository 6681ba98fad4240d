#include "io/records/events.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <ctime>

#include "tests/support/events.h"
#include "tests/support/property.h"
#include "tests/support/test_files.h"

namespace tic {
namespace {

auto fields_of(const Histogram& h) {
  return std::tuple(h.min, h.max, h.count, h.sum, h.sum_of_squares, h.limits, h.counts);
}

TEST(Events, HoldWhatTensorFlowWritesForTheSameValues) {
  const TempFolder folder;
  const Histogram weights = histogram_of(std::vector<float>{-1.5, 0, 0.25, 0.25, 3});
  const EventWriter writer(folder / "new");
  writer.start_session(0);
  for (const auto& [step, loss] : {std::pair(0, 2.5), {10, 1.25}, {300, 0.5}}) {
    writer.write(step,
                 {{"total_loss", loss}, {"learning_rate", 0.01}, {"Net/conv/weights", weights}});
  }

  const std::vector<ReadEvent> ours = read_events(folder / "new");
  std::vector<ReadEvent> tensorflows = read_events(test_data("formats/events"));
  tensorflows.pop_back();  // It notes the session's end, which TensorBoard ignores.
  ASSERT_EQ(ours.size(), tensorflows.size());
  for (size_t k = 0; k < ours.size(); ++k) {
    EXPECT_NEAR(ours[k].wall_time, std::time(nullptr), 600);
    EXPECT_EQ(ours[k].step, tensorflows[k].step);
    EXPECT_EQ(ours[k].file_version, tensorflows[k].file_version);
    EXPECT_EQ(ours[k].starts_session, tensorflows[k].starts_session);
    EXPECT_EQ(ours[k].scalars, tensorflows[k].scalars);
    for (const auto& [tag, histogram] : tensorflows[k].histograms) {
      EXPECT_EQ(fields_of(ours[k].histograms.at(tag)), fields_of(histogram));
    }
  }
  EXPECT_EQ(ours.back().scalars.at("total_loss"), 0.5);
  EXPECT_EQ(ours.back().histograms.at("Net/conv/weights").sum_of_squares, 11.375);
}

TEST(Histogram, CountsEachFiniteValueBetweenItsLimits) {
  expect_property([](const std::vector<uint32_t>& patterns) {
    std::vector<float> values = {NAN, INFINITY, -INFINITY, -0.0F};
    for (const uint32_t bits : patterns) values.push_back(std::bit_cast<float>(bits * 2654435761U));
    const Histogram histogram = histogram_of(values);

    std::erase_if(values, [](float value) { return !std::isfinite(value); });
    std::vector<double> counts(histogram.limits.size());
    for (const double value : values) {
      ++counts.at(std::ranges::upper_bound(histogram.limits, value) - histogram.limits.begin());
    }
    RC_ASSERT(histogram.counts == counts);
    RC_ASSERT(histogram.count == values.size());
    RC_ASSERT(histogram.max == std::ranges::max(values));
  });
}

}  // namespace
}  // namespace tic
