#pragma once

#include <memory>
#include <vector>

#include "run/plan/run_plan.h"
#include "step/trainer.h"

namespace tic {

// What the folds' models make of the pictures that each has not seen.
class FoldResults {
 public:
  // Scores the next fold, whose run is finished.
  void add(const RunPlan& plan, Trainer& trainer);

  int folds() const { return static_cast<int>(folds_.size()); }

  // Once all are added: writes the folder's files, and prints the results.
  void finish(const fs::path& folder, bool as_json);

 private:
  struct FoldScore {
    Metric score;
    double loss;
    int64_t examples;
  };

  ReportJson summary() const;

  std::vector<FoldScore> folds_;
  std::shared_ptr<const Dataset> pictures_;
  std::unique_ptr<Evaluation> out_of_fold_;  // Of all of them.
  int64_t last_step_ = 0;
};

// Fails if somebody else's file has the name of one that `finish` writes.
void check_result_files(const fs::path& folder);

}  // namespace tic
