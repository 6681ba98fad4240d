#pragma once

#include "data/datasets/dataset.h"
#include "io/text/json.h"
#include "tasks/classification/single_label/scores.h"

namespace tic {

// Each class's figures, the confusion matrix and the most confident mistakes.
void add_report_entry(const HeadScores& head, const Dataset& split, ReportJson& entry);

}  // namespace tic
