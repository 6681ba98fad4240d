#include "tasks/detection/box_scores.h"
#include "tests/support/property.h"
#include "tests/tasks/detection/recorded_rules.h"

namespace tic {
namespace {

struct MadeResults {
  BoxScores scores(int classes) const {
    std::vector<ScoredPicture> pictures(truth.size());
    for (size_t k = 0; k < truth.size(); ++k) {
      pictures[k] = {static_cast<int64_t>(k), {1000, 1000}, truth[k], detections[k]};
    }
    std::vector<std::string> names = {"a", "b", "c", "d", "e"};
    names.resize(classes);
    return {pictures, names};
  }

  std::vector<LabelledBoxes> truth;
  std::vector<Detections> detections;
};

TEST(BoxMetrics, EqualTheApisAndPycocotools) {
  const Json api = recorded("detection/metrics.json");
  MadeResults results;
  for (const Json& picture : api["pictures"]) {
    LabelledBoxes& truth = results.truth.emplace_back();
    for (const Json& row : picture["truth"]) {
      truth.push_back({recorded_box(row, 1), row[0].get<int>() - 1, row[5], row[6]});
    }
    Detections& found = results.detections.emplace_back();
    for (const Json& row : picture["detections"]) {
      found.push_back({recorded_box(row, 2), row[0].get<int>() - 1, row[1]});
    }
    std::ranges::stable_sort(found, std::greater(), &Detection::score);
  }

  Json expected = api["pascal"];
  expected.update(api["coco"]);
  const std::string weighted = "WeightedPascalBoxes_Precision/mAP@0.5IOU";
  expected[weighted] = api["weighted_pascal"][weighted];
  expected.erase("PascalBoxes_PerformanceByCategory/AP@0.5IOU/e");  // It has no boxes.
  const auto figures = named_figures(results.scores(5));
  EXPECT_EQ(figures.size(), expected.size());
  for (const auto& [name, value] : figures) {
    EXPECT_NEAR(value.value(), expected.at(name), api["tolerance"]) << name;
  }
}

TEST(BoxMetrics, AreTheShareFoundIfEachDetectionIsExact) {
  expect_property([](const std::vector<bool>& is_found) {
    RC_PRE(!is_found.empty());
    MadeResults results;
    for (float side = 10; const bool found : is_found) {
      const Box box{1, 2, side, ++side};
      results.truth.push_back({{box}});
      results.detections.push_back(found ? Detections{{box, 0, 1 / side}} : Detections());
    }
    const double share = 1.0 * std::ranges::count(is_found, true) / is_found.size();
    const BoxScores scores = results.scores(2);
    RC_ASSERT(std::abs(*scores.pascal.mean_average_precision() - share) < 1e-9);
    // COCO samples the curve at 101 recalls.
    RC_ASSERT(std::abs(*scores.coco.mean_average_precision() - share) <= 1.0 / 101);
    RC_ASSERT(!scores.pascal.average_precision(1));
  });
}

}  // namespace
}  // namespace tic
