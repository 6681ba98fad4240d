#pragma once

#include <string>
#include <string_view>

#include "data/datasets/dataset.h"
#include "tasks/classification/single_label/confusion.h"

// One head's results as CSV. Names and paths are cells that no spreadsheet runs.
namespace tic {

std::string per_class_table(const HeadScores& head, const Confusion& confusion);

// A row for each true class, and a column for each predicted one.
std::string confusion_matrix_table(const HeadScores& head, const Confusion& confusion);

std::string confused_pairs_table(const HeadScores& head, const Confusion& confusion);

// A row for each example that was scored.
std::string predictions_table(const HeadScores& head, const Dataset& dataset);

}  // namespace tic
